"""Rendering by the WORLD vocoder, which keeps nothing of the recording's waveform."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.colouring import Colouring
from hmmvc_core.conversion.renderer import Original, Renderer
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech import world
from hmmvc_core.speech.features import Analysis, Features


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocoder(Renderer):
    """WORLD's synthesis, asked for what it takes to hear the converted spectrum."""

    colouring: Colouring | None = None

    @classmethod
    def fit(cls, trials: Sequence[Features], analysis: Analysis, mapper: Mapper = serial) -> Self:
        """Learn from some converted utterances."""
        return cls(colouring=Colouring.measure(cls(), trials, analysis, mapper))

    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        return vocode(self.colouring.undone(utterance) if self.colouring else utterance, analysis)


def vocode(utterance: Features, analysis: Analysis) -> Floats:
    """Return the waveform of an utterance that has aperiodicity at every frame."""
    return world.synthesise(
        f0=utterance.f0,
        mcep=utterance.mcep,
        aperiodicity=utterance.aperiodicity,
        analysis=analysis,
        power_db=utterance.power_db,
    )
