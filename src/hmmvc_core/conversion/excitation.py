"""The target's power and aperiodicity, predicted from the converted spectrum.

The source's aperiodicity is not among the cues: it would cost more than all the other analysis.
Voicing is the source's own, since a predicted one puts a buzz into bursts and breaths.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.context import Window, averaged, in_context
from hmmvc_core.speech.features import Features

_VOICED_ABOVE = 0.4  # Under a half, since a hoarse vowel is worse than a voiced consonant.
_VOICING_REACH = 0, 21  # Voicing spreads only this far from the source's, so noise never hums.
_NOISE_DB = -0.5  # Above it, WORLD takes a frame as unvoiced.


@dataclass(frozen=True, kw_only=True)
class ExcitationCues:
    """The source's power and voicing around a frame, and both speakers' cepstra in it."""

    windows: tuple[Window, ...] = (0, 1), (-3, 3), (3, 3), (0, 21)
    source_cepstra: int = 6
    least_power_db: float = -40.0

    def of(self, source: Features, cepstra: Floats) -> Floats:
        """Return (T, cues), given the converted cepstra."""
        sound = np.column_stack([np.maximum(source.power_db, self.least_power_db), source.f0 > 0])
        own = source.cepstra[:, : self.source_cepstra]
        return np.hstack([in_context(sound, self.windows), cepstra, own])


@dataclass(frozen=True, eq=False, kw_only=True)
class Excitation:
    """Regressions on the same cues."""

    louder_db: Ridge
    bands_db: Ridge
    voicing: Ridge | None = None  # Only models of format 1 predict it.
    cues: ExcitationCues = field(default_factory=ExcitationCues)
    # Training sees no pauses, so its corrections of power fade out over this range.
    pause_db: tuple[float, float] = -40.0, -25.0
    max_correction_db: float = 10.0

    @classmethod
    def fit(cls, pairs: Sequence[Pair], converted: Sequence[Floats]) -> Self:
        """Learn from pairs, and the cepstra that the mapping gives for their sources."""
        louder, bands = [], []
        for pair, cepstra in zip(pairs, converted, strict=True):
            (i, j), target = pair.path.T, pair.target
            cues = ExcitationCues().of(pair.source, cepstra)[i]
            louder.append((cues, target.power_db[j] - pair.source.power_db[i]))
            rows, skipped = np.divmod(j, target.aperiodicity_step)
            known = (skipped == 0) & (target.aperiodicity[rows].mean(axis=1) < _NOISE_DB)
            bands.append((cues[known], target.aperiodicity[rows[known]]))
        return cls(louder_db=Ridge.fit(louder), bands_db=Ridge.fit(bands))

    def predict(self, source: Features, cepstra: Floats) -> tuple[Floats, Bools, Floats]:
        """Return (T,) power, which frames the target would voice, and (T, B) aperiodicity."""
        cues = self.cues.of(source, cepstra)
        louder = averaged(self.louder_db.predict(cues), (0, 3))
        louder = louder.clip(-self.max_correction_db, self.max_correction_db)
        power_db = source.power_db + louder * np.interp(source.power_db, self.pause_db, (0, 1))
        bands_db = self.bands_db.predict(cues).clip(-60, 2 * _NOISE_DB)
        return power_db, self._voiced(source, cues), bands_db

    def _voiced(self, source: Features, cues: Floats) -> Bools:
        if self.voicing is None:
            return source.f0 > 0
        likely = averaged(self.voicing.predict(cues), (0, 5)) > _VOICED_ABOVE
        near = averaged((source.f0 > 0).astype(np.float32), _VOICING_REACH) > 0
        return likely & near & (source.power_db > self.pause_db[0])
