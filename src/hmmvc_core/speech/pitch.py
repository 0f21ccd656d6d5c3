"""F0 tracks, by the method that an analysis names."""

import math

import numpy as np
import soxr

from hmmvc_core.arrays import Floats
from hmmvc_core.speech import correlation
from hmmvc_core.speech.activity import widened
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Analysis

_SAMPLES_PER_PERIOD = 12.5  # StoneMask reads six harmonics; a higher rate only costs time.
_DIO_RATE = 4000  # Enough for the first guess.
_HARVEST_PIECE_S = 20  # Harvest's memory grows faster than its input.
_RANGE_QUANTILES, _RANGE_FACTORS = [0.1, 0.9], [0.6, 1.8]
_WIDEST_HZ = 40.0, 1200.0
_REACH_FRAMES = 20


def track_f0(wave: Floats, analysis: Analysis) -> Floats:
    """Return (T,) F0 in Hz, 0 where unvoiced, for a waveform of any voice.

    WORLD's trackers need a range, and take hum for a voice. So they search only near what the
    correlation found, in pitch and in time.
    """
    found = correlation.track(wave, analysis.rate)
    if analysis.f0_method == "correlation" or not found.any():
        return found
    around = np.quantile(found[found > 0], _RANGE_QUANTILES) * _RANGE_FACTORS
    floor, ceil = around.clip(*_WIDEST_HZ)
    # WORLD reads out of bounds on input shorter than its filters.
    missing = max(analysis.rate // FRAMES_PER_SECOND, analysis.rate // 2 - len(wave))
    tracker = _harvest if analysis.f0_method == "harvest" else _dio
    f0 = tracker(np.pad(wave.astype(float), (0, missing)), analysis.rate, (floor, ceil))
    return f0[: len(found)] * widened(found > 0, _REACH_FRAMES)


def _dio(wave: Floats, rate: int, limits: tuple[float, float]) -> Floats:
    from hmmvc_core.speech.libraries import pyworld

    low_rate = min(rate, 1000 * math.ceil(_SAMPLES_PER_PERIOD * limits[1] / 1000))
    low_band = soxr.resample(wave, rate, low_rate)
    guess, times = pyworld.dio(low_band, low_rate, *limits, speed=max(1, low_rate // _DIO_RATE))
    return pyworld.stonemask(low_band, guess, times, low_rate)


def _harvest(wave: Floats, rate: int, limits: tuple[float, float]) -> Floats:
    from hmmvc_core.speech.libraries import pyworld

    pieces = []
    for second in range(0, -(-len(wave) // rate), _HARVEST_PIECE_S):
        margin = min(second, 1)
        piece = wave[(second - margin) * rate : (second + _HARVEST_PIECE_S + 1) * rate]
        f0, _ = pyworld.harvest(piece, rate, *limits)
        pieces.append(f0[margin * FRAMES_PER_SECOND :][: _HARVEST_PIECE_S * FRAMES_PER_SECOND])
    return np.concatenate(pieces)
