"""F0 tracks, and the range in which to look for a speaker's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Analysis
from hmmvc_core.speech.libraries import pyworld

ANY_VOICE = Analysis(f0_floor_hz=40.0, f0_ceil_hz=1100.0)
_SAMPLES_PER_PERIOD = 12.5  # StoneMask reads six harmonics; a higher rate only costs time.
_DIO_RATE = 4000  # Enough for the first guess.
_HARVEST_PIECE_S = 20  # Harvest's memory grows faster than its input.
_EXCERPTS, _EXCERPT_S = 20, 3
_RANGE_STEPS_PER_OCTAVE = 3  # Coarse, so that one more recording seldom moves the range.


@dataclass(frozen=True)
class PitchRange:
    """The part of an `Analysis` that is found from a speaker's recordings."""

    f0_floor_hz: float = Analysis.f0_floor_hz
    f0_ceil_hz: float = Analysis.f0_ceil_hz


def frame_times(n_samples: int, rate: int) -> Floats:
    """The centres, in seconds, of the frames that cover a waveform."""
    return np.arange(n_samples * FRAMES_PER_SECOND // rate + 1) / FRAMES_PER_SECOND


def track_f0(wave: Floats, analysis: Analysis) -> Floats:
    """Return (T,) F0 in Hz, 0 where unvoiced, for a contiguous float64 waveform."""
    rate, limits = analysis.rate, (analysis.f0_floor_hz, analysis.f0_ceil_hz)
    times = frame_times(len(wave), rate)
    # WORLD reads out of bounds on input shorter than its filters.
    padded = np.pad(wave, (0, max(rate // FRAMES_PER_SECOND, rate // 2 - len(wave))))
    if analysis.f0_method == "harvest":
        return _harvest(padded, rate, limits)[: len(times)]
    low_rate = min(rate, 1000 * math.ceil(_SAMPLES_PER_PERIOD * analysis.f0_ceil_hz / 1000))
    low_band = soxr.resample(padded, rate, low_rate)
    guess, _ = pyworld.dio(low_band, low_rate, *limits, speed=max(1, low_rate // _DIO_RATE))
    return pyworld.stonemask(low_band, guess[: len(times)], times, low_rate)


def rough_track(wave: Floats) -> Floats:
    """Return any voice's F0 in a waveform at `ANY_VOICE.rate`, or in excerpts of a long one."""
    if len(wave) > _EXCERPTS * _EXCERPT_S * ANY_VOICE.rate:
        parts = np.array_split(wave, _EXCERPTS)
        wave = np.concatenate([part[: _EXCERPT_S * ANY_VOICE.rate] for part in parts])
    return track_f0(wave, ANY_VOICE)


def f0_range(tracks: Sequence[Floats]) -> PitchRange:
    """Return a range around what `rough_track` found.

    The range is built on the quartiles, which octave errors and hum barely move.
    """
    f0 = np.concatenate(tracks)
    if not f0.any():
        return PitchRange()
    low, high = np.log2(np.quantile(f0[f0 > 0], [0.25, 0.75]) * [0.7, 1.9])
    steps = _RANGE_STEPS_PER_OCTAVE
    rounded = 2 ** (np.array([np.floor(low * steps), np.ceil(high * steps)]) / steps)
    floor, ceil = np.clip(rounded.round(), ANY_VOICE.f0_floor_hz, ANY_VOICE.f0_ceil_hz)
    return PitchRange(float(floor), float(ceil))


def _harvest(wave: Floats, rate: int, limits: tuple[float, float]) -> Floats:
    pieces = []
    for second in range(0, -(-len(wave) // rate), _HARVEST_PIECE_S):
        margin = min(second, 1)
        piece = wave[(second - margin) * rate : (second + _HARVEST_PIECE_S + 1) * rate]
        f0, _ = pyworld.harvest(piece, rate, *limits)
        pieces.append(f0[margin * FRAMES_PER_SECOND :][: _HARVEST_PIECE_S * FRAMES_PER_SECOND])
    return np.concatenate(pieces)
