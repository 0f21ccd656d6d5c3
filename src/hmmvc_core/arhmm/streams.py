"""The streams that a voice models: their statistics, and how to score and fit those."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from hmmvc_core.arhmm import durations, moments
from hmmvc_core.arhmm.alignment import Alignment, by_utterance
from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.outputs import LIMIT_DEVIATIONS, Outputs
from hmmvc_core.arhmm.regression import KINDS, Regression, Standard
from hmmvc_core.arhmm.settings import STATES, VoiceSettings
from hmmvc_core.arrays import Floats, Ints

# The weight of a node's parent as its prior: in frames, or in phones for durations.
PRIOR_FRAMES = {"mcep": 300, "aperiodicity": 100, "log_f0": 300, "voicing": 10, "duration": 10}
VARIANCE_FLOOR = 1e-3  # Of the residual variance of one model for all frames.
_SOURCE_VARIANCE_FLOOR = 0.1  # Voicing and aperiodicity are constant for long stretches.
_TRACE = 1e-6  # Every leaf gets this much of the average frame, so that an empty one has a model.


class Stream(Protocol):
    """What clustering needs to know about a stream."""

    @property
    def n_trees(self) -> int: ...

    @property
    def parameters(self) -> int:
        """How many free parameters a leaf has."""

    @property
    def prior_frames(self) -> float:
        """The weight of each node's parent as its prior."""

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
        return self.tied_statistics(alignments, rows, n_phones)

    def tied_statistics(self, alignments: Sequence[Alignment], rows: Ints, n_rows: int) -> Floats:
        """Sum moments into the (P, STATES) rows of the corpus's states; -1 stands for none."""
        sums = np.zeros((n_rows, len(self.average)))
        for track, alignment, own_rows in zip(
            self.tracks, alignments, by_utterance(rows, alignments), strict=True
        ):
            targets = own_rows.ravel()[alignment.states]
            kept = targets >= 0
            moments.accumulate(
                self.regression.design(track),
                frames=alignment.frames[kept],
                weights=alignment.weights[kept],
                rows=targets[kept],
                sums=sums,
            )
        return sums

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
        mean, deviation = moments.mean_and_deviation(statistics, n_dims)
        limits = mean[:, None] + deviation[:, None] * [[-LIMIT_DEVIATIONS], [LIMIT_DEVIATIONS]]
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


def output_stream(
    corpus: Corpus, name: str, settings: VoiceSettings, kind: type[Regression] | None = None
) -> OutputStream:
    """Model one of the corpus's tracks, by the settings' regression unless `kind` is given."""
    tracks = [utterance.tracks[name] for utterance in corpus.utterances]
    depth = 0 if name == "voicing" or kind is Standard else settings.depth
    return OutputStream.of(
        tracks,
        (kind or KINDS[settings.regression]).of(tracks, depth),
        prior_frames=settings.shrink * PRIOR_FRAMES[name],
        floor=VARIANCE_FLOOR if name == "mcep" else _SOURCE_VARIANCE_FLOOR,
    )
