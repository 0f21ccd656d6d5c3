"""The jobs of a conversion experiment. Systems that need the same result share its job."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from hmmvc_core.config.fields import Point, points
from hmmvc_core.config.settings import Config, Conversion, ConversionGrid
from hmmvc_core.corpus.names import distinct, only
from hmmvc_core.corpus.parallel_corpus import ConversionCorpus
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.encoder import require_extra
from hmmvc_core.mapping.methods import ANY_SPEAKER_METHOD, SETTINGS, Method, find_method
from hmmvc_core.plan.evaluation import ByRole, Evaluation, System
from hmmvc_core.plan.job import Job
from hmmvc_core.plan.planner import (
    Planner,
    analysis_for,
    distinct_points,
    spelt,
    varied,
)
from hmmvc_core.plan.report import plan_report
from hmmvc_core.pretrained import folder_version
from hmmvc_core.speech.features import TARGET_APERIODICITY_STEP, Analysis


def conversion_points(config: Config, section: Conversion) -> list[Point]:
    """One point for each system of a pair of speakers."""

    def all_points() -> Iterator[Point]:
        for grid in section.sweeps or [section]:
            overrides = only(grid.axes(), grid.model_fields_set)
            for point in points(section.axes() | overrides | config.analysis.axes()):
                ignored = _ignored_by(find_method(point["method"]))
                given.update(name for name in ignored if point[name] != defaults[name][0])
                used.update(point.keys() - ignored)
                yield point | {name: defaults[name][0] for name in ignored}

    defaults, given, used = ConversionGrid().axes(), set[str](), set[str]()
    sweep = distinct_points("conversion", all_points(), len(section.pairs))
    if unused := given - used:
        raise InputError(
            f"conversion.{min(unused)}: {sweep[0]['method']} does not use it. Leave it out, or "
            "choose another method."
        )
    for name in dict.fromkeys(point["method"] for point in sweep):
        _check_needs(find_method(name), section)
    return sweep


def _ignored_by(method: Method) -> list[str]:
    names = [name for name in SETTINGS if name not in method.settings]
    names += ["encoder"] if method.needs_source else ["unpaired", "dtw", "alignment_passes"]
    return ["covariance" if name == "diagonal" else name for name in names]


def _check_needs(method: Method, section: Conversion) -> None:
    if not method.needs_source:
        require_extra()
    elif not all(pair.source for pair in section.pairs):
        raise InputError(
            f"the method {method.name} learns from a source speaker too. Give a source, or use "
            f"the method {ANY_SPEAKER_METHOD}."
        )


def _encoder(given: str) -> dict[str, Any]:
    """The params that name an encoder. A model records the name, so it hides the home folder."""
    if not (folder := Path(given)).is_absolute():
        return {"encoder": given}
    if folder.is_relative_to(Path.home()):
        folder = "~" / folder.relative_to(Path.home())
    return {"encoder": str(folder), "encoder_version": folder_version(given)}


def _shown(point: Point) -> Point:
    """A point as names and tables show it, without the encoder's folder or publisher."""
    return point | {"encoder": Path(point["encoder"]).name}


def _code_of(method: Method) -> list[str | Path]:
    return [Path(method.source_file) if method.source_file else method.module]


def plan_conversion(planner: Planner, corpora: list[ConversionCorpus], sweep: list[Point]) -> None:
    plans = [_SpeakersPlan(planner, corpus, sweep, named=len(corpora) > 1) for corpus in corpora]
    systems = [system for plan in plans for system in plan.systems()]
    names = distinct([system.name for system in systems])
    systems = [replace(system, name=name) for name, system in zip(names, systems, strict=True)]
    paths = {"models": "model.h5", "speech": "converted/", "exports": "exported/"}
    planner.publish_systems("", {s.name: s.jobs for s in systems if s.role == "system"}, paths)
    report = plan_report(
        planner,
        "report",
        "Write the conversion report",
        [*systems, *(baseline for plan in plans for baseline in plan.baselines())],
        [plan.evaluation for plan in plans],
        heading=corpora[0].name.replace("-to-", " to ") if len(corpora) == 1 else "",
        of_features=bool(corpora[0].format),
        remarks=[remark for corpus in corpora for remark in corpus.remarks],
    )
    planner.publish("", report)


