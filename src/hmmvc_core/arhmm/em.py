"""Expectation-maximisation of the mel-cepstral and duration models, for any tying of states."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment, align, by_utterance
from hmmvc_core.arhmm.durations import Durations
from hmmvc_core.arhmm.models import Outputs, leaves_of
from hmmvc_core.arhmm.streams import OutputStream
from hmmvc_core.arhmm.trees import Tree
from hmmvc_core.arhmm.tying import shrunk
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.parallel import Mapper, batches, serial

_UTTERANCES_PER_TASK = 16


@dataclass(frozen=True, eq=False, kw_only=True)
class Tying:
    """Which distribution each of a corpus's P phones uses, in each state or for all of them."""

    leaves: Ints  # (P, STATES) for outputs, (P, 1) for durations.
    n_leaves: int
    smooth: Callable[[Floats], Floats]  # Lends each leaf's statistics some of its relatives'.

    @classmethod
    def by_trees(cls, trees: Sequence[Tree], answers: Bools, prior_frames: float) -> Self:
        """Tie the contexts of a leaf, which borrows from its parent."""
        return cls(
            leaves=leaves_of(trees, answers),
            n_leaves=sum(tree.n_leaves for tree in trees),
            smooth=partial(shrunk, trees, prior_frames=prior_frames),
        )

    @classmethod
    def by_phone(cls, phones: Ints, columns: int, prior_frames: float) -> Self:
        """Tie the contexts of a phone, which borrows from all phones."""
        return cls(
            leaves=phones[:, None] * columns + np.arange(columns),
            n_leaves=int(phones.max() + 1) * columns,
            smooth=lambda sums: sums + prior_frames * sums.sum(axis=0) / sums[:, 0].sum(),
        )


def fit_outputs(
    stream: OutputStream, tying: Tying, alignments: Sequence[Alignment], mapper: Mapper = serial
) -> Outputs:
    """The M-step of one stream."""
    sums = stream.tied_statistics(alignments, tying.leaves, tying.n_leaves, mapper)
    return stream.fit(tying.smooth(sums))


def fit_durations(tying: Tying, alignments: Sequence[Alignment]) -> Durations:
    """The M-step of the durations."""
    statistics = np.concatenate([alignment.durations for alignment in alignments])
    sums = np.zeros((tying.n_leaves, statistics.shape[1]))
    np.add.at(sums, tying.leaves[:, 0], statistics)
    return Durations.fit(tying.smooth(sums))


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimator:
    """A stream of mel-cepstra with its durations, tied in one way."""

    utterances: Sequence[Utterance]
    stream: OutputStream
    output_tying: Tying
    duration_tying: Tying
    mapper: Mapper

    def maximise(self, alignments: Sequence[Alignment]) -> tuple[Outputs, Durations]:
        """The M-step."""
        outputs = fit_outputs(self.stream, self.output_tying, alignments, self.mapper)
        return outputs, fit_durations(self.duration_tying, alignments)

    def expect(
        self, model: tuple[Outputs, Durations], previous: Sequence[Alignment], reach: int
    ) -> list[Alignment]:
        """The E-step, over paths within `reach` frames of the previous alignments."""
        jobs = zip(
            self.utterances,
            by_utterance(self.output_tying.leaves, previous),
            by_utterance(self.duration_tying.leaves[:, 0], previous),
            [alignment.ends for alignment in previous],
            strict=True,
        )
        tasks = batches(list(jobs), _UTTERANCES_PER_TASK)
        done = self.mapper(partial(_align_batch, *model, reach), tasks)
        return [alignment for batch in done for alignment in batch]

    def iterate(
        self, alignments: Sequence[Alignment], reaches: Sequence[int]
    ) -> tuple[Sequence[Alignment], list[float]]:
        """Run an iteration for each reach; return the last alignments and the nats a frame."""
        curve = []
        for reach in reaches:
            alignments = self.expect(self.maximise(alignments), alignments, reach)
            curve.append(nats_per_frame(alignments))
        return alignments, curve


def nats_per_frame(alignments: Sequence[Alignment]) -> float:
    """The log-likelihood that an E-step found."""
    nats = sum(alignment.log_likelihood for alignment in alignments)
    return nats / sum(int(alignment.ends[-1, -1]) for alignment in alignments)


def _align_batch(
    outputs: Outputs,
    lasting: Durations,
    reach: int,
    jobs: Sequence[tuple[Utterance, Ints, Ints, Ints]],
) -> list[Alignment]:
    return [
        align(
            utterance,
            outputs=outputs,
            output_leaves=output_leaves,
            lasting=lasting,
            duration_leaves=duration_leaves,
            guide=guide,
            reach=reach,
        )
        for utterance, output_leaves, duration_leaves, guide in jobs
    ]
