"""Write a voice's tables and page."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.screening import Segmentation
from hmmvc_core.corpus.names import listed
from hmmvc_core.evaluation.results import Result
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import LabelSet, mismatch_remarks
from hmmvc_core.pipeline.stages.reporting import Reporter
from hmmvc_core.report.contents import Curve, NamedTree
from hmmvc_core.report.study import Study
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model
from hmmvc_core.synthesis.voice import VoiceModel

_STREAMS = {"mcep": "Spectrum", "log_f0": "Pitch"}
_MONOPHONES = (
    "This first, simple HMM ignores each phone's context, and only finds where the phones lie. Its "
    "scale cannot be compared with the next curve's."
)
_CLUSTERED = "This is the autoregressive HMM. The curve may dip where the trees are grown afresh."


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    reporter = Reporter(input, params)
    study = Study([_with_training(reporter, result) for result in reporter.results()])
    leader = study.leader.results[0]
    voice = load_model(reporter.files(leader, "models")[0], VoiceModel)
    first = store.read(reporter.files(leader, "segmentation")[0], Segmentation)
    curves = [
        Curve(title="Monophones", system=leader.name, values=first.curve, meaning=_MONOPHONES),
        Curve(
            title="After clustering", system=leader.name, values=voice.hmm.curve, meaning=_CLUSTERED
        ),
    ]
    reporter.remarks += mismatch_remarks(input)
    extras = {}
    if unused := store.read(input.labels[0], LabelSet).never_true:
        reporter.remarks.append(f"{len(unused)} questions never fire: {listed(unused, 10)}.")
        extras["unused_questions.txt"] = "".join(f"{name}\n" for name in unused).encode()
    reporter.write(
        output,
        extras,
        study=study,
        is_voice=True,
        is_adapted=bool(voice.transform),
        curves=[] if voice.transform else curves,  # An adapted voice trained no HMM of its own.
        trees=[
            NamedTree(
                name=_STREAMS.get(stream, stream.capitalize())
                + f", state {state}" * (len(roots) > 1),
                root=root,
                unit="phone" if stream == "duration" else "frame",
            )
            for stream, roots in voice.described_trees().items()
            for state, root in enumerate(roots, 1)
        ],
        scoring_rate=voice.analysis.rate,
        other_reports={"The converter's report": "../report.html"}
        if params.page["config"]["conversion"]
        else {},
    )


def _with_training(reporter: Reporter, result: Result) -> Result:
    """Add what only the trained voice can tell."""
    for path in reporter.files(result, "models"):
        voice = load_model(path, VoiceModel)
        result = replace(
            result,
            settings=result.settings
            | {"mdl_factor": voice.hmm.mdl_factor, "leaves": voice.hmm.leaves},
            summary={"train_logprob": voice.hmm.train_logprob, "test_logprob": float("nan")}
            | result.summary,
        )
    return result
