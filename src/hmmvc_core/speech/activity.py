"""Telling speech from pauses, silence and steady noise."""

from collections.abc import Sequence

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.speech.features import FRAMES_PER_SECOND
from hmmvc_core.speech.fourier import power_of, to_spectra

_LOUD_DB = -20.0  # Against the typical power of speech.
_REACH_FRAMES = 80  # So much of a pause belongs to the speech beside it.
_WINDOWS_PER_SECOND = 20
_WINDOWS_AT_ONCE = 1000
_BAND_EDGES_HZ = 100, 1500, 4000  # Noise seldom drowns both bands.
_SPEECH_RANGE_DB = 7.0  # Steady noise varies by less, even over many minutes.
_DIGITAL_SILENCE, _NEGLIGIBLE = 1e-10, 1e-5  # Against the highest power.


def frame_power(wave: Floats, rate: int) -> Floats:
    """Return the (T,) variance of the 5 ms of a waveform that each frame starts."""
    starts = np.arange(len(wave) * FRAMES_PER_SECOND // rate + 1) * rate // FRAMES_PER_SECOND
    starts = np.minimum(starts, len(wave) - 1)
    squares = np.square(wave - wave.mean(dtype=float).astype(wave.dtype))
    return np.add.reduceat(squares, starts).astype(float) * FRAMES_PER_SECOND / rate


def typical_power(power: Floats) -> float:
    """The power that divides the frames' energy in half, which no length of pause changes."""
    ordered = np.sort(power)
    energy = np.cumsum(ordered, dtype=float)
    return float(ordered[np.searchsorted(energy, energy[-1] / 2)])


def loud_frames(power: Floats) -> Bools:
    """Which frames are near enough to the typical power to be speech."""
    return power >= typical_power(power) * 10 ** (_LOUD_DB / 10)


def speaking_power(power: Floats) -> float:
    """The mean power of the frames, leaving out the depths of long pauses."""
    return float(power[widened(loud_frames(power), _REACH_FRAMES)].mean(dtype=float))


def widened(mask: Bools, reach: int) -> Bools:
    """Which frames are at most `reach` from a marked one."""
    counts = np.cumsum(np.pad(mask, (reach + 1, reach)))
    return counts[2 * reach + 1 :] > counts[: len(mask)]


def has_speech(wave: Floats, rate: int) -> bool:
    """Whether the level varies in some band, as that of silence, hum and steady noise does not."""
    window = rate // _WINDOWS_PER_SECOND
    if len(wave) <= 4 * window:
        return False
    power = band_power(wave, rate, window, _BAND_EDGES_HZ)
    power = power[power.sum(axis=1) > _DIGITAL_SILENCE * power.max()]
    if not len(power):
        return False
    quiet = np.quantile(power, 0.1, axis=0) + _NEGLIGIBLE * power.max()
    return bool(np.any(np.sum(power > quiet * 10 ** (_SPEECH_RANGE_DB / 10), axis=0) >= 2))


def band_power(wave: Floats, rate: int, window: int, edges_hz: Sequence[float]) -> Floats:
    """Return the (windows, bands) power of consecutive windows, between consecutive edges."""
    windows = wave[: len(wave) // window * window].reshape(-1, window)
    edges = np.minimum(np.array(edges_hz) * window // rate, window // 2).astype(int)
    parts = np.array_split(windows, len(windows) // _WINDOWS_AT_ONCE + 1)
    bands = [np.add.reduceat(power_spectra(part), edges, axis=1)[:, :-1] for part in parts]
    return np.vstack(bands, dtype=float)


def power_spectra(windows: Floats) -> Floats:
    """Map (N, samples) stretches of a waveform to their (N, bins) power spectra."""
    centred = windows - windows.mean(axis=1, keepdims=True)
    centred *= np.hanning(windows.shape[1]).astype(centred.dtype)
    return power_of(to_spectra(centred))
