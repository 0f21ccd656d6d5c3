"""Restoring the variance that a mapping averages away (Toda, Black and Tokuda, 2007).

Of all linear ways to give each coefficient its variance back, stretching it about its mean moves
the frames least, and so costs the least distortion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Features

# A mapping that memorises leaves less variance in new sentences, the more so the fewer it had.
_UNSEEN_SHORTFALL, _UNSEEN_FRAMES = 0.04, 700
# An utterance that comes out flat is partly the mapping's failure, and partly just flat.
_ADAPTATION = 0.35
_ADAPTATION_LIMITS = 0.5, 2.0
_MAX_STRETCH = 4.0


@dataclass(frozen=True, eq=False, kw_only=True)
class GlobalVariance:
    """How much each coefficient varies over the speech of an utterance."""

    converted: Floats  # (D,) what the mapping usually leaves.
    stretch: Floats  # (D,) which brings that to the target's.

    @classmethod
    def fit(
        cls, *, natural: Sequence[Features], converted: Sequence[Features], memorised: bool
    ) -> Self:
        """Compare the target's training sentences with their conversions."""
        n_frames = sum(int(utterance.speech.sum()) for utterance in converted)
        shortfall = _UNSEEN_SHORTFALL + _UNSEEN_FRAMES / (n_frames + 2 * _UNSEEN_FRAMES)
        usual = usual_variance(converted)
        stretch = np.sqrt((1 + memorised * shortfall) * usual_variance(natural) / usual)
        return cls(converted=usual, stretch=np.minimum(stretch, _MAX_STRETCH))

    def restore(self, utterance: Features) -> Features:
        """Give a converted utterance the target's variance."""
        relative_variance = np.clip(
            usual_variance([utterance]) / self.converted, *_ADAPTATION_LIMITS
        )
        return stretched(utterance, self.stretch * relative_variance ** (-_ADAPTATION / 2))


def stretched(utterance: Features, stretch: Floats) -> Features:
    """Scale each of an utterance's cepstra about its mean over the speech."""
    mean = utterance.cepstra[utterance.speech].mean(axis=0)
    return with_cepstra(utterance, mean + stretch * (utterance.cepstra - mean))


def usual_variance(utterances: Sequence[Features]) -> Floats:
    """Return the (D,) mean of the variance over each utterance's speech; never zero."""
    variances = [u.cepstra[u.speech].var(axis=0, dtype=np.float64) for u in utterances]
    return np.mean(variances, axis=0) + 1e-12


def with_cepstra(utterance: Features, cepstra: Floats) -> Features:
    """The same utterance with other cepstra c1 to cD."""
    return replace(utterance, mcep=np.column_stack([utterance.mcep[:, 0], cepstra]))
