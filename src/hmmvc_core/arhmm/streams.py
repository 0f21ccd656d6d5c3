"""The things that a voice models, each as statistics of phones and a way to score and fit them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, Self

import numpy as np

from hmmvc_core.arhmm import durations, moments
from hmmvc_core.arhmm.alignment import Alignment, by_utterance
from hmmvc_core.arhmm.models import Outputs
from hmmvc_core.arhmm.regression import Regression
from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.parallel import Mapper, batches, serial, summed

VARIANCE_FLOOR = 1e-3  # Of the residual variance of one model for all frames.
_LIMIT_DEVIATIONS = 2.5
_TRACE = 1e-6  # Frames of the average that every leaf holds, so that an empty one has a model.
_UTTERANCES_PER_TASK = 128  # Each task returns the statistics of every leaf.

# A track, its alignment, and the row that each of its (N, STATES) states adds to; -1 is none.
_Aligned = tuple[Floats, Alignment, Ints]


class Stream(Protocol):
    """What clustering needs to know about a stream."""

    @property
    def n_trees(self) -> int: ...

    @property
    def parameters(self) -> int:
        """How many free parameters a leaf has."""

    @property
    def prior_frames(self) -> float:
        """How much of its parent each node takes in."""

    def statistics(self, alignments: Sequence[Alignment], tree: int) -> Floats:
        """(P, F) for all the phones of the corpus: the untied statistics of one tree."""

    def score(self, statistics: Floats) -> Floats:
        """(M,) the log-likelihood of each row under the model that fits it best."""

    def held_out_score(self, statistics: Floats, fitted_to: Floats) -> Floats:
        """(M,) the log-likelihood of each row under the model that fits another."""


@dataclass(frozen=True, eq=False, kw_only=True)
class OutputStream:
    """One kind of frame, with a tree for each state."""

    tracks: Sequence[Floats]
    regression: Regression
    average: Floats  # (F,) the moments of an average frame.
    variance_floor: Floats  # (D,)
    prior_frames: float
    n_trees: int = STATES

    @classmethod
    def of(
        cls,
        tracks: Sequence[Floats],
        regression: Regression,
        *,
        prior_frames: float,
        floor: float = VARIANCE_FLOOR,
    ) -> Self:
        """Model the (T, D) tracks of a corpus."""
        _, size, n_dims = regression.design(tracks[0]).shape
        total = np.zeros((1, moments.width(size, n_dims)))
        for track in tracks:
            frames, ones = np.arange(len(track)), np.ones(len(track))
            design = regression.design(track)
            moments.accumulate(design, frames=frames, weights=ones, rows=0 * frames, sums=total)
        _, variance = moments.fit(total, np.full(n_dims, 1e-4))
        return cls(
            tracks=tracks,
            regression=regression,
            average=total[0] / total[0, 0],
            variance_floor=floor * variance[0],
            prior_frames=prior_frames,
        )

    @property
    def parameters(self) -> int:
        return moments.matrices(self.average[None], len(self.variance_floor))[..., 0].size

    def statistics(self, alignments: Sequence[Alignment], tree: int) -> Floats:
        n_phones = sum(len(alignment.ends) for alignment in alignments)
        rows = np.full((n_phones, STATES), -1)
        rows[:, tree] = np.arange(n_phones)
        shape = n_phones, len(self.average)
        return _sums(self.regression, shape, self._with_rows(alignments, rows))[0]

    def tied_statistics(
        self, alignments: Sequence[Alignment], rows: Ints, n_rows: int, mapper: Mapper = serial
    ) -> Floats:
        """Sum moments into the (P, STATES) rows of the corpus's states."""
        tasks = batches(self._with_rows(alignments, rows), _UTTERANCES_PER_TASK)
        (sums,) = summed(
            partial(_sums, self.regression, (n_rows, len(self.average))), tasks, mapper
        )
        return sums

    def _with_rows(self, alignments: Sequence[Alignment], rows: Ints) -> list[_Aligned]:
        return list(zip(self.tracks, alignments, by_utterance(rows, alignments), strict=True))

    def score(self, statistics: Floats) -> Floats:
        return moments.best_log_likelihood(statistics, self.variance_floor)

    def held_out_score(self, statistics: Floats, fitted_to: Floats) -> Floats:
        outputs = self.fit(fitted_to)
        return moments.log_likelihood(statistics, outputs.weights, outputs.variance)

    def fit(self, statistics: Floats) -> Outputs:
        """The M-step, from the (L, F) statistics of leaves."""
        n_dims = len(self.variance_floor)
        statistics = statistics + _TRACE * self.average
        weights, variance = moments.fit(statistics, self.variance_floor)
        mean, spread = moments.mean_and_deviation(statistics, n_dims)
        limits = mean[:, None] + spread[:, None] * [[-_LIMIT_DEVIATIONS], [_LIMIT_DEVIATIONS]]
        return Outputs(
            regression=self.regression, weights=weights, variance=variance, limits=limits
        )


@dataclass(frozen=True, kw_only=True)
class DurationStream:
    """The durations of a phone's states, with one tree for them all. Its frames are phones."""

    prior_frames: float
    n_trees: int = 1
    parameters: int = durations.PARAMETERS

    def statistics(self, alignments: Sequence[Alignment], tree: int = 0) -> Floats:
        return np.concatenate([alignment.durations for alignment in alignments])

    def score(self, statistics: Floats) -> Floats:
        return durations.log_likelihood(statistics)

    def held_out_score(self, statistics: Floats, fitted_to: Floats) -> Floats:
        return durations.log_likelihood(statistics, fitted_to)


def _sums(
    regression: Regression, shape: tuple[int, int], utterances: Sequence[_Aligned]
) -> tuple[Floats]:
    sums = np.zeros(shape)
    for track, alignment, rows in utterances:
        targets = rows.ravel()[alignment.states]
        kept = targets >= 0
        moments.accumulate(
            regression.design(track),
            frames=alignment.frames[kept],
            weights=alignment.weights[kept],
            rows=targets[kept],
            sums=sums,
        )
    return (sums,)
