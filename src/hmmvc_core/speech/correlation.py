"""A pitch tracker for any voice, by normalised cross-correlation and dynamic programming.

It follows RAPT (Talkin, 1995), with two additions. A frame's correlation is discounted by the
recording's background, so that hum in a pause is never a voice. And the search runs twice: the
first pass finds the recording's own range, and the second prefers it.
"""

import numpy as np
import soxr

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.compiled import kernel
from hmmvc_core.speech.activity import frame_power, typical_power
from hmmvc_core.speech.features import FRAMES_PER_SECOND

_LIMITS_HZ = 47.0, 1100.0
_RATE = 8000
_HOP = _RATE // FRAMES_PER_SECOND
_SHORTEST_LAG, _LONGEST_LAG = int(_RATE / _LIMITS_HZ[1]), int(_RATE / _LIMITS_HZ[0])
_SHORTEST_WINDOW = 128  # In samples. Longer lags are compared over two periods.
_LAGS = np.arange(_LONGEST_LAG + 2)
_SHIFTS = 8 * (len(_LAGS) // 16 + 1)  # Each side moves by half a lag. Rounded up to whole vectors.
_REACH = _LONGEST_LAG // _HOP  # In hops, to each side.
_HALF_WINDOWS = np.maximum(_SHORTEST_WINDOW / 2, _LAGS) / _HOP
# (hops, lags) how much of each hop around a frame lies in its window.
_WINDOWS = (_HALF_WINDOWS + 0.5 - abs(np.c_[-_REACH : _REACH + 1])).clip(0, 1).astype(np.float32)
_NO_ENERGY = np.float32(1e-30)
_MARGIN = 2 * _LONGEST_LAG
_CANDIDATES = 8
_LOW_PASS = np.hanning(11)  # The lowest harmonics are the most regular.

_BACKGROUND_QUANTILE = 0.05
_BACKGROUND_DB = -65.0, -20.0  # Its limits, against the typical power of speech.
_BACKGROUND_WEIGHT = 2.5
_HISS_WEIGHT = 0.02  # Of the whole band's power: a faint ring under a fricative is no voice.
_LOUD_DB = -15.0

# Costs, on the scale of a correlation.
_VOICED_ABOVE = 0.35
_PER_SWITCH = 0.7  # Between voiced and unvoiced.
_PER_OCTAVE_JUMPED = 2.0
_JITTER = 0.03  # In octaves. It is free, or the steadier multiples of a period would win.
_PER_MULTIPLE, _CLEAR = 0.15, 0.8  # For a multiple of a period that correlates so clearly.
_RANGE_OCTAVES = np.array([-0.5, 0.4])  # Beyond the quartiles.
_PER_OCTAVE_OUTSIDE = 10.0  # Times the squared doubt, so that a clear note may leave the range.
_FARTHEST_OCTAVES = 0.5  # Anything further outside costs no more.


def track(wave: Floats, rate: int) -> Floats:
    """Return (T,) F0 in Hz, 0 where unvoiced."""
    n_frames = len(wave) * FRAMES_PER_SECOND // rate + 1
    band = _low_band(wave, rate, n_frames)
    power = frame_power(band[_MARGIN - _HOP // 2 :], _RATE)[:n_frames]
    level = typical_power(power)
    if level == 0:
        return np.zeros(n_frames)
    hiss = _smooth(frame_power(wave, rate))
    discount = _BACKGROUND_WEIGHT * _background(power, level) + _HISS_WEIGHT * hiss
    audible = (_smooth(power) / (_smooth(power) + discount)).astype(np.float32)
    octaves, heights = _candidates(band, audible > _VOICED_ABOVE / 2)
    strength = np.minimum(heights * audible[:, None], heights)
    rough = _best_path(octaves, strength)
    sure = rough[(rough > 0) & (power > level * 10 ** (_LOUD_DB / 10))]
    if not len(sure):
        return rough
    low, high = np.quantile(np.log2(sure), [0.25, 0.75]) + _RANGE_OCTAVES
    outside = np.abs(octaves - octaves.clip(low, high)).clip(max=_FARTHEST_OCTAVES)
    doubt = np.maximum(1 - heights, 0)
    strength -= _PER_OCTAVE_OUTSIDE * outside * doubt**2
    return _best_path(octaves, strength)


def _low_band(wave: Floats, rate: int, n_frames: int) -> Floats:
    """The waveform without rumble and high harmonics, with a margin on each side."""
    low = soxr.resample((wave - wave.mean()).astype(np.float32), rate, _RATE, "LQ")
    low = np.pad(low, (_MARGIN, _MARGIN + n_frames * _HOP - len(low)))
    low = np.convolve(low, (_LOW_PASS / _LOW_PASS.sum()).astype(np.float32), "same")
    return _without_rumble(_without_rumble(low))


def _background(power: Floats, level: float) -> float:
    """The power in the pauses. Digital silence says nothing about it."""
    smooth = _smooth(power)
    least, most = level * 10 ** (np.array(_BACKGROUND_DB) / 10)
    return float(np.clip(np.quantile(smooth[smooth >= least], _BACKGROUND_QUANTILE), least, most))


def _smooth(power: Floats) -> Floats:
    return np.convolve(power, np.ones(5) / 5)[2:-2]


@kernel()
def _without_rumble(wave: Floats) -> Floats:
    """Take away the running mean over the longest period."""
    reach, total, result = _LONGEST_LAG // 2, 0.0, np.zeros_like(wave)
    for n in range(len(wave)):
        total += wave[n]
        if n >= 2 * reach:
            result[n - reach] = wave[n - reach] - total / (2 * reach + 1)
            total -= wave[n - 2 * reach]
    return result


@kernel(fastmath=True, error_model="numpy")
def _candidates(band: Floats, wanted: Bools) -> tuple[Floats, Floats]:
    """Return the (T, K) log2 Hz and heights of the best peaks in the wanted frames' correlation.

    Neighbouring windows overlap, so each hop's sums are taken once, and a window adds up its hops.
    """
    octaves = np.zeros((len(wanted), _CANDIDATES), np.float32)
    heights = np.full((len(wanted), _CANDIDATES), -9, np.float32)
    hops = np.zeros((len(_WINDOWS), 3, len(_LAGS)), np.float32)  # A ring of the latest ones.
    sums, correlation = np.zeros_like(hops[0]), np.zeros_like(hops[0, 0])
    mirror, energies, summed = band[::-1].copy(), _hop_energies(band), 0
    for t in range(len(wanted)):
        if not wanted[t]:
            continue
        for hop in range(max(summed, t), t + len(hops)):
            start = _MARGIN + (hop - _REACH) * _HOP - _HOP // 2
            _sum_hop(band, mirror, energies, start, hops[hop % len(hops)])
        summed = t + len(hops)
        sums[:] = 0
        for k in range(len(hops)):
            ring = (t + k) % len(hops)
            for row in range(3):
                for lag in range(len(_LAGS)):
                    sums[row, lag] += _WINDOWS[k, lag] * hops[ring, row, lag]
        for lag in range(len(_LAGS)):
            correlation[lag] = sums[0, lag] / np.sqrt(sums[1, lag] * sums[2, lag] + _NO_ENERGY)
        _keep_peaks(correlation, octaves[t], heights[t])
    return octaves, heights


@kernel(fastmath=True)
def _hop_energies(band: Floats) -> Floats:
    """The energy of the hop that starts at each sample."""
    energies = np.zeros(len(band) - _HOP + 1, np.float32)
    for n in range(_HOP):
        moved = band[n:]
        for start in range(len(energies)):
            energies[start] += moved[start] * moved[start]
    return energies


@kernel(fastmath=True)
def _sum_hop(band: Floats, mirror: Floats, energies: Floats, start: int, sums: Floats) -> None:
    """Fill in (3, lags) the product of a hop moved apart by each lag, and both sides' energy.

    `mirror` is the band backwards, so that the inner loop runs forward and is vectorised.
    """
    even, odd = np.zeros(_SHIFTS, np.float32), np.zeros(_SHIFTS, np.float32)
    for n in range(start, start + _HOP):
        earlier, later = mirror[len(band) - 1 - n :], band[n:]
        for shift in range(_SHIFTS):
            even[shift] += earlier[shift] * later[shift]
            odd[shift] += earlier[shift] * later[shift + 1]
    for lag in range(len(_LAGS)):
        shift = lag // 2
        sums[0, lag] = odd[shift] if lag % 2 else even[shift]
        sums[1, lag], sums[2, lag] = energies[start - shift], energies[start - shift + lag]


@kernel(fastmath=True)
def _keep_peaks(correlation: Floats, octaves: Floats, heights: Floats) -> None:
    """Fill in the highest peaks, placed between lags by a parabola."""
    weakest, highest = 0, 0.0
    for lag in range(_SHORTEST_LAG, _LONGEST_LAG + 1):
        before, here, after = correlation[lag - 1], correlation[lag], correlation[lag + 1]
        if here > 0.2 and before < here >= after:
            offset = (after - before) / (2 * (2 * here - before - after))
            height = here + offset * (after - before) / 4
            # After a clear period, a peak that is no higher is only a multiple of it.
            is_multiple = highest > max(_CLEAR, height - 0.005)
            highest = max(highest, height)
            height -= _PER_MULTIPLE * is_multiple
            if height > heights[weakest]:
                octaves[weakest], heights[weakest] = np.log2(_RATE / (lag + offset)), height
                weakest = int(heights.argmin())


@kernel()
def _best_path(octaves: Floats, scores: Floats) -> Floats:
    """Return (T,) F0 along the path of the highest score. The last state is the unvoiced one."""
    n_frames, unvoiced = scores.shape
    came_from = np.zeros((n_frames, unvoiced + 1), np.int8)
    total, new = np.zeros(unvoiced + 1), np.zeros(unvoiced + 1)
    for t in range(n_frames):
        for j in range(unvoiced + 1):
            best = -np.inf
            for i in range(unvoiced + 1):
                if i == unvoiced or j == unvoiced:
                    cost = _PER_SWITCH * (i != j)
                else:
                    cost = _PER_OCTAVE_JUMPED * max(
                        abs(octaves[t, j] - octaves[t - 1, i]) - _JITTER, 0
                    )
                if total[i] - cost > best:
                    best, came_from[t, j] = total[i] - cost, i
            new[j] = best + (_VOICED_ABOVE if j == unvoiced else scores[t, j])
        total, new = new, total
    f0, state = np.zeros(n_frames), total.argmax()
    for t in range(n_frames - 1, -1, -1):
        if state != unvoiced:
            f0[t] = 2 ** octaves[t, state]
        state = came_from[t, state]
    return f0
