"""Conversion without a vocoder: the recording is filtered by the change in its spectrum.

The source's own pitch and excitation remain (Kobayashi, Toda and Nakamura, 2018), which sounds
more natural than a vocoder, and like the target only if the two voices have a similar pitch.
"""

from dataclasses import dataclass

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.conversion.renderer import Original, Renderer
from hmmvc_core.mapping.context import Window, averaged
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.filtering import LOG_POWER_PER_DB, Framing, log_mean_power, minimum_phase
from hmmvc_core.speech.fourier import Spectra
from hmmvc_core.speech.melcepstrum import hold_above, to_log_spectrum
from hmmvc_core.speech.world import levelled


@dataclass(frozen=True, kw_only=True)
class Differential(Renderer):
    """Gives each frame of the recording the converted envelope and power."""

    # The analysis flickers from frame to frame, and a filter that followed it would be heard.
    smoothing: Window = 0, 7
    max_gain_db: float = 40.0

    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        if original is None:
            raise ValueError("differential filtering needs a recording")
        frames = np.arange(len(utterance) + 1)  # One more covers the last samples.
        spectra = self.spectra(original, utterance, analysis, frames)
        return Framing(analysis.rate).overlap_added(spectra, frames, len(original.wave))

    def spectra(
        self, original: Original, utterance: Features, analysis: Analysis, frames: Ints
    ) -> Spectra:
        """Return the (frames, bins) spectra of the filtered recording."""
        framing, source = Framing(analysis.rate), original.features
        under = original.frames_under(utterance, np.arange(len(utterance)))
        before = to_log_spectrum(source.mcep[under], original.analysis, framing.bins)
        after = to_log_spectrum(utterance.mcep.astype(np.float32), analysis, framing.bins)
        change = hold_above(after - before, source.bandwidth_hz, analysis.rate)
        change += log_mean_power(before) - log_mean_power(before + change)
        louder_db = (utterance.power_db - source.power_db[under]).astype(np.float32)
        change += louder_db[:, None] * LOG_POWER_PER_DB
        change = averaged(change, self.smoothing).take(frames, axis=0, mode="clip")
        wave = levelled(original.wave, analysis.rate)
        spectra = framing.spectra(wave, original.frames_under(utterance, frames))
        return spectra * minimum_phase(np.minimum(change, self.max_gain_db * LOG_POWER_PER_DB))
