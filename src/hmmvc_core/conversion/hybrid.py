"""The default renderer: a synthetic voice at the target's pitch, and the recording in between.

A vocoder does most harm where there is no voice: in consonants, breaths and pauses. Those have no
pitch to move, so they can keep the recording's own waveform.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.colouring import Colouring
from hmmvc_core.conversion.differential import Differential
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.conversion.renderer import Original, Renderer
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import DETAIL_STEP, Analysis, Features
from hmmvc_core.speech.filtering import Framing
from hmmvc_core.speech.synthesiser import Synthesiser


@dataclass(frozen=True, eq=False, kw_only=True)
class Hybrid(Renderer):
    """Synthesises the voiced frames, and filters the recording in the others."""

    synthesiser: Synthesiser = field(default_factory=Synthesiser)
    differential: Differential = field(default_factory=Differential)
    detail: Ridge | None = None  # From a voiced frame's cepstra to what they leave out.
    colouring: Colouring | None = None  # The synthesiser's.

    @classmethod
    def fit(
        cls,
        natural: Sequence[Features],
        trials: Sequence[Features],
        analysis: Analysis,
        mapper: Mapper = serial,
    ) -> Self:
        """Learn from the target's recordings, and from some converted utterances."""
        examples = [_example(utterance) for utterance in natural if len(utterance.detail)]
        plain = cls(detail=Ridge.fit(examples) if examples else None)
        return replace(plain, colouring=Colouring.measure(plain, trials, analysis, mapper))

    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        framing, frames = Framing(analysis.rate), np.arange(len(utterance))
        asked = self.colouring.undone(utterance) if self.colouring else utterance
        detail = self.detail.predict(utterance.cepstra) if self.detail else None
        spectra = self.synthesiser.spectra(
            asked.f0, asked.mcep, asked.aperiodicity, analysis, asked.power_db, detail
        )
        if original is not None:
            own_f0 = original.features.f0[original.frames_under(utterance, frames)]
            kept = frames[(utterance.f0 == 0) & (own_f0 == 0)]
            own = self.differential.spectra(original, utterance, analysis, kept)
            # Above the recording's band, the synthesiser's noise stays.
            bins = np.count_nonzero(framing.frequencies_hz <= original.features.bandwidth_hz)
            spectra[kept, :bins] = own[:, :bins]
        return framing.overlap_added(spectra, frames, int(len(frames) * framing.hop))


def _example(utterance: Features) -> tuple[Floats, Floats]:
    voiced = (utterance.speech & (utterance.f0 > 0))[::DETAIL_STEP]
    return utterance.cepstra[::DETAIL_STEP][voiced], utterance.detail[voiced]
