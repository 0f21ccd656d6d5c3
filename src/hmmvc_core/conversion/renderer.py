"""The interface of every way to turn converted frames into sound."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Analysis, Features


@dataclass(frozen=True, eq=False, kw_only=True)
class Original:
    """The recording that is being converted, with the features that it really has."""

    wave: Floats
    features: Features
    analysis: Analysis


class Renderer(ABC):
    """Makes an utterance heard. A subclass is a frozen dataclass, and part of a model."""

    @abstractmethod
    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        """Return the waveform of an utterance that has aperiodicity at every frame.

        `original` matches it frame for frame, or is None if the timing has changed.
        """
