"""A trained converter: everything that turns one voice into another."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.differential import filtered
from hmmvc_core.conversion.excitation import Excitation
from hmmvc_core.conversion.prosody import Pitch, duration_ratio
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.conversion.variance import GlobalVariance, with_cepstra
from hmmvc_core.conversion.vocoder import Colouring, frames_at, vocode
from hmmvc_core.mapping.base import Mapping, Training
from hmmvc_core.mapping.methods import find_method
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.speech.bandwidth import EnvelopePrior
from hmmvc_core.speech.features import Analysis, Features

# The parts beside the mapping have few parameters, so a sample of the training data serves.
_PITCH_FRAMES = 100_000
_CONVERTED_FRAMES = 40_000
_VOCODED_FRAMES = 4_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Speaker:
    """What makes up the target's voice, beside the mapping of its spectrum."""

    variance: GlobalVariance
    excitation: Excitation
    pitch: Pitch | None  # None for a whisper.
    duration_ratio: float

    def utterance(self, source: Features, cepstra: Floats) -> Features:
        """Return every frame of the target's version of an utterance, given its mapped cepstra."""
        power_db, voiced, aperiodicity = self.excitation.predict(source, cepstra)
        f0 = voiced * (self.pitch.convert(source) if self.pitch else 0.0)
        smooth = replace(
            with_cepstra(source, cepstra),
            f0=f0,
            power_db=power_db - 10 * np.log10(np.mean(10 ** (power_db / 10))),
            aperiodicity=aperiodicity * (f0 > 0)[:, None],
            aperiodicity_step=1,
        )
        return self.variance.restore(smooth)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConversionModel:
    """A mapping, and how to make its output heard, unless it maps users' own features."""

    tag: ClassVar[str] = "converter"

    method: str
    mapping: Mapping
    source: Analysis
    target: Analysis
    envelope: EnvelopePrior  # The source's, for recordings that lack a part of its band.
    speaker: Speaker | None = None
    colouring: Colouring | None = None

    @classmethod
    def fit(
        cls, method: str | type[Mapping], training: Training, *, source: Analysis, target: Analysis
    ) -> Self:
        """Learn from aligned pairs that were analysed with the given settings."""
        chosen = find_method(method)
        mapping = chosen.load().fit(training)
        envelope = EnvelopePrior.fit([pair.source for pair in training.pairs], source)
        bare = cls(
            method=chosen.name, mapping=mapping, source=source, target=target, envelope=envelope
        )
        return bare._voiced(training)

    def _voiced(self, training: Training) -> Self:
        """The same converter, with all but the mapping learned from these pairs."""
        if not training.pairs[0].target.aperiodicity_step:
            return self
        pairs = subsample(training.pairs, _CONVERTED_FRAMES)
        sources = [pair.source for pair in pairs]
        converted = training.mapper(self.mapping.convert, sources)
        speaker = Speaker(
            variance=GlobalVariance.fit(
                natural=[pair.target for pair in pairs],
                converted=list(map(with_cepstra, sources, converted)),
                memorised=find_method(type(self.mapping)).memorises,
            ),
            excitation=Excitation.fit(pairs, converted),
            pitch=Pitch.fit(subsample(training.pairs, _PITCH_FRAMES)),
            duration_ratio=duration_ratio(training.pairs),
        )
        trials = [
            _excerpt(speaker.utterance(pair.source, converted[pairs.index(pair)]))
            for pair in subsample(pairs, _VOCODED_FRAMES)
        ]
        colouring = Colouring.measure(trials, self.target, training.mapper)
        return replace(self, speaker=speaker, colouring=colouring)

    def render(self, wave: Floats, source: Features, cepstra: Floats, how: Rendering) -> Floats:
        """Speak an utterance in the target's voice, at any overall level.

        Args:
            wave: The utterance, at `self.source.rate`.
            source: Its features under `self.source`, without aperiodicity.
            cepstra: `self.mapping.convert(source)`.
            how: The user's choices.
        """
        if self.speaker is None or self.colouring is None:
            raise ValueError("a converter that was fitted without aperiodicity cannot speak")
        utterance = self.speaker.utterance(source, cepstra)
        if how.differential:
            return filtered(wave, source, utterance, self.source)
        utterance = self.colouring.undone(utterance)
        if how.target_tempo:
            n_frames = int(np.ceil(len(source) * self.speaker.duration_ratio))
            utterance = frames_at(utterance, np.linspace(0, len(source) - 1, n_frames))
        return vocode(
            replace(utterance, f0=utterance.f0 * 2 ** (how.pitch_shift / 12)), self.target
        )


def _excerpt(utterance: Features) -> Features:
    """At most `_VOCODED_FRAMES` of an utterance, around its loudest frame."""
    start = max(0, int(utterance.power_db.argmax()) - _VOCODED_FRAMES // 2)
    end = min(start + _VOCODED_FRAMES, len(utterance))
    return frames_at(utterance, np.arange(start, end, dtype=float))
