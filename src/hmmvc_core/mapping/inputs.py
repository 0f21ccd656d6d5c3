"""What the network of `best` reads: a frame's prosody and cepstra, and those around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.context import averaged
from hmmvc_core.speech.features import Features

# A window, and the share of the cepstra, lowest first, that it reads.
Span = tuple[int, int, float]

_PROSODY = 3  # Columns before the cepstra: voicing, power and intonation.
# Small coefficients are the least reliable. Keeping part of the differences in deviation lets
# the same noise drown more of them.
_DEVIATION_KEPT = 0.65
_DEVIATION_LIMITS = 0.25, 4.0


@dataclass(frozen=True, eq=False, kw_only=True)
class InputEncoder:
    """Turns an utterance into a network's inputs, and knows the units of its outputs."""

    mean: Floats  # (3 + D,)
    scale: Floats  # (3 + D,)
    target_mean: Floats  # (outputs,)
    target_scale: float  # One for all coefficients, since the distortion weighs them alike.
    spans: tuple[Span, ...]
    quietest_db: float = -50.0

    def __post_init__(self) -> None:
        check_shapes(self, mean="C", scale="C", target_mean="Y")
        if not all(width > 0 and 0 <= share <= 1 for _, width, share in self.spans):
            raise ValueError(f"impossible spans: {self.spans}")

    @classmethod
    def fit(cls, pairs: Sequence[Pair], targets: Floats, *, spans: tuple[Span, ...]) -> Self:
        """Learn the range of the matched source frames, and of a network's (N, outputs) targets."""
        frames = np.concatenate(
            [_frames(pair.source, cls.quietest_db)[pair.path[:, 0]] for pair in pairs]
        )
        deviation = frames.std(axis=0, dtype=np.float64)
        scale = np.where(deviation > 1e-6 * np.abs(frames).max(axis=0), deviation, 1)
        relative = scale[_PROSODY:] / np.exp(np.log(scale[_PROSODY:]).mean())
        scale[_PROSODY:] /= np.clip(relative**_DEVIATION_KEPT, *_DEVIATION_LIMITS)
        return cls(
            mean=frames.mean(axis=0, dtype=np.float64).astype(np.float32),
            scale=scale.astype(np.float32),
            target_mean=targets.mean(axis=0, dtype=np.float64).astype(np.float32),
            target_scale=float(np.sqrt(targets.var(axis=0, dtype=np.float64).mean())) or 1.0,
            spans=spans,
        )

    @property
    def width(self) -> int:
        """How many columns `inputs` has."""
        return sum(map(self._n_columns, self.spans))

    def inputs(self, source: Features) -> Floats:
        """Return each frame's prosody and cepstra, averaged over every span."""
        frames = (_frames(source, self.quietest_db) - self.mean) / self.scale
        return np.hstack(
            [averaged(frames[:, : self._n_columns(span)], span[:2]) for span in self.spans]
        )

    def encoded(self, cepstra: Floats) -> Floats:
        """Put cepstra in the units of the network's outputs."""
        return (cepstra - self.target_mean) / self.target_scale

    def decoded(self, outputs: Floats) -> Floats:
        return self.target_mean + self.target_scale * outputs

    def _n_columns(self, span: Span) -> int:
        return _PROSODY + math.ceil(span[2] * (len(self.mean) - _PROSODY))


def _frames(source: Features, quietest_db: float) -> Floats:
    power_db = np.maximum(source.power_db, quietest_db)
    columns = [source.f0 > 0, power_db, source.intonation(), source.cepstra]
    return np.column_stack(columns).astype(np.float32, copy=False)
