"""The interface of every way to turn converted frames into sound."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.speech.features import Analysis, Features


@dataclass(frozen=True, eq=False, kw_only=True)
class Original:
    """The recording that is being converted, with the features that it really has."""

    wave: Floats
    features: Features
    analysis: Analysis

    def frames_under(self, utterance: Features, frames: Ints) -> Ints:
        """The recording's frames at these frames of its conversion, whatever that one's tempo."""
        return (2 * frames + 1) * len(self.features) // (2 * len(utterance))


class Renderer(ABC):
    """Makes an utterance heard. A subclass is a frozen dataclass, and part of a model."""

    @abstractmethod
    def render(self, utterance: Features, analysis: Analysis, original: Original | None) -> Floats:
        """Return the waveform of an utterance that has aperiodicity at every frame.

        `original` is None if the utterance was not converted from a recording.
        """
