"""Coarse spectra, which tell phones apart at a small part of the cost of WORLD's analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, rfft

from hmmvc_core.arrays import Floats

RATE = 16_000
FRAMES_PER_SECOND = 50
REGIONS_HZ = (100, 450), (500, 1100), (1300, 2900), (3000, 7200)  # Voicing, F1, F2, frication.

_HOP, _WINDOW = RATE // FRAMES_PER_SECOND, 512
_BANDS, _CEPSTRA = 24, 13
_RANGE_DB = 50.0  # Below a band's loud frames, digital silence and a quiet room count alike.
_FRAMES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False, kw_only=True)
class Frames:
    """T frames of a recording, in which its level and its microphone hardly show."""

    levels: Floats  # (T, 4) in each of `REGIONS_HZ`, from 0 for the background to 1 for loud.
    cepstra: Floats  # (T, 2 D) mel-frequency cepstra and their slopes.

    @classmethod
    def of(cls, wave: Floats) -> Self:
        """Analyse a waveform at `RATE`."""
        edges_hz = np.geomspace(700 + 80, 700 + 7200, _BANDS + 2) - 700  # Even on the mel scale.
        power = _band_power(wave, edges_hz)
        centres = edges_hz[1:-1]
        regions = [power[:, (low <= centres) & (centres <= high)] for low, high in REGIONS_HZ]
        levels = _above_background(np.column_stack([each.sum(axis=1) for each in regions]))
        levels /= np.maximum(np.quantile(levels, 0.97, axis=0), 1)
        cepstra = dct(_above_background(power), norm="ortho")[:, :_CEPSTRA]
        slopes = np.gradient(cepstra, axis=0)
        return cls(levels=levels, cepstra=np.hstack([cepstra, slopes]))

    @property
    def seconds(self) -> float:
        return len(self) / FRAMES_PER_SECOND

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, span: slice) -> Self:
        return type(self)(levels=self.levels[span], cepstra=self.cepstra[span])


def _band_power(wave: Floats, edges_hz: Floats) -> Floats:
    """(T, bands) in triangular bands. Frame t is centred on the middle of the t-th hop."""
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    bands = [np.interp(hertz, edges_hz[b : b + 3], [0, 1, 0]) for b in range(_BANDS)]
    filters, window = np.array(bands, np.float32).T, np.hanning(_WINDOW).astype(np.float32)
    margin, parts = (_WINDOW - _HOP) // 2, []
    for start in range(0, len(wave), _FRAMES_AT_ONCE * _HOP):
        part = wave[max(start - margin, 0) : start + _FRAMES_AT_ONCE * _HOP + margin]
        padded = np.pad(part.astype(np.float32), (max(margin - start, 0), _WINDOW))
        count = min(_FRAMES_AT_ONCE, -(-(len(wave) - start) // _HOP))
        spectra = rfft(sliding_window_view(padded, _WINDOW)[::_HOP][:count] * window)
        parts.append((spectra.real**2 + spectra.imag**2) @ filters)
    return np.concatenate(parts)


def _above_background(power: Floats) -> Floats:
    """Each band in dB above its own background."""
    quiet, loud = np.quantile(power, [0.05, 0.97], axis=0)
    background = np.maximum(2 * quiet, loud * 10 ** (-_RANGE_DB / 10)) + 1e-12
    return (10 * np.log10(1 + power / background)).astype(np.float32)
