"""From speech to frames and back."""

from dataclasses import replace

import numpy as np

from hmmvc_core.api.blas import one_blas_thread
from hmmvc_core.api.inputs import Recording, audio_of
from hmmvc_core.api.model import Sound
from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.speech import world
from hmmvc_core.speech.features import MAX_RATE, MIN_RATE, Analysis, Features
from hmmvc_core.speech.melcepstrum import to_log_spectrum
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.speech.wav import limited


@one_blas_thread()
def analyse(recording: Recording, rate: int = MIN_RATE) -> Features:
    """Return F0, mel-cepstra, power and aperiodicity every 5 ms, after resampling to `rate`."""
    analysis = _analysis(rate)
    return analyse_recording(audio_of(recording, rate), analysis, aperiodicity_step=1)


@one_blas_thread()
def synthesise(features: Features, rate: int = MIN_RATE) -> Sound:
    """Speak features with the WORLD vocoder. `rate` is the one that they were analysed at."""
    from hmmvc_core.speech.libraries import pyworld

    analysis = _analysis_of(features, rate)
    shape = len(features), pyworld.get_num_aperiodicities(rate)
    if features.aperiodicity.shape != shape or features.f0.shape != shape[:1]:
        raise InputError(
            f"at {rate} Hz, {len(features)} frames need as many values of F0 and aperiodicity of "
            f"shape {shape}. Take the features from `analyse`, at the same rate."
        )
    wave = world.synthesise(
        f0=features.f0, mcep=features.mcep, aperiodicity=features.aperiodicity, analysis=analysis
    )
    return Sound(limited(wave, rate), rate)


@one_blas_thread()
def spectrogram(features: Features, rate: int = MIN_RATE, bins: int = 257) -> Floats:
    """Return the (T, bins) spectral envelope in dB, from 0 Hz to half of `rate`."""
    return 10 / np.log(10) * to_log_spectrum(features.mcep, _analysis_of(features, rate), bins)


def _analysis_of(features: Features, rate: int) -> Analysis:
    if not isinstance(features, Features):
        raise InputError(f"need features, as `analyse` gives them; got {type(features).__name__}")
    return replace(_analysis(rate), order=features.cepstra.shape[1])


def _analysis(rate: int) -> Analysis:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"rate must be from {MIN_RATE} to {MAX_RATE} Hz; got {rate}")
    return Analysis(rate=rate)
