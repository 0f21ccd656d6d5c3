"""Filters that change every frame, applied by overlap-add."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.speech.features import FRAMES_PER_SECOND
from hmmvc_core.speech.fourier import Spectra, from_spectra, to_spectra

LOG_POWER_PER_DB = float(np.log(10) / 10)
_FFT_SECONDS = 0.032  # At least: a frame's window, and the filter's ringing.
_LEAD_SECONDS = 0.003  # Room for filters that answer a little before their input.


@dataclass(frozen=True)
class Framing:
    """Windows that reach from one frame's neighbour to the other, and sum to one."""

    rate: int

    @property
    def size(self) -> int:
        """The length of the FFT."""
        return 2 ** int(np.ceil(np.log2(_FFT_SECONDS * self.rate)))

    @property
    def bins(self) -> int:
        return self.size // 2 + 1

    @property
    def frequencies_hz(self) -> Floats:
        return np.linspace(0, self.rate / 2, self.bins, dtype=np.float32)

    @property
    def hop(self) -> float:
        """Samples per frame, which need not be a whole number."""
        return self.rate / FRAMES_PER_SECOND

    def spectra(self, wave: Floats, frames: Ints) -> Spectra:
        """Return the (frames, bins) spectra of a waveform, which is silent beyond its ends."""
        starts, width = self._starts(frames), int(2 * self.hop) + 1
        # Where a hop is not whole, frames lie between samples, in one of a few ways.
        lateness, way = np.unique((1 - frames) * self.rate % FRAMES_PER_SECOND, return_inverse=True)
        offsets = lateness[:, None] / FRAMES_PER_SECOND + np.arange(width)
        windows = np.sin(np.pi / 2 * np.minimum(offsets / self.hop, 2)).astype(np.float32) ** 2
        padded = np.pad(wave.astype(np.float32), (width, 2 * width))
        samples = sliding_window_view(padded, width)[starts + width]
        windowed = np.zeros((len(frames), self.size), np.float32)
        windowed[:, self._lead :][:, :width] = samples * windows[way]
        return to_spectra(windowed)

    def overlap_added(self, spectra: Spectra, frames: Ints, n_samples: int) -> Floats:
        """Return the waveform that has these spectra at these frames, and nothing at the others."""
        wave = np.zeros(n_samples + 3 * self.size, np.float32)
        starts = self._starts(frames) - self._lead + self.size
        for start, piece in zip(starts.tolist(), from_spectra(spectra), strict=True):
            wave[start : start + len(piece)] += piece
        return wave[self.size :][:n_samples].astype(float)

    @property
    def _lead(self) -> int:
        return round(_LEAD_SECONDS * self.rate)

    def _starts(self, frames: Ints) -> Ints:
        return -((1 - frames) * self.rate // FRAMES_PER_SECOND)


def minimum_phase(log_power: Floats) -> Spectra:
    """The causal frequency responses with these (T, bins) log power gains."""
    cepstra = from_spectra(log_power)
    middle = cepstra.shape[1] // 2
    cepstra[:, [0, middle]] /= 2
    cepstra[:, middle + 1 :] = 0
    logarithm = to_spectra(cepstra)
    # NumPy's complex exponential is several times slower than its real functions.
    gain, phase = np.exp(logarithm.real.copy()), logarithm.imag.copy()
    logarithm.real, logarithm.imag = gain * np.cos(phase), gain * np.sin(phase)
    return logarithm


def log_mean_power(log_spectra: Floats) -> Floats:
    """Map (T, bins) log power spectra to the (T, 1) logarithm of their mean power."""
    peak = log_spectra.max(axis=1, keepdims=True)
    return peak + np.log(np.exp(log_spectra - peak).mean(axis=1, keepdims=True))
