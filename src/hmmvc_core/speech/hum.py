"""Taking rumble and the hum of the mains out of a recording. One without them is left as it is."""

from functools import cache
from itertools import pairwise

import numpy as np
import soxr
from numpy.typing import NDArray

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.speech.activity import frame_power, speaking_power

Phasors = NDArray[np.complexfloating]

_RUMBLE_RATE = 88  # All that this rate can hold is below any voice.
_RUMBLE_DB = -15.0  # Against the speech, like the other levels. Fainter rumble is left in.
_OFFSET_DB = -40.0
_HUM_DB = -42.0, -3.0  # Anything louder is a note that someone holds.
_MAINS_HZ = 50, 60
_DRIFTS_HZ = np.arange(-50, 51) / 250
_HARMONICS = np.arange(1, 21)
_BLOCKS_PER_SECOND = 10  # A block holds whole periods of either mains.
_SEGMENT_S = 8  # For so long, the mains keeps its frequency.
_FEWEST_PAUSES = 3  # In blocks.
_LEAST_EXPLAINED = 0.7  # Of what the pauses hold at the harmonics.


def without_hum(wave: Floats, rate: int) -> Floats:
    """Return a waveform without any offset, rumble and hum that matter beside its speech."""
    count = len(wave) // (_SEGMENT_S * rate) + 1
    speech = speaking_power(np.hstack([frame_power(s, rate) for s in np.array_split(wave, count)]))
    offset = float(wave.mean(dtype=float))
    has_offset = len(wave) > rate / _RUMBLE_RATE and offset**2 > speech * 10 ** (_OFFSET_DB / 10)
    cleaned = wave - offset if has_offset else wave
    if (rumble := _rumble_power(wave, rate)) > speech * 10 ** (_RUMBLE_DB / 10):
        low = np.pad(soxr.resample(wave - offset, rate, _RUMBLE_RATE), (0, 1))
        cleaned = cleaned - soxr.resample(low, _RUMBLE_RATE, rate)[: len(wave)]
        speech = max(speech - rumble, 0)
    least, most = speech * 10 ** (np.array(_HUM_DB) / 10)
    for start, end in pairwise(np.linspace(0, len(wave), count + 1).astype(int)):
        for mains_hz in _MAINS_HZ:
            if (hum := _hum(cleaned[start:end], rate, mains_hz, least, most)) is not None:
                cleaned = cleaned.copy() if cleaned is wave else cleaned
                cleaned[start:end] -= hum
    return cleaned


def _rumble_power(wave: Floats, rate: int) -> float:
    """Roughly the power below 25 Hz."""
    size = rate // 400
    means = wave[: len(wave) // size * size].reshape(-1, size).mean(axis=1)
    window = np.hanning(17) / 8
    return float(np.convolve(means, window, "valid").var()) if len(means) > len(window) else 0.0


def _hum(wave: Floats, rate: int, mains_hz: int, least: float, most: float) -> Floats | None:
    """Return the hum of this mains in a waveform, if its power is within these limits."""
    size = rate // _BLOCKS_PER_SECOND
    blocks = wave[: len(wave) // size * size].reshape(-1, size).astype(np.float32, copy=False)
    found = (blocks @ _basis(mains_hz, size, rate)).view(np.complex64)
    power = np.sum(np.abs(found) ** 2, axis=1) / 2
    live = power > least / 2  # The rest is padding, or shows that there is no hum.
    inside = np.maximum.accumulate(live) & np.maximum.accumulate(live[::-1])[::-1]
    if live.sum() < 2 * _FEWEST_PAUSES or power[inside & ~live].any():
        return None
    floor = np.sort(power[live])[_FEWEST_PAUSES - 1]
    pauses = np.abs(power[live] / floor - 1) < 0.3
    if floor < least or pauses.sum() < _FEWEST_PAUSES or blocks[live][pauses].var() > most:
        return None
    starts = np.flatnonzero(live) * size / rate
    found = found[live] * _turn(np.outer(starts, mains_hz * _HARMONICS))
    drift_hz, amplitudes, left = _steady_part(found, starts + size / rate / 2, pauses)
    if left > 1 - _LEAST_EXPLAINED:
        return None
    fundamental = _turn(-(mains_hz + drift_hz) * np.arange(len(wave)) / rate)
    hum = np.polynomial.polynomial.polyval(fundamental, np.append(0, amplitudes)).real
    return hum * live.take(np.arange(len(wave)) // size, mode="clip")


def _steady_part(found: Phasors, times: Floats, pauses: Bools) -> tuple[float, Phasors, float]:
    """Fit tones to (blocks, harmonics) amplitudes, trusting those that speech leaves alone.

    Returns:
        How far the mains is from its nominal frequency, the amplitudes at time 0, and the share
        of the pauses' power that these leave unexplained.
    """
    quiet = np.mean(np.abs(found[pauses]) ** 2, axis=0) + 1e-30
    weights = 1 / (np.abs(found) ** 2 + quiet)
    step = _turn(np.outer(_DRIFTS_HZ, times))
    turns = np.cumprod(np.broadcast_to(step, (len(_HARMONICS), *step.shape)), axis=0)
    sums = turns @ (weights * found).T[..., None]  # (harmonics, drifts, 1)
    best = np.argmax(quiet / weights.sum(axis=0) @ np.abs(sums[..., 0]) ** 2)
    aligned = turns[:, best].T * found
    misses = np.abs(aligned - aligned[pauses].mean(axis=0)) ** 2
    amplitudes = np.average(aligned, axis=0, weights=1 / (misses + quiet / 100))
    left = np.mean(np.abs(aligned[pauses] - amplitudes) ** 2, axis=0).sum() / quiet.sum()
    return float(_DRIFTS_HZ[best]), amplitudes, float(left)


@cache
def _basis(mains_hz: int, size: int, rate: int) -> Floats:
    """Maps a block to the amplitudes of its harmonics, real and imaginary parts in turn."""
    cycles = np.outer(np.arange(size) / rate, mains_hz * _HARMONICS)
    return (_turn(cycles) * np.float32(2 / size)).view(np.float32)


def _turn(cycles: Floats) -> Phasors:
    return np.exp(-2j * np.pi * cycles).astype(np.complex64)
