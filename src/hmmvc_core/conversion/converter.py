"""A trained converter: everything that turns one voice into another."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.conversion.renderer import Original
from hmmvc_core.conversion.renderers import Renderers
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.conversion.speaker import Speaker
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.methods import find_method
from hmmvc_core.mapping.sampling import subsample, subsample_utterances
from hmmvc_core.speech.bandwidth import EnvelopePrior
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.tempo import frames_at

# The parts beside the mapping have few parameters, so a sample of the training data serves.
_NATURAL_FRAMES = 200_000
_CONVERTED_FRAMES = 40_000
_RENDERED_FRAMES = 4_000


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
    renderers: Renderers = field(default_factory=Renderers)

    def __post_init__(self) -> None:
        order = {"D": self.target.order}
        if self.speaker:
            check_shapes(self.speaker.variance, order, stretch="D")
        for colouring in self.renderers.world.colouring, self.renderers.hybrid.colouring:
            if colouring:
                check_shapes(colouring, order, stretch="D")

    @classmethod
    def fit(
        cls, method: str | type[Mapping], training: Training, *, source: Analysis, target: Analysis
    ) -> Self:
        """Learn from aligned pairs that were analysed with the given settings."""
        mapping = find_method(method).load().fit(training)
        return cls.around(mapping, method, training, source=source, target=target)

    @classmethod
    def around(
        cls,
        mapping: Mapping,
        method: str | type[Mapping],
        training: Training,
        *,
        source: Analysis,
        target: Analysis,
    ) -> Self:
        """Learn all but the mapping, which `method` has fitted already."""
        chosen = find_method(method)
        if chosen.plug_in:
            _check_output(chosen.name, mapping, training.pairs[0])
        envelope = EnvelopePrior.fit([pair.source for pair in training.pairs], source)
        bare = cls(
            method=chosen.name, mapping=mapping, source=source, target=target, envelope=envelope
        )
        if not training.pairs[0].target.aperiodicity_step:
            return bare
        sample = subsample(training.pairs, _CONVERTED_FRAMES)
        converted = training.mapper(mapping.convert, [pair.source for pair in sample])
        speaker = Speaker.fit(training, sample, converted, memorised=chosen.memorises)
        trials = [
            _excerpt(speaker.utterance(pair.source, converted[sample.index(pair)]))
            for pair in subsample(sample, _RENDERED_FRAMES)
        ]
        natural = subsample_utterances(training.natural, _NATURAL_FRAMES)
        renderers = Renderers.fit(natural, trials, target, training.mapper)
        return replace(bare, speaker=speaker, renderers=renderers)

    def render(
        self,
        wave: Floats,
        source: Features,
        cepstra: Floats,
        how: Rendering,
        restored: Features | None = None,
    ) -> Floats:
        """Speak an utterance in the target's voice, at any overall level.

        Args:
            wave: The utterance, at `self.source.rate`.
            source: Its features under `self.source`, without aperiodicity.
            cepstra: `self.mapping.convert(restored)`.
            how: The user's choices.
            restored: What `self.mapping.restored` makes of `source`; by default, `source`.
        """
        if self.speaker is None:
            raise ValueError("a converter that was fitted without aperiodicity cannot speak")
        utterance = self.speaker.utterance(restored or source, cepstra, how)
        original = Original(wave=wave, features=source, analysis=self.source)
        return self.renderers.chosen(how).render(utterance, self.target, original)


def _check_output(name: str, mapping: Mapping, pair: Pair) -> None:
    """Name a mistake in a user's method here, and not by its effects deep in our code."""
    converted, shape = mapping.convert(pair.source), pair.source.cepstra.shape
    if not isinstance(converted, np.ndarray) or converted.shape != shape:
        got = getattr(converted, "shape", type(converted).__name__)
        raise InputError(f"{name}: `convert` must return an array of shape {shape}; got {got}.")
    if not np.isfinite(converted).all():
        raise InputError(f"{name}: `convert` returned NaN or infinite values. Check its `fit`.")


def _excerpt(utterance: Features) -> Features:
    """At most `_RENDERED_FRAMES` of an utterance, around its loudest frame."""
    start = max(0, int(utterance.power_db.argmax()) - _RENDERED_FRAMES // 2)
    end = min(start + _RENDERED_FRAMES, len(utterance))
    return frames_at(utterance, np.arange(start, end, dtype=float))
