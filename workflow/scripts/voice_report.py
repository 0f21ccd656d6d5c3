"""Write a voice's tables and page."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.training import Monophones
from hmmvc_core.arhmm.trees import Branch
from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.corpus.names import listed
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages import reporting
from hmmvc_core.pipeline.stages.labelled import LabelSet
from hmmvc_core.report.contents import Curve, Node, TreeView
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    voices = [
        load_model(path, VoiceModel)
        for system in params.systems
        for path in reporting.files_of(system, "models", input)
    ]
    scored, remarks = reporting.results(input, params)
    results = [
        replace(
            result,
            settings=result.settings | {"mdl_factor": voice.mdl_factor, "leaves": voice.leaves},
            summary={"train_logprob": voice.train_logprob, "test_logprob": float("nan")}
            | result.summary,
        )
        for result, voice in zip(scored, voices, strict=False)
    ]
    unused = store.read(input.labels[0], LabelSet).never_true
    curves = {
        "Monophones": store.read(input.monophones[0], Monophones).curve,
        "Clustered": voices[0].curve,
    }
    reporting.write_report(
        output,
        params,
        remarks + [f"{len(unused)} questions never fire: {listed(unused, 10)}."] * bool(unused),
        {"unused_questions.txt": "".join(f"{name}\n" for name in unused).encode()}
        if unused
        else {},
        results=results,
        examples=reporting.examples(input, params, mapper),
        curves=[Curve(title=t, quantity="nats a frame", values=v) for t, v in curves.items()],
        trees=[
            TreeView(name=name + f", state {state}" * (len(roots) > 1), nodes=_nodes(root))
            for name, roots in voices[0].described_trees().items()
            for state, root in enumerate(roots, 1)
        ],
        scoring_rate=voices[0].analysis.rate,
    )


def _nodes(root: Branch) -> list[Node]:
    branches, nodes = [root], []
    for branch in branches:
        yes = len(branches)
        branches += filter(None, (branch.yes, branch.no))
        nodes.append(
            Node(
                frames=branch.frames,
                question=branch.question,
                gain=branch.gain,
                yes=yes,
                no=yes + 1,
            )
        )
    return nodes
