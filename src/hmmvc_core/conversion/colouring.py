"""What a renderer does to a spectrum, and how to undo that beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.conversion.renderer import Renderer
from hmmvc_core.conversion.variance import stretched, usual_variance, with_cepstra
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech import world
from hmmvc_core.speech.features import Analysis, Features

_PRIOR_FRAMES = 20
_STRETCH_LIMITS = 0.8, 1.25


@dataclass(frozen=True, eq=False, kw_only=True)
class Colouring:
    """How the spectrum of synthesised speech differs from the one that was asked for.

    It depends on the voice's pitch and breathiness, so it is measured for each target.
    """

    offsets: Floats  # (2, D) in unvoiced and in voiced frames.
    stretch: Floats  # (D,) of each coefficient about its mean.

    def __post_init__(self) -> None:
        check_shapes(self, offsets="2 D", stretch="D")

    @classmethod
    def measure(
        cls,
        renderer: Renderer,
        utterances: Sequence[Features],
        analysis: Analysis,
        mapper: Mapper = serial,
    ) -> Self:
        """Synthesise some utterances and analyse them again."""
        heard = mapper(partial(_heard, renderer, analysis), utterances)
        errors = np.concatenate(
            [(h.cepstra - u.cepstra)[u.speech] for h, u in zip(heard, utterances, strict=True)]
        )
        voiced = np.concatenate([u.f0[u.speech] > 0 for u in utterances])
        offsets = np.array(
            [errors[kind].sum(axis=0) / (kind.sum() + _PRIOR_FRAMES) for kind in (~voiced, voiced)]
        )
        plain = [_offset(utterance, -offsets) for utterance in heard]
        stretch = np.sqrt(usual_variance(plain) / usual_variance(utterances))
        return cls(offsets=offsets, stretch=stretch.clip(*_STRETCH_LIMITS))

    def undone(self, utterance: Features) -> Features:
        """Return what to ask of the renderer in order to hear this utterance."""
        return _offset(stretched(utterance, 1 / self.stretch), -self.offsets)


def _offset(utterance: Features, offsets: Floats) -> Features:
    return with_cepstra(utterance, utterance.cepstra + offsets[(utterance.f0 > 0).astype(int)])


def _heard(renderer: Renderer, analysis: Analysis, utterance: Features) -> Features:
    """The utterance with the cepstra that its waveform turns out to have."""
    found = world.analyse(renderer.render(utterance, analysis, None), analysis)
    return with_cepstra(utterance, found.cepstra.take(range(len(utterance)), axis=0, mode="clip"))
