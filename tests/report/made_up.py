"""Made-up results and sounds to put in reports."""

import numpy as np

from hmmvc_core.evaluation.results import Result
from hmmvc_core.report.contents import Clip, Example, Node, TreeView


def result(name, scores, stems=None, **settings):
    scores = {key: np.asarray(values, float) for key, values in scores.items()}
    count = len(next(iter(scores.values()), ()))
    return Result(
        name=name,
        settings=settings or {"method": name},
        stems=tuple(stems or (f"u{i:04}" for i in range(count))),
        scores=scores,
        summary={key: float(values.mean()) for key, values in scores.items()},
    )


def example(stem="u0000", labels=("Source", "lse", "Target"), seconds=0.5, rate=16_000, **fields):
    rng = np.random.default_rng(0)
    n_frames = round(200 * seconds)
    wave = rng.uniform(-1, 1, round(seconds * rate))
    f0 = rng.uniform(100, 200, n_frames) * (rng.random(n_frames) < 0.8)
    return Example(
        stem=stem,
        clips=[Clip(label=label, wave=wave, rate=rate, f0=f0) for label in labels],
        posteriors=rng.dirichlet(np.ones(8), n_frames),
        path=np.column_stack([np.arange(n_frames)] * 2),
        **fields,
    )


def tree(name, question, n_splits=3):
    splits = [
        Node(frames=100, question=question, gain=10, yes=2 * i + 1, no=2 * i + 2)
        for i in range(n_splits)
    ]
    return TreeView(name=name, nodes=splits + [Node(frames=10)] * (n_splits + 1))