class _SpeakersPlan:
    """The jobs for one pair of speakers."""

    def __init__(
        self, planner: Planner, corpus: ConversionCorpus, sweep: list[Point], *, named: bool
    ) -> None:
        self.planner, self.corpus, self.sweep = planner, corpus, sweep
        self.prefix = f"{corpus.name}_" if named else ""
        self.varied = varied(sweep, besides=["method"])
        self.evaluation = Evaluation(
            planner=planner,
            name=corpus.name,
            target_name=corpus.target_name,
            stems=corpus.split.test,
            sources=only(corpus.sources, corpus.split.test),
            references=only(corpus.targets, corpus.split.test),
            voice=only(corpus.targets, corpus.split.train),
            transcripts=corpus.transcripts,
            format=corpus.format,
        )
        self._features = cache(self._analyse)

    def systems(self) -> list[System]:
        return [*map(self._system, self.sweep), *map(self._rival, self.corpus.rivals)]

    def baselines(self) -> list[System]:
        analysis = self._analysis(self.sweep[0])
        return self.evaluation.baselines(analysis, **self._features(analysis)[1])

    def _analysis(self, point: Point) -> Analysis:
        sources, targets = self.corpus.training()
        sides = [sources, targets] if find_method(point["method"]).needs_source else [targets]
        return Analysis() if self.corpus.format else analysis_for(point, *sides)

    def _analyse(self, voice: Analysis) -> tuple[ByRole, ByRole]:
        """The shards of the training set and of the test set, by role."""
        corpus, evaluation, as_source = self.corpus, self.evaluation, voice.for_source()

        def analysed(what: str, files: Any, analysis: Analysis, **more: Any) -> list[Job]:
            recipe = {"format": corpus.format} if corpus.format else {"analysis": analysis, **more}
            return self.planner.features(what, files, **recipe)

        source, sources = corpus.source_name, only(corpus.sources, corpus.split.train)
        title, step = f"{corpus.target_name} as a target", TARGET_APERIODICITY_STEP
        training_set = {
            "source": analysed(f"{source} as a source", sources, as_source),
            "target": analysed(title, evaluation.voice, voice, aperiodicity_step=step),
        }
        scoring = Analysis.for_scoring(voice.rate).within(voice.output_rate)
        return training_set, {
            "source": analysed(f"{source}'s test set as a source", evaluation.sources, as_source),
            "reference": evaluation.analysed_references(scoring),
        }

    def _system(self, point: Point) -> System:
        planner, corpus, method = self.planner, self.corpus, find_method(point["method"])
        sources, targets = corpus.training(point["train"])
        sources = sources if method.needs_source else {}
        states = point["states"] or method.default_states(len(sources)) if sources else None
        size = max(len(sources), len(targets))
        iterations = point["iterations"] or method.iterations
        point = point | {"states": states, "iterations": iterations, "train": size}
        used = [axis for axis in self.varied if axis not in _ignored_by(method)]
        name = self.prefix + "_".join([method.name.rpartition(":")[2], *spelt(_shown(point), used)])
        training_set, test_set = self._features(self._analysis(point))
        data = {
            side: [job for job in training_set[side] if not job.files.keys().isdisjoint(files)]
            for side, files in [("source", sources), ("target", targets)]
        }
        pair = self._pairing(point, data, [*sources], [*targets])

        def add(rule: str, title: str, **details: Any) -> Job:
            return planner.add(rule, title, modules=_code_of(method), method=method.name, **details)

        if method.needs_source:
            data, training = data | {"alignment": [pair]}, Conversion.param("training", point)
            if method.shares_hmm:
                title = f"Train the HMM of {self._described(point, 'training')}"
                data["hmm"] = [planner.add("hmm", title, inputs=data, training=training)]
            how = {"training": training, "features": corpus.format, "memorises": method.memorises}
            model = [add("fit", f"Fit {name}", inputs=data, **how)]
        else:
            how = {"files": targets, **_encoder(point["encoder"])}
            model = [add("match", f"Fit {name}", inputs=data, **how)]
        inputs, speech = {"model": model, "source": test_set["source"]}, []
        if files := self.evaluation.sources:
            how = {"files": files, "rendering": Conversion.param("rendering", point)}
            speech = [add("convert", f"Convert with {name}", inputs=inputs, **how)]
        jobs = {"models": model, "alignments": [pair]} | self.evaluation.of(
            name, speech, **test_set
        )
        jobs |= {"sources": test_set["source"][:1], "references": test_set["reference"][:1]}
        if planner.config.export:
            how = {"files": files, "features": corpus.format}
            inputs |= {"alignment": [pair]}
            jobs["exports"] = [add("export", f"Export {name}", inputs=inputs, **how)]
        settings = {"method": point["method"], "speakers": corpus.name, "states": states}
        settings |= {"train_pairs": size, "seed": point["seed"]}
        others = only(_shown(point), (axis for axis in self.varied if axis != "train"))
        return System(name=name, settings=settings | others, jobs=jobs)

    def _pairing(self, point: Point, data: ByRole, sources: list[str], targets: list[str]) -> Job:
        """Align the pairs, and leave the rest to be paired frame by frame."""
        described, pairs = self._described(point, "warping"), []
        named = [] if point["unpaired"] else list(only(dict.fromkeys(targets), sources))
        if named:
            how: Point = {"stems": named, "warping": Conversion.param("warping", point)}
            pairs = [self.planner.add("align", f"Align {described}", inputs=data, **how)]
        title = f"Pair the frames of {described}" if sources else f"Check {described}"
        inputs = data | {"pairs": pairs}
        return self.planner.add("pair", title, inputs=inputs, sources=sources, targets=targets)

    def _described(self, point: Point, param: str) -> str:
        """The speakers, and the settings that tell apart the jobs that read this `params` entry."""
        names = ["train", "unpaired", *Conversion.param(param, point)]
        return ", ".join([self.corpus.name, *spelt(point, (n for n in names if n in self.varied))])

    def _rival(self, rival: str) -> System:
        name = self.prefix + rival
        speech = [self.planner.add("collect", f"Read {name}", files=self.corpus.rivals[rival])]
        settings: dict[str, Any] = {"method": rival, "speakers": self.corpus.name}
        settings |= dict.fromkeys(["states", "train_pairs", "seed"])
        jobs = self.evaluation.of(name, speech)
        return System(name=name, role="rival", settings=settings, jobs=jobs)
