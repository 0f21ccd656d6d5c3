"""Analysis and synthesis with the WORLD vocoder (Morise, Yokomori and Ozawa, 2016)."""

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.activity import frame_power, speaking_power
from hmmvc_core.speech.features import FRAMES_PER_SECOND, MIN_RATE, NO_DETAIL, Analysis, Features
from hmmvc_core.speech.melcepstrum import to_log_spectrum

ANALYSIS_RMS = 0.1  # All speech is brought to this level, so that its gain changes nothing.
_BLOCK_FRAMES = 4000  # Bounds the memory that spectra take.
SYNTHESIS_F0_HZ = 35.0, 2000.0
_SYNTHESIS_FFT_F0_HZ = 96.0  # Every FFT is long enough for it; a shorter one would be too coarse.


def analyse(
    wave: Floats, analysis: Analysis, *, aperiodicity_step: int = 0, f0: Floats | None = None
) -> Features:
    """Analyse a mono waveform that is sampled at `analysis.rate`.

    Aperiodicity costs more than all the rest, so it is taken only at every
    `aperiodicity_step`-th frame, and by default not at all. The envelope's fine detail comes with
    it. F0 is tracked unless it is given.
    """
    # These load numba, which synthesis does without.
    from hmmvc_core.speech.envelope import envelope, fine_detail
    from hmmvc_core.speech.pitch import track_f0

    wave = levelled(wave, analysis.rate)
    f0 = track_f0(wave, analysis) if f0 is None else f0
    mcep, power = envelope(wave, f0, analysis)
    return Features(
        f0=f0.astype(np.float32),
        mcep=mcep,
        power_db=(10 * np.log10(power / speaking_power(power))).astype(np.float32),
        aperiodicity=band_aperiodicity(wave, f0, analysis.rate, step=aperiodicity_step),
        aperiodicity_step=aperiodicity_step,
        detail=fine_detail(wave, f0, analysis) if aperiodicity_step else NO_DETAIL,
        bandwidth_hz=analysis.bandwidth_hz,
    )


def levelled(wave: Floats, rate: int = MIN_RATE) -> Floats:
    """Return the waveform in float64, without offset, and with its speech at `ANALYSIS_RMS`."""
    centred = wave.astype(np.float64)
    centred -= centred.mean()
    return centred * (ANALYSIS_RMS / max(speaking_power(frame_power(centred, rate)) ** 0.5, 1e-12))


def band_aperiodicity(wave: Floats, f0: Floats, rate: int, *, step: int = 1) -> Floats:
    """Return (ceil(T / step), B) aperiodicity in dB for a `levelled` waveform."""
    if not step:
        return np.zeros((0, 0), np.float32)
    from hmmvc_core.speech.libraries import pyworld

    frames = np.arange(0, len(f0), step)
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
    from hmmvc_core.speech.libraries import pyworld

    rate, n_frames = analysis.rate, len(f0)
    f0 = np.where(f0 > 0, np.clip(f0, *SYNTHESIS_F0_HZ), 0).astype(np.float64)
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
