"""The jobs of a voice. Systems that differ in their trees share all that comes before them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hmmvc_core.config.fields import Point, points
from hmmvc_core.config.settings import Config
from hmmvc_core.config.voice import Synthesis
from hmmvc_core.corpus.base_voice import BASE
from hmmvc_core.corpus.label_files import QUESTIONS
from hmmvc_core.corpus.labelled_corpus import LabelledCorpus
from hmmvc_core.corpus.names import distinct, only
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
from hmmvc_core.speech.features import VOICE_APERIODICITY_STEP, Analysis
from hmmvc_core.synthesis.settings import voice_analysis

_PENALTIES = "mdl", "threshold"


def voice_points(config: Config, section: Synthesis) -> list[Point]:
    """One point for each system. It has an MDL factor or a threshold, never both."""
    plain: Point = dict.fromkeys(_PENALTIES)
    penalties = [plain | {name: value} for name in _PENALTIES for value in getattr(section, name)]

    def all_points() -> Iterator[Point]:
        axes = section.axes() | config.analysis.axes() | {name: [None] for name in _PENALTIES}
        for point in points(axes):
            # Beside a sweep of autoregressive trees, a baseline keeps its own size.
            swept = point["trees"] == "autoregressive" or "autoregressive" not in section.trees
            yield from (point | each for each in (penalties if swept and penalties else [plain]))

    return distinct_points("voice", all_points())


def plan_voice(planner: Planner, corpus: LabelledCorpus, sweep: list[Point]) -> None:
    axes = varied(sweep, besides=["trees", *_PENALTIES])
    parts = (
        ["adapted" if corpus.base else p["trees"], *spelt(p, [*filter(p.get, _PENALTIES), *axes])]
        for p in sweep
    )
    evaluation = Evaluation(
        planner=planner,
        name=corpus.name,
        target_name=corpus.name,
        stems=corpus.split.test,
        sources={},
        references=only(corpus.recordings, corpus.split.test),
        voice=only(corpus.recordings, corpus.split.train),
        transcripts=corpus.transcripts,
    )
    systems = [
        System(
            name=name,
            settings=_tree_settings(point) | only(point, axes),
            jobs=_system(evaluation, corpus, name, point),
        )
        for name, point in zip(distinct(["_".join(each) for each in parts]), sweep, strict=True)
    ]
    root = "voice/" if planner.config.conversion else ""
    paths = {"models": "model.h5", "speech": "synthesized/", "exports": "exported/"}
    planner.publish_systems(root, {system.name: system.jobs for system in systems}, paths)
    systems += evaluation.baselines(_analysis(corpus, sweep[0]))
    page = {"heading": f"{corpus.name}'s voice", "remarks": corpus.remarks}
    title = "Write the voice's report"
    planner.publish(
        root, plan_report(planner, "voice_report", title, systems, [evaluation], **page)
    )


def _system(evaluation: Evaluation, corpus: LabelledCorpus, system: str, point: Point) -> ByRole:
    """One system's jobs, by what they make."""
    planner = evaluation.planner
    name, train, test = corpus.name, corpus.split.train[: point["train"]], corpus.split.test
    training, tested = only(corpus.recordings, train), only(corpus.recordings, test)
    text = Synthesis.param("text", point) | corpus.reading

    def labels(title: str, stems: list[str], **params: Any) -> list[Job]:
        files = only(corpus.sources, [*stems, QUESTIONS])
        params["utterances"] = [(s, corpus.said[s], corpus.recordings[s].seconds) for s in stems]
        title = f"Label {name}'s {title}"
        return [planner.add("labels", title, files=files, text=text, **params)] if stems else []

    analysis = _analysis(corpus, point)
    data = {
        "labels": labels("training set", train, with_questions=not corpus.base),
        "features": planner.features(
            f"{name} for a voice",
            training,
            analysis=analysis,
            aperiodicity_step=VOICE_APERIODICITY_STEP,
        ),
    }
    usual_order = replace(analysis, order=0)  # All that the HMM models, and that is scored.
    test_data = {
        "labels": labels("test set", test, with_questions=False),
        "features": planner.features(
            f"{name}'s test set for a voice", tested, analysis=usual_order
        ),
    }
    segmentation, voice = _training(planner, corpus, system, point, data, text)
    inputs, title = (
        test_data | segmentation | {"training": data["features"]},
        f"Check {name}'s labels",
    )
    screened = {"mismatched": [planner.add("screen", title, inputs=inputs, speaker=name)]}
    model = {"model": [voice], **screened}
    inputs, title = test_data | model, f"Speak with {system}"
    speech = [planner.add("synthesise", title, files=tested, inputs=inputs)] if tested else []
    jobs = {"models": [voice], "labels": data["labels"], **segmentation, **screened}
    if planner.config.export:
        inputs = {role: data[role] + test_data[role] for role in data} | model
        places, title = {stem: _place(corpus, stem) for stem in train + test}, f"Export {system}"
        jobs["exports"] = [planner.add("export_labels", title, inputs=inputs, places=places)]
    return jobs | evaluation.of(
        system, speech, source=test_data["features"], reference=test_data["features"]
    )


def _training(
    planner: Planner, corpus: LabelledCorpus, system: str, point: Point, data: ByRole, text: Point
) -> tuple[ByRole, Job]:
    """The job that first aligns the corpus, by its role, and the job that saves the voice."""
    if corpus.base:
        files, title = {BASE: corpus.base.file}, f"Align {corpus.name} under the base voice"
        first = {"segmentation": [planner.add("align_speaker", title, files=files, inputs=data)]}
        title = f"Adapt to {corpus.name}"
        return first, planner.add("adapt", title, files=files, inputs=data | first, text=text)
    model, title = Synthesis.param("model", point), f"Train {corpus.name}'s monophones"
    first = {"segmentation": [planner.add("monophones", title, inputs=data, model=model)]}
    trees = _tree_settings(point)
    hmm = {"hmm": [planner.add("cluster", f"Cluster {system}", inputs=data | first, trees=trees)]}
    params: Point = {"generation": Synthesis.param("generation", point), "text": text}
    return first, planner.add("refine", f"Finish {system}", inputs=data | hmm, **params)


def _place(corpus: LabelledCorpus, stem: str) -> tuple[str, float, float, float]:
    """The stem and the length of an utterance's recording, and its own start and end there."""
    file = corpus.recordings[stem]
    start = file.start or 0.0
    return *corpus.wholes.get(stem, (stem, file.seconds)), start, start + file.seconds


def _analysis(corpus: LabelledCorpus, point: Point) -> Analysis:
    training = only(corpus.recordings, corpus.split.train[: point["train"]])
    base = corpus.base.analysis if corpus.base else None
    return voice_analysis(analysis_for(point, training), base)


def _tree_settings(point: Point) -> Point:
    return {"trees": point["trees"], "mdl_factor": point["mdl"], "threshold": point["threshold"]}
