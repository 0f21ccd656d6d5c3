"""From a recording to its features, for training, conversion and scoring alike."""

from dataclasses import replace

from hmmvc_core.speech import world
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.bandwidth import TELEPHONE_HZ, measure_bandwidth
from hmmvc_core.speech.cleaning import cleaned
from hmmvc_core.speech.features import Analysis, Features


def analyse_recording(audio: Audio, analysis: Analysis, *, aperiodicity_step: int = 0) -> Features:
    """Analyse a recording that was read at `analysis.rate`, within the band that it holds."""
    wave = cleaned(audio.wave, audio.rate) if analysis.cleans else audio.wave
    return world.analyse(wave, fitted_to(analysis, audio), aperiodicity_step=aperiodicity_step)


def fitted_to(analysis: Analysis, *recordings: Audio) -> Analysis:
    """The same analysis, kept out of any band that one of the recordings lacks."""
    for audio in recordings:
        if audio.rate != analysis.rate:
            raise ValueError(f"need audio at {analysis.rate} Hz; got {audio.rate}")
        measured = measure_bandwidth(audio.wave, audio.rate)
        analysis = analysis.within(audio.recorded_rate).below(measured)
    # DIO follows the fundamental, which a telephone takes out together with the top of the band.
    if analysis.f0_method == "dio" and analysis.bandwidth_hz <= TELEPHONE_HZ:
        return replace(analysis, f0_method="correlation")
    return analysis
