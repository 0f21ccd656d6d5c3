"""Telling speech from silence and steady noise."""

import numpy as np

from hmmvc_core.arrays import Floats

_WINDOWS_PER_SECOND = 20
_SPEECH_RANGE_DB = 4.0


def has_speech(wave: Floats, rate: int) -> bool:
    """Whether the level varies, as that of silence, hum and steady noise does not."""
    window = rate // _WINDOWS_PER_SECOND
    if len(wave) <= 4 * window:
        return False
    slopes = np.diff(wave)  # Rumble would make steady noise seem to vary.
    power = slopes[: len(slopes) // window * window].reshape(-1, window).var(axis=1, dtype=float)
    return bool(power.max() > np.quantile(power, 0.1) * 10 ** (_SPEECH_RANGE_DB / 10))
