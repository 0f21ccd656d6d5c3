"""Fourier transforms of single-precision rows. Each keeps the energy, so each pair is inverse.

NumPy's are as fast as SciPy's, which take a tenth of a second to import, but only when called so:
under its default scaling, or given real numbers for complex ones, it is several times slower.
"""

import numpy as np
from numpy.typing import NDArray

from hmmvc_core.arrays import Floats

Spectra = NDArray[np.complexfloating]


def to_spectra(rows: Floats) -> Spectra:
    """Map (N, size) samples to (N, size / 2 + 1) spectra."""
    return np.fft.rfft(rows.astype(np.float32, copy=False), norm="ortho")


def from_spectra(spectra: Spectra | Floats) -> Floats:
    """Map (N, size / 2 + 1) spectra to (N, size) samples."""
    return np.fft.irfft(spectra.astype(np.complex64, copy=False), norm="ortho")


def cosine_transform(rows: Floats) -> Floats:
    """Map (N, bins) log spectra to their (N, bins) cepstra, or back."""
    return np.ascontiguousarray(from_spectra(rows)[:, : rows.shape[1]])


def power_of(spectra: Spectra) -> Floats:
    power = np.abs(spectra)
    return np.square(power, out=power)
