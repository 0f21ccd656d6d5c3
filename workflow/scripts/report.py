"""Write a conversion experiment's tables and page."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmvc_core.alignment.dtw import warping_path
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.corpus.names import only
from hmmvc_core.evaluation.results import Result
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages import scoring
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus
from hmmvc_core.pipeline.stages.records import Speech, read_features
from hmmvc_core.pipeline.stages.reporting import Reporter
from hmmvc_core.report.contents import Curve, InsideView
from hmmvc_core.report.study import Study
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model

_PITCH_SETTINGS = "pitch_shift", "keep_melody", "differential"


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    reporter, config = Reporter(input, params), params.page["config"]
    results = [_with_training(reporter, result) for result in reporter.results()]
    if params.page["of_features"]:
        pairs = {each.settings["speakers"]: each for each in results if each.stems}
        results += [_unconverted(reporter, system, mapper) for system in pairs.values()]
    study = Study(results)
    leader = study.leader.results[0]
    converter = _converter(reporter, leader)
    shown, hmm = leader, converter.mapping.source_hmm()
    if not hmm:
        shown, hmm = next(_with_hmms(reporter, study), (leader, None))
    shifts = (config["conversion"].get(key, []) for key in _PITCH_SETTINGS)
    reporter.write(
        output,
        extras={},
        study=study,
        inside=_inside(reporter, shown, hmm),
        curves=[Curve(title="Baum-Welch", system=shown.name, values=hmm.curve)] if hmm else [],
        moves_pitch=any(map(any, shifts)),
        scoring_rate=None if params.page["of_features"] else converter.target.rate,
        other_reports={"The voice's report": "voice/report.html"} if config["voice"] else {},
    )


def _converter(reporter: Reporter, system: Result) -> ConversionModel:
    [model] = reporter.files(system, "models")
    return load_model(model, ConversionModel, str(system.settings["method"]))


def _with_hmms(reporter: Reporter, study: Study) -> Iterator[tuple[Result, ErgodicHMM]]:
    """The best system of each method that has an HMM, other than the leader's method."""
    tried = {study.leader.settings["method"]}
    for system in (each.results[0] for each in study.having("system")):
        if system.settings["method"] not in tried:
            tried.add(system.settings["method"])
            if hmm := _converter(reporter, system).mapping.source_hmm():
                yield system, hmm


def _with_training(reporter: Reporter, result: Result) -> Result:
    """Add how many pairs were really trained on, and keep the remarks on them."""
    for path in reporter.files(result, "alignments"):
        aligned = store.read(path, AlignedCorpus)
        result = replace(result, summary={"train_pairs": aligned.n_pairs} | result.summary)
        reporter.remarks += aligned.remarks(int(result.settings["states"] or 0))
    return result


def _unconverted(reporter: Reporter, system: Result, mapper: Mapper) -> Result:
    """Feature files have no audio, so their baseline is the source's features themselves."""
    sources, targets = (read_features(reporter.files(system, s)) for s in ("sources", "references"))
    scored = only(sources, system.stems)
    speech = Speech(
        contents={},
        stems=tuple(scored),
        cepstra=tuple(each.cepstra for each in scored.values()),
        power_db=tuple(each.power_db for each in scored.values()),
    )
    return Result(
        name="unconverted",
        role="unconverted",
        settings={"method": "unconverted", "speakers": system.settings["speakers"]},
        **vars(replace(scoring.on_features(speech, targets, mapper), stems=speech.stems)),
    )


def _inside(reporter: Reporter, system: Result, hmm: ErgodicHMM | None) -> InsideView | None:
    own = (each for each in reporter.examples if each.speakers == system.settings["speakers"])
    if not (example := next(own, None)):
        return None
    source, target = (
        read_features(reporter.files(system, side)[:1]).get(example.stem)
        for side in ("sources", "references")
    )
    speech = store.read(reporter.files(system, "speech")[0], Speech).only([example.stem])
    return InsideView(
        system=system.name,
        example=example,
        posteriors=hmm.posteriors(source.cepstra) if hmm and source else None,
        transition=hmm.transition if hmm else None,
        path=warping_path(speech.cepstra[0], target.cepstra) if target and speech.cepstra else None,
    )
