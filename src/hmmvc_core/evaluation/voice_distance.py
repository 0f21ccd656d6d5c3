"""How far one set of utterances is from a speaker's, whatever sentences either of them says."""

from collections.abc import Sequence

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.evaluation.distortion import DB_PER_UNIT
from hmmvc_core.speech.features import Features


def voice_distance(utterances: Sequence[Features], targets: Sequence[Features]) -> float:
    """The Fréchet distance, in dB, between Gaussians fitted to both sides' speech frames.

    With means m and covariances C of the cepstra::

        distance^2 = |m1 - m2|^2 + trace(C1 + C2 - 2 (C1^1/2 C2 C1^1/2)^1/2)

    It compares timbre alone, and knows nothing of words. Fewer sentences score higher.
    """
    (mean, root), (target_mean, target_root) = _gaussian(utterances), _gaussian(targets)
    shared = np.linalg.norm(root @ target_root, "nuc")
    squared = np.sum((mean - target_mean) ** 2) + np.sum(root**2 + target_root**2) - 2 * shared
    return float(DB_PER_UNIT * np.sqrt(max(squared, 0)))


def _gaussian(utterances: Sequence[Features]) -> tuple[Floats, Floats]:
    """The mean of the speech frames, and the square root of their covariance."""
    frames = np.concatenate([each.cepstra[each.speech] for each in utterances], dtype=np.float64)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(frames, rowvar=False, bias=True)))
    return frames.mean(axis=0), axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
