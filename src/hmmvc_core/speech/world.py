"""Analysis and synthesis with the WORLD vocoder (Morise, Yokomori and Ozawa, 2016)."""

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Analysis, Features
from hmmvc_core.speech.libraries import pyworld
from hmmvc_core.speech.melcepstrum import hold_above, to_log_spectrum, to_mcep
from hmmvc_core.speech.pitch import frame_times, track_f0

ANALYSIS_RMS = 0.1  # Every recording is brought to this level, so that its gain changes nothing.
_SPECTRUM_FLOOR = 1e-12  # Under 16-bit noise; keeps digital silence from being an outlier.
_BLOCK_FRAMES = 4000  # Bounds the memory that spectra take.
_SYNTHESIS_F0_HZ = 35.0, 2000.0
# Every FFT is long enough for these F0s, since a shorter one would be too coarse for the spectrum.
_ANALYSIS_FFT_F0_HZ, _SYNTHESIS_FFT_F0_HZ = 192.0, 96.0


def analyse(wave: Floats, analysis: Analysis, *, aperiodicity_step: int = 0) -> Features:
    """Analyse a mono waveform that is sampled at `analysis.rate`.

    Aperiodicity costs more than all the rest, so it is taken only at every
    `aperiodicity_step`-th frame, and by default not at all.
    """
    wave = levelled(wave)
    f0 = track_f0(wave, analysis)
    mcep, power = _envelope(wave, f0, analysis)
    return Features(
        f0=f0.astype(np.float32),
        mcep=mcep.astype(np.float32),
        power_db=(10 * np.log10(power / power.mean())).astype(np.float32),
        aperiodicity=band_aperiodicity(wave, f0, analysis.rate, step=aperiodicity_step),
        aperiodicity_step=aperiodicity_step,
        bandwidth_hz=analysis.bandwidth_hz,
    )


def levelled(wave: Floats) -> Floats:
    """Return the waveform as WORLD wants it: float64, without offset, at `ANALYSIS_RMS`."""
    centred = wave.astype(np.float64)
    centred -= centred.mean()
    return centred * (ANALYSIS_RMS / max(centred.std(), 1e-12))


def band_aperiodicity(wave: Floats, f0: Floats, rate: int, *, step: int = 1) -> Floats:
    """Return (ceil(T / step), B) aperiodicity in dB for a `levelled` waveform."""
    frames = np.arange(0, len(f0), step) if step else np.arange(0)
    coded = np.empty((len(frames), pyworld.get_num_aperiodicities(rate)), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = frames[start : start + _BLOCK_FRAMES]
        full = pyworld.d4c(wave, f0[block].astype(np.float64), block / FRAMES_PER_SECOND, rate)
        coded[start : start + len(block)] = pyworld.code_aperiodicity(full, rate)
    return coded


def synthesise(
    *,
    f0: Floats,
    mcep: Floats,
    aperiodicity: Floats,
    analysis: Analysis,
    power_db: Floats | None = None,
) -> Floats:
    """Return a waveform of T frames at `analysis.rate`.

    Args:
        f0: (T,) in Hz; 0 where unvoiced.
        mcep: (T, 1 + D) mel-cepstra.
        aperiodicity: (T, B) band aperiodicity in dB.
        analysis: The settings that the features follow.
        power_db: (T,) if given, each frame is scaled to this power, whatever its c0.
    """
    rate, n_frames = analysis.rate, len(f0)
    f0 = np.where(f0 > 0, np.clip(f0, *_SYNTHESIS_F0_HZ), 0).astype(np.float64)
    # Each pulse has to fit in one FFT.
    fft_size = pyworld.get_cheaptrick_fft_size(rate, f0[f0 > 0].min(initial=_SYNTHESIS_FFT_F0_HZ))
    log_spectrum = to_log_spectrum(mcep.astype(np.float32), analysis, fft_size // 2 + 1)
    spectrum = np.exp(log_spectrum.clip(-80, 80, out=log_spectrum), out=log_spectrum).astype(float)
    if power_db is not None:
        spectrum *= (ANALYSIS_RMS**2 * 10 ** (power_db / 10) / spectrum.mean(axis=1))[:, None]
    bands = np.ascontiguousarray(np.minimum(aperiodicity, 0), np.float64)
    frames = [f0, spectrum, pyworld.decode_aperiodicity(bands, rate, fft_size)]
    if n_frames == 1:  # WORLD extrapolates from the last two frames.
        frames = [np.repeat(part, 2, axis=0) for part in frames]
    return pyworld.synthesize(*frames, rate)[: n_frames * rate // FRAMES_PER_SECOND]


def _envelope(wave: Floats, f0: Floats, analysis: Analysis) -> tuple[Floats, Floats]:
    """Return (T, 1 + D) mel-cepstra and (T,) power."""
    rate = analysis.rate
    times = frame_times(len(wave), rate)
    # CheapTrick's window is three periods, and its cost is its FFT's: each frame takes the
    # shortest that holds its window. A shorter one would corrupt the heap.
    lowest_hz = np.where(f0 > 0, np.minimum(f0, _ANALYSIS_FFT_F0_HZ), _ANALYSIS_FFT_F0_HZ)
    fft_sizes = 2 ** np.ceil(np.log2(3 * rate / lowest_hz + 4)).astype(int)
    mcep, power = np.empty((len(f0), analysis.order + 1)), np.empty(len(f0))
    for fft_size in np.unique(fft_sizes):
        frames = np.flatnonzero(fft_sizes == fft_size)
        for block in np.array_split(frames, -(-len(frames) // _BLOCK_FRAMES)):
            spectrum = pyworld.cheaptrick(wave, f0[block], times[block], rate, fft_size=fft_size)
            spectrum = np.add(spectrum, _SPECTRUM_FLOOR, dtype=np.float32)
            edges = (spectrum[:, 0] + spectrum[:, -1]) / 2  # They stand for half a bin each.
            power[block] = (spectrum.sum(axis=1) - edges) / (fft_size // 2)
            log_spectrum = hold_above(np.log(spectrum), analysis.bandwidth_hz, rate)
            mcep[block] = to_mcep(log_spectrum, analysis)
    return mcep, power
