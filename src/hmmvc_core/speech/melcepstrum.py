"""Mel-cepstra. Both directions are linear in the log spectrum, so each is one matrix product."""

from functools import cache

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Analysis


def to_mcep(log_spectrum: Floats, analysis: Analysis) -> Floats:
    """Map (T, bins) log power spectra to (T, 1 + order) mel-cepstra, as SPTK's `sp2mc` does."""
    matrix = _analysis_matrix(log_spectrum.shape[1], analysis.order, analysis.alpha)
    return log_spectrum @ matrix.astype(log_spectrum.dtype)


def to_log_spectrum(mcep: Floats, analysis: Analysis, bins: int) -> Floats:
    """Map (T, 1 + order) mel-cepstra to (T, bins) log power spectra, as SPTK's `mc2sp` does."""
    return mcep @ _synthesis_matrix(bins, analysis.order, analysis.alpha).astype(mcep.dtype)


def hold_above(log_spectrum: Floats, bandwidth_hz: float, rate: int) -> Floats:
    """Continue (T, bins) spectra level above a frequency, in place, where nothing is known."""
    last = int(bandwidth_hz / (rate / 2) * (log_spectrum.shape[1] - 1))
    log_spectrum[:, last + 1 :] = log_spectrum[:, last : last + 1]
    return log_spectrum


def warped(frequencies: Floats, alpha: float) -> Floats:
    """Where a first-order all-pass filter moves frequencies from 0 to pi."""
    sines, cosines = np.sin(frequencies), np.cos(frequencies)
    return frequencies + 2 * np.arctan(alpha * sines / (1 - alpha * cosines))


@cache
def _analysis_matrix(bins: int, order: int, alpha: float) -> Floats:
    """Least squares on the warped axis, where a bin counts by its width there."""
    widths = 1 / (1 - 2 * alpha * np.cos(np.linspace(0, np.pi, bins)) + alpha**2)
    widths[[0, -1]] /= 2
    basis = _synthesis_matrix(bins, order, alpha)
    return np.linalg.solve(basis * widths @ basis.T, basis * widths).T


@cache
def _synthesis_matrix(bins: int, order: int, alpha: float) -> Floats:
    """A log amplitude spectrum is a sum of cosines on the warped axis."""
    frequencies = warped(np.linspace(0, np.pi, bins), alpha)
    return 2 * np.cos(np.outer(np.arange(order + 1), frequencies))
