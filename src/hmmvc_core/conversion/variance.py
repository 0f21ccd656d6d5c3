"""Restoring the variance that a mapping averages away (Toda, Black and Tokuda, 2007).

A mapping keeps the variance of what it predicts well, such as vowel against fricative, and loses
that of the rest. Each coefficient holds some of both, so stretching the coefficients one by one
exaggerates the first and leaves the second weak. The whole covariance is therefore restored, by
the linear map that moves the frames least, and so costs the least distortion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Features

# A mapping that memorises leaves less variance in new sentences, the more so the fewer it had.
_UNSEEN_SHORTFALL, _UNSEEN_FRAMES = 0.04, 700
_MAX_STRETCH = 4.0
_UNCORRELATED_FRAMES = 1000  # A prior, since a few sentences show correlations only roughly.


@dataclass(frozen=True, eq=False, kw_only=True)
class GlobalVariance:
    """How much each coefficient varies over the speech of an utterance."""

    converted: Floats  # (D,) what the mapping usually leaves.
    stretch: Floats  # (D,) which brings that to the target's.
    # (D, D) gives the target's correlations, and keeps the variances. Models of 0.1 have none.
    mixing: Floats | None = None
    # An utterance that comes out flat is partly the mapping's failure, and partly just flat.
    adaptation: float = 0.35
    adaptation_limits: tuple[float, float] = 0.5, 2.0

    @classmethod
    def fit(
        cls, *, natural: Sequence[Features], converted: Sequence[Features], memorised: bool
    ) -> Self:
        """Compare the target's training sentences with their conversions."""
        n_frames = sum(int(utterance.speech.sum()) for utterance in converted)
        shortfall = _UNSEEN_SHORTFALL + _UNSEEN_FRAMES / (n_frames + 2 * _UNSEEN_FRAMES)
        usual = usual_variance(converted)
        stretch = np.sqrt((1 + memorised * shortfall) * usual_variance(natural) / usual)
        covariance = _usual_covariance(converted, prior_frames=0)
        mixing = transport(_usual_covariance(converted), _usual_covariance(natural))
        mixing *= np.sqrt(usual / np.diag(mixing.T @ covariance @ mixing))
        return cls(converted=usual, stretch=np.minimum(stretch, _MAX_STRETCH), mixing=mixing)

    def restore(self, utterance: Features) -> Features:
        """Give a converted utterance the target's variance."""
        if self.mixing is not None:
            mean = utterance.cepstra[utterance.speech].mean(axis=0)
            utterance = with_cepstra(utterance, mean + (utterance.cepstra - mean) @ self.mixing)
        relative_variance = np.clip(
            usual_variance([utterance]) / self.converted, *self.adaptation_limits
        )
        return stretched(utterance, self.stretch * relative_variance ** (-self.adaptation / 2))


def transport(given: Floats, wanted: Floats) -> Floats:
    """Return the symmetric A for which `A @ given @ A` is `wanted`; all are (D, D).

    Of all maps between two Gaussians with these covariances, it moves the points least.
    """
    root, inverse_root = _matrix_power(given, 0.5), _matrix_power(given, -0.5)
    return inverse_root @ _matrix_power(root @ wanted @ root, 0.5) @ inverse_root


def stretched(utterance: Features, stretch: Floats) -> Features:
    """Scale each of an utterance's cepstra about its mean over the speech."""
    mean = utterance.cepstra[utterance.speech].mean(axis=0)
    return with_cepstra(utterance, mean + stretch * (utterance.cepstra - mean))


def usual_variance(utterances: Sequence[Features]) -> Floats:
    """Return the (D,) mean of the variance over each utterance's speech; never zero."""
    variances = [u.cepstra[u.speech].var(axis=0, dtype=np.float64) for u in utterances]
    return np.mean(variances, axis=0) + 1e-12


def _usual_covariance(
    utterances: Sequence[Features], prior_frames: float = _UNCORRELATED_FRAMES
) -> Floats:
    """Return the (D, D) matrix whose diagonal is `usual_variance`."""
    speech = [u.cepstra[u.speech] for u in utterances]
    n_frames = sum(map(len, speech))
    covariance = np.mean([np.atleast_2d(np.cov(frames.T, ddof=0)) for frames in speech], axis=0)
    covariance *= n_frames / (n_frames + prior_frames)
    np.fill_diagonal(covariance, usual_variance(utterances))
    return covariance


def _matrix_power(symmetric: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    return vectors * np.maximum(values, 1e-15 * values.max()) ** exponent @ vectors.T


def with_cepstra(utterance: Features, cepstra: Floats) -> Features:
    """The same utterance with other cepstra c1 to cD."""
    return replace(utterance, mcep=np.column_stack([utterance.mcep[:, 0], cepstra]))
