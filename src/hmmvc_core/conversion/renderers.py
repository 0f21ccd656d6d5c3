"""The renderers that a converter has, fitted to its target."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from hmmvc_core.conversion.differential import Differential
from hmmvc_core.conversion.hybrid import Hybrid
from hmmvc_core.conversion.renderer import Renderer
from hmmvc_core.conversion.rendering import RENDERERS, Rendering
from hmmvc_core.conversion.vocoder import Vocoder
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import Analysis, Features


@dataclass(frozen=True, eq=False, kw_only=True)
class Renderers:
    """One renderer of each kind, under the name that users know it by."""

    hybrid: Hybrid = field(default_factory=Hybrid)
    world: Vocoder = field(default_factory=Vocoder)
    differential: Differential = field(default_factory=Differential)
    default: str = "hybrid"

    def __post_init__(self) -> None:
        if self.default not in RENDERERS:
            raise ValueError(f"default must be one of {RENDERERS}; got {self.default!r}")

    @classmethod
    def fit(
        cls,
        natural: Sequence[Features],
        trials: Sequence[Features],
        analysis: Analysis,
        mapper: Mapper = serial,
    ) -> Self:
        """Learn from the target's recordings, and from some converted utterances."""
        return cls(
            hybrid=Hybrid.fit(natural, trials, analysis, mapper),
            world=Vocoder.fit(trials, analysis, mapper),
        )

    def chosen(self, how: Rendering) -> Renderer:
        """The renderer that a user asks for."""
        return (
            self.differential if how.differential else getattr(self, how.renderer or self.default)
        )
