"""The target's power and aperiodicity, predicted from the converted spectrum.

The source's aperiodicity is not among the cues: it would cost more than all the other analysis.
Voicing is the source's own, since a predicted one puts a buzz into bursts and breaths.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.context import averaged, in_context
from hmmvc_core.speech.features import Features

_WINDOWS = (0, 1), (-3, 3), (3, 3), (0, 21)
_SOURCE_CEPSTRA = 6
_PAUSE_DB = -40.0, -25.0  # Training sees no pauses, so its corrections fade out over this range.
_MAX_CORRECTION_DB = 10.0
_VOICED_ABOVE = 0.4  # Under a half, since a hoarse vowel is worse than a voiced consonant.
_VOICING_REACH = 0, 21  # Voicing spreads only this far from the source's, so noise never hums.
_NOISE_DB = -0.5  # Above it, WORLD takes a frame as unvoiced.


@dataclass(frozen=True, eq=False, kw_only=True)
class Excitation:
    """Regressions on the same cues."""

    louder_db: Ridge
    bands_db: Ridge
    voicing: Ridge | None = None  # Only models of format 1 predict it.

    @classmethod
    def fit(cls, pairs: Sequence[Pair], converted: Sequence[Floats]) -> Self:
        """Learn from pairs, and the cepstra that the mapping gives for their sources."""
        louder, bands = [], []
        for pair, cepstra in zip(pairs, converted, strict=True):
            (i, j), target = pair.path.T, pair.target
            cues = _cues(pair.source, cepstra)[i]
            louder.append((cues, target.power_db[j] - pair.source.power_db[i]))
            rows, skipped = np.divmod(j, target.aperiodicity_step)
            known = (skipped == 0) & (target.aperiodicity[rows].mean(axis=1) < _NOISE_DB)
            bands.append((cues[known], target.aperiodicity[rows[known]]))
        return cls(louder_db=Ridge.fit(louder), bands_db=Ridge.fit(bands))

    def predict(self, source: Features, cepstra: Floats) -> tuple[Floats, Bools, Floats]:
        """Return (T,) power, which frames the target would voice, and (T, B) aperiodicity."""
        cues = _cues(source, cepstra)
        louder = averaged(self.louder_db.predict(cues), (0, 3))
        louder = louder.clip(-_MAX_CORRECTION_DB, _MAX_CORRECTION_DB)
        power_db = source.power_db + louder * np.interp(source.power_db, _PAUSE_DB, (0, 1))
        bands_db = self.bands_db.predict(cues).clip(-60, 2 * _NOISE_DB)
        return power_db, self._voiced(source, cues), bands_db

    def _voiced(self, source: Features, cues: Floats) -> Bools:
        if self.voicing is None:
            return source.f0 > 0
        likely = averaged(self.voicing.predict(cues), (0, 5)) > _VOICED_ABOVE
        near = averaged((source.f0 > 0).astype(np.float32), _VOICING_REACH) > 0
        return likely & near & (source.power_db > _PAUSE_DB[0])


def _cues(source: Features, cepstra: Floats) -> Floats:
    sound = np.column_stack([np.maximum(source.power_db, _PAUSE_DB[0]), source.f0 > 0])
    return np.hstack([in_context(sound, _WINDOWS), cepstra, source.cepstra[:, :_SOURCE_CEPSTRA]])
