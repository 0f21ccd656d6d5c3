"""The spectral envelope, by CheapTrick (Morise, 2015).

This gives what WORLD's own routine gives, several times faster, by working on many frames at once
in single precision.
"""

from functools import cache

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel
from hmmvc_core.speech.features import DETAIL_STEP, FRAMES_PER_SECOND, PASSBAND, Analysis
from hmmvc_core.speech.fourier import Spectra, cosine_transform, to_spectra
from hmmvc_core.speech.melcepstrum import hold_above, to_log_spectrum, to_mcep

_UNVOICED_F0_HZ = 500.0
_COARSEST_F0_HZ = 192.0  # Every FFT holds three of its periods; a shorter one would be too coarse.
_RECOVERY = -0.15  # The paper's q1.
_SPECTRUM_FLOOR = 1e-12  # Under 16-bit noise; keeps digital silence from being an outlier.
_DETAIL_SECONDS = 0.005  # The highest quefrency of the fine detail.
_HOLES_FROM_HZ, _HOLE_SURROUNDINGS_HZ, _HOLE_DB = 3000, 1500, 25.0
_BLOCK_VALUES = 2**17  # A block of frames stays in the processor's cache.


def envelope(wave: Floats, f0: Floats, analysis: Analysis) -> tuple[Floats, Floats]:
    """Return the (T, 1 + D) mel-cepstra and (T,) power of a waveform with (T,) F0 in Hz."""
    rate = analysis.rate
    centres, periods, sizes = _windows(f0, rate)
    mcep, power = np.empty((len(f0), analysis.order + 1), np.float32), np.empty(len(f0))
    for size in np.unique(sizes):
        frames = np.flatnonzero(sizes == size)
        for block in np.array_split(frames, -(-len(frames) * size // _BLOCK_VALUES)):
            log_spectrum = _log_spectra(wave, centres[block], periods[block], size)
            spectrum = np.exp(log_spectrum)
            edges = (spectrum[:, 0] + spectrum[:, -1]) / 2  # They stand for half a bin each.
            power[block] = (spectrum.sum(axis=1) - edges) / (size // 2)
            if analysis.fills_holes:
                _fill_holes(log_spectrum, spectrum, analysis)
            mcep[block] = to_mcep(hold_above(log_spectrum, analysis.bandwidth_hz, rate), analysis)
    return mcep, power


def fine_detail(wave: Floats, f0: Floats, analysis: Analysis) -> Floats:
    """Return what the mel-cepstra leave out of the envelope, as `Features.detail`."""
    centres, periods, sizes = _windows(f0, analysis.rate)
    some = slice(None, None, DETAIL_STEP)
    size = int(sizes[some].max())
    log_spectrum = _log_spectra(wave, centres[some], periods[some], size)
    hold_above(log_spectrum, analysis.bandwidth_hz, analysis.rate)
    smooth = to_log_spectrum(to_mcep(log_spectrum, analysis), analysis, log_spectrum.shape[1])
    cepstra = cosine_transform(log_spectrum - smooth)[:, : int(_DETAIL_SECONDS * analysis.rate)]
    return cepstra / size**0.5


def _windows(f0: Floats, rate: int) -> tuple[Ints, Floats, Ints]:
    """Each frame's centre and period in samples, and the shortest FFT that holds its window."""
    periods = rate / np.where(f0 > 0, f0, _UNVOICED_F0_HZ).astype(float)
    centres = (np.arange(len(f0)) * rate / FRAMES_PER_SECOND + 0.501).astype(int)
    sizes = 2 ** np.ceil(np.log2(3 * np.maximum(periods, rate / _COARSEST_F0_HZ) + 4)).astype(int)
    return centres, periods, sizes


def _fill_holes(log_spectrum: Floats, spectrum: Floats, analysis: Analysis) -> None:
    """Raise, in place, the high bands that MP3 and its like drop beside louder ones."""
    bin_hz = analysis.rate / 2 / (spectrum.shape[1] - 1)
    top_hz = min(analysis.bandwidth_hz, PASSBAND * analysis.rate / 2)
    if top_hz > _HOLES_FROM_HZ:
        bins = slice(int(_HOLES_FROM_HZ / bin_hz), int(top_hz / bin_hz) + 1)
        bands = _broad_bands(bins.stop - bins.start, _HOLE_SURROUNDINGS_HZ / bin_hz)
        floor = spectrum[:, bins] @ (bands / bands.sum(axis=0)) @ bands.T * 10 ** (-_HOLE_DB / 10)
        np.maximum(log_spectrum[:, bins], np.log(floor), out=log_spectrum[:, bins])


@cache
def _broad_bands(n_bins: int, spacing: float) -> Floats:
    """Return (bins, bands) triangles that sum to one in every bin."""
    places = np.linspace(0, max(1, round(n_bins / spacing)), n_bins)
    distances = np.abs(places[:, None] - np.arange(places[-1] + 1))
    return np.maximum(1 - distances, 0).astype(np.float32)


def _log_spectra(wave: Floats, centres: Ints, periods: Floats, size: int) -> Floats:
    """Return (T, size / 2 + 1) log power spectra without the ripple of the harmonics."""
    spectra = to_spectra(_windowed(wave, centres, periods, size))
    cepstra = cosine_transform(np.log(_smoothed(spectra, size / periods)))
    _lifter(cepstra, periods)
    return cosine_transform(cepstra)


@kernel(fastmath=True, error_model="numpy")
def _lifter(cepstra: Floats, periods: Floats) -> None:
    """Smooth each spectrum over its F0 and recover its peaks, in place, through its cepstrum."""
    sines = np.empty(cepstra.shape[1], np.float32)
    for t in range(len(cepstra)):
        step = np.pi / periods[t]
        sine, previous, factor = 0.0, -np.sin(step), 2 * np.cos(step)
        for n in range(len(sines)):
            sines[n] = sine
            sine, previous = factor * sine - previous, sine
        for n in range(1, len(sines)):
            cepstra[t, n] *= sines[n] / (n * step) * (1 - 4 * _RECOVERY * sines[n] ** 2)


@kernel(fastmath=True)
def _windowed(wave: Floats, centres: Ints, periods: Floats, size: int) -> Floats:
    """Return (T, size) stretches of three periods, under a Hann window of energy `size`."""
    frames, window = np.zeros((len(centres), size), np.float32), np.empty(size)
    for t in range(len(centres)):
        reach, step = int(1.5 * periods[t] + 0.5), np.pi / (1.5 * periods[t])
        cosine, previous, factor = 1.0, np.cos(step), 2 * np.cos(step)
        for n in range(reach + 1):
            window[reach - n] = window[reach + n] = 1 + cosine
            cosine, previous = factor * cosine - previous, cosine
        frame, first = frames[t], centres[t] - reach
        weight = weighted = energy = 0.0
        for n in range(2 * reach + 1):
            frame[n] = wave[min(max(first + n, 0), len(wave) - 1)]
        for n in range(2 * reach + 1):
            weight += window[n]
            weighted += window[n] * frame[n]
            energy += window[n] ** 2
        offset, gain = weighted / weight, np.sqrt(size / energy)
        for n in range(2 * reach + 1):
            frame[n] = (frame[n] - offset) * window[n] * gain
    return frames


@kernel(fastmath=True)
def _smoothed(spectra: Spectra, f0_bins: Floats) -> Floats:
    """Return the power of (T, bins) spectra, averaged over two thirds of each frame's F0."""
    bins = spectra.shape[1]
    smooth = np.empty(spectra.shape, np.float32)
    raw, power, sums = np.empty(bins), np.empty(bins), np.zeros(2 * bins)
    for t in range(len(spectra)):
        for k in range(bins):
            raw[k] = power[k] = spectra[t, k].real ** 2 + spectra[t, k].imag ** 2
        whole, part = int(f0_bins[t]), f0_bins[t] % 1
        for k in range(whole + 1):  # Nothing is known below F0, so that band is folded over.
            power[k] += (1 - part) * raw[whole - k] + part * raw[whole - k + 1]

        width = 2 / 3 * f0_bins[t]
        margin = int(width) + 1
        for k in range(bins + 2 * margin):  # Mirrored at both ends.
            sums[k + 1] = sums[k] + power[bins - 1 - abs(bins - 1 - abs(k - margin))]
        low, high = margin + 0.5 - width / 2, margin + 0.5 + width / 2
        below, above = sums[int(low) :], sums[int(high) :]
        low, high = low % 1, high % 1
        for k in range(bins):
            upper = above[k] + high * (above[k + 1] - above[k])
            lower = below[k] + low * (below[k + 1] - below[k])
            smooth[t, k] = max(upper - lower, 0) / width + _SPECTRUM_FLOOR
    return smooth
