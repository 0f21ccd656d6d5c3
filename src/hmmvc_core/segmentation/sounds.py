"""What each half of each phone sounds like: first as phonetics predicts, then as this speaker does.

Sound 0 is silence, and sounds 2p + 1 and 2p + 2 are the halves of phone p.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.labels.phonetics import PhoneticFeatures, features_of
from hmmvc_core.segmentation.frames import Frames

SILENCE = 0

# Levels in the regions of voicing, F1, F2 and frication.
_LEVELS = {
    "silence": (0.05, 0.05, 0.05, 0.05),
    "closure": (0.3, 0.15, 0.15, 0.15),
    "release": (0.35, 0.35, 0.5, 0.55),
    "sibilant": (0.3, 0.2, 0.45, 0.9),
    "fricative": (0.35, 0.3, 0.35, 0.4),
    "nasal": (0.9, 0.55, 0.45, 0.25),
    "approximant": (0.9, 0.8, 0.6, 0.35),
    "close vowel": (0.9, 0.65, 0.75, 0.6),
    "open vowel": (0.9, 0.9, 0.85, 0.6),
    "back vowel": (0.9, 0.85, 0.6, 0.4),
    "unknown": (0.7, 0.6, 0.6, 0.5),
}
_VOICE_BAR = np.array([0.3, 0.1, 0, -0.05])  # What voicing adds to an obstruent.
_LEVEL_COVARIANCE = 0.02 * np.eye(4) + 0.015  # A syllable's loudness moves all four together.
_PRIOR_FRAMES = 5  # A rare sound leans on its class as if on so many frames.


@dataclass(frozen=True, eq=False, kw_only=True)
class Sounds:
    """K Gaussians with one covariance, of a frame's levels or else of its cepstra."""

    means: Floats  # (K, D)
    covariance: Floats  # (D, D)
    of_levels: bool

    @classmethod
    def predicted(cls, symbols: Sequence[str]) -> Self:
        """The levels that the phones have in any speaker's voice."""
        means = [
            np.array(_LEVELS[name]) + voiced * _VOICE_BAR for name, voiced in _classes(symbols)
        ]
        return cls(means=np.array(means), covariance=_LEVEL_COVARIANCE, of_levels=True)

    @classmethod
    def fit(cls, symbols: Sequence[str], cepstra: Floats, heard: Ints) -> Self:
        """Learn from (T, D) cepstra and the (T,) sounds that they were aligned with."""
        _, classes = np.unique([str(each) for each in _classes(symbols)], return_inverse=True)
        overall = np.tile(cepstra.mean(axis=0), (classes.max() + 1, 1))
        means = _means(cepstra, heard, _means(cepstra, classes[heard], overall)[classes])
        errors = cepstra - means[heard]
        covariance = errors.T @ errors / len(errors) + np.eye(cepstra.shape[1])
        return cls(means=means, covariance=covariance, of_levels=False)

    def costs(self, frames: Frames) -> Floats:
        """(T, K) how many nats less likely each sound makes a frame than the likeliest does."""
        weights = np.linalg.solve(self.covariance, self.means.T)
        values = frames.levels if self.of_levels else frames.cepstra
        scores = values @ weights - 0.5 * np.sum(self.means.T * weights, axis=0)
        return scores.max(axis=1, keepdims=True) - scores


def _means(values: Floats, groups: Ints, priors: Floats) -> Floats:
    sums = _PRIOR_FRAMES * priors.astype(float)
    np.add.at(sums, groups, values)
    return sums / (np.bincount(groups, minlength=len(priors)) + _PRIOR_FRAMES)[:, None]


def _classes(symbols: Sequence[str]) -> list[tuple[str, bool]]:
    """Each sound's row of `_LEVELS`, and whether it is a voiced obstruent."""
    return [("silence", False)] + [
        (name, phone.manner in "PAF" and phone.voiced == "1")
        for phone in map(features_of, symbols)
        for name in _halves(phone)
    ]


def _halves(phone: PhoneticFeatures) -> tuple[str, str]:
    if phone.manner == "V":
        is_back = phone.place == "B" and phone.height != "5"
        first = "back vowel" if is_back else "close vowel" if phone.height < "4" else "open vowel"
        return first, {"F": "close vowel", "B": "back vowel"}.get(phone.offglide, first)
    noise = "sibilant" if phone.place in "asr" else "fricative"
    if phone.manner in "PA":
        return "closure", "release" if phone.manner == "P" else noise
    whole = {"F": noise, "N": "nasal", "U": "unknown"}.get(phone.manner, "approximant")
    return whole, whole
