"""Expectation-maximisation of the mel-cepstral and duration models, for any tying of states."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment, align, by_utterance
from hmmvc_core.arhmm.durations import Durations
from hmmvc_core.arhmm.outputs import Outputs
from hmmvc_core.arhmm.streams import OutputStream
from hmmvc_core.arhmm.trees import Tree, leaves_of
from hmmvc_core.arhmm.tying import shrunk
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.hmm.em import warn_if_falling
from hmmvc_core.parallel import Mapper, batches

REACH, FLAT_START_REACH = 20, 80  # How many frames a boundary may move in one iteration.
_UTTERANCES_PER_TASK = 16


@dataclass(frozen=True, eq=False, kw_only=True)
class Tying:
    """Which distribution each of a corpus's P phones uses, in each state or for all of them."""

    leaves: Ints  # (P, STATES) for outputs, (P, 1) for durations.
    n_leaves: int
    smooth: Callable[[Floats], Floats]  # Adds a prior to the (L, F) statistics of the leaves.

    @classmethod
    def by_trees(cls, trees: Sequence[Tree], answers: Bools, prior_frames: float) -> Self:
        """Tie the contexts of each leaf, with its parent as the prior."""
        return cls(
            leaves=leaves_of(trees, answers),
            n_leaves=sum(tree.n_leaves for tree in trees),
            smooth=partial(shrunk, trees, prior_frames=prior_frames),
        )

    @classmethod
    def by_phone(cls, phones: Ints, columns: int, prior_frames: float) -> Self:
        """Tie the contexts of each phone, with the average of all phones as the prior."""
        return cls(
            leaves=phones[:, None] * columns + np.arange(columns),
            n_leaves=int(phones.max() + 1) * columns,
            smooth=lambda sums: sums + prior_frames * sums.sum(axis=0) / sums[:, 0].sum(),
        )


def fit_outputs(stream: OutputStream, tying: Tying, alignments: Sequence[Alignment]) -> Outputs:
    """The M-step of one stream."""
    sums = stream.tied_statistics(alignments, tying.leaves, tying.n_leaves)
    return stream.fit(tying.smooth(sums))


def fit_durations(tying: Tying, alignments: Sequence[Alignment]) -> Durations:
    """The M-step of the durations."""
    statistics = np.concatenate([alignment.durations for alignment in alignments])
    sums = np.zeros((tying.n_leaves, statistics.shape[1]))
    np.add.at(sums, tying.leaves[:, 0], statistics)
    return Durations.fit(tying.smooth(sums))


class _Chain(NamedTuple):
    """What an E-step needs to know of an utterance, beside its frames."""

    output_leaves: Ints
    duration_leaves: Ints
    guide: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimator:
    """A stream of mel-cepstra with its durations, tied in one way."""

    utterances: Sequence[Utterance]  # Each with a name of its own.
    stream: OutputStream
    output_tying: Tying
    duration_tying: Tying
    mapper: Mapper

    def maximise(self, alignments: Sequence[Alignment]) -> tuple[Outputs, Durations]:
        """The M-step."""
        outputs = fit_outputs(self.stream, self.output_tying, alignments)
        return outputs, fit_durations(self.duration_tying, alignments)

    def expect(
        self, model: tuple[Outputs, Durations], previous: Sequence[Alignment], reach: int
    ) -> list[Alignment]:
        """The E-step, over paths within `reach` frames of the previous alignments."""
        chains = map(
            _Chain,
            by_utterance(self.output_tying.leaves, previous),
            by_utterance(self.duration_tying.leaves[:, 0], previous),
            [alignment.ends for alignment in previous],
        )
        # All that changes travels with the function, so that a worker gets each utterance once.
        by_name = {each.name: chain for each, chain in zip(self.utterances, chains, strict=True)}
        tasks = batches(self.utterances, _UTTERANCES_PER_TASK)
        done = self.mapper(partial(_align_batch, *model, by_name, reach), tasks)
        return [alignment for batch in done for alignment in batch]

    def iterate(
        self, alignments: Sequence[Alignment], reaches: Sequence[int]
    ) -> tuple[Sequence[Alignment], list[float]]:
        """Run an iteration for each reach; return the last alignments and the nats a frame."""
        curve = []
        for reach in reaches:
            alignments = self.expect(self.maximise(alignments), alignments, reach)
            curve.append(nats_per_frame(alignments))
            warn_if_falling(curve)
        return alignments, curve


def nats_per_frame(alignments: Sequence[Alignment]) -> float:
    """The log-likelihood that an E-step found."""
    nats = sum(alignment.log_likelihood for alignment in alignments)
    return nats / sum(int(alignment.ends[-1, -1]) for alignment in alignments)


def _align_batch(
    outputs: Outputs,
    durations: Durations,
    chains: Mapping[str, _Chain],
    reach: int,
    utterances: Sequence[Utterance],
) -> list[Alignment]:
    under_model = partial(align, outputs=outputs, durations=durations, reach=reach)
    return [under_model(each, **chains[each.name]._asdict()) for each in utterances]
