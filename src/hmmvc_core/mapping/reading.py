"""What the networks of `best` read: a frame's surroundings, and an HMM's view of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.context import Window, averaged, in_context, intonation
from hmmvc_core.speech.features import Features

# A window, and the share of the cepstra, lowest first, that it reads.
Span = tuple[int, int, float]

_PROSODY = 3  # Columns before the cepstra: voicing, power and intonation.
_QUIETEST_DB = -50.0
_STATE_GAIN = 3.0
_STATE_NOISE = 0.4  # Against the noise on the other inputs.
# Small coefficients are the least reliable. Keeping part of the differences in spread lets the
# same noise drown more of them.
_SPREAD_KEPT = 0.65
_SPREAD_LIMITS = 0.25, 4.0


@dataclass(frozen=True, eq=False, kw_only=True)
class InputEncoder:
    """Turns an utterance into a network's inputs, and knows the units of its outputs."""

    mean: Floats  # (3 + D,)
    scale: Floats  # (3 + D,)
    target_mean: Floats  # (D,)
    target_scale: float  # One for all coefficients, since the distortion weighs them alike.
    spans: tuple[Span, ...]
    state_windows: tuple[Window, ...]

    @classmethod
    def fit(
        cls, pairs: Sequence[Pair], *, spans: tuple[Span, ...], state_windows: tuple[Window, ...]
    ) -> Self:
        """Learn the range of the matched frames."""
        frames = np.concatenate([_frames(pair.source)[pair.path[:, 0]] for pair in pairs])
        spread = frames.std(axis=0, dtype=np.float64)
        scale = np.where(spread > 1e-6 * np.abs(frames).max(axis=0), spread, 1)
        relative = scale[_PROSODY:] / np.exp(np.log(scale[_PROSODY:]).mean())
        scale[_PROSODY:] /= np.clip(relative**_SPREAD_KEPT, *_SPREAD_LIMITS)
        targets = np.concatenate([pair.target.cepstra[pair.path[:, 1]] for pair in pairs])
        return cls(
            mean=frames.mean(axis=0, dtype=np.float64).astype(np.float32),
            scale=scale.astype(np.float32),
            target_mean=targets.mean(axis=0, dtype=np.float64).astype(np.float32),
            target_scale=float(np.sqrt(targets.var(axis=0, dtype=np.float64).mean())) or 1.0,
            spans=spans,
            state_windows=state_windows,
        )

    def surroundings(self, source: Features) -> Floats:
        """Return each frame's prosody and cepstra, averaged over every span."""
        frames = (_frames(source) - self.mean) / self.scale
        return np.hstack([averaged(frames[:, : self._read(span)], span[:2]) for span in self.spans])

    def inputs(self, surroundings: Floats, posteriors: Floats) -> Floats:
        """Add an HMM's (T, K) posteriors, averaged over every state window."""
        states = in_context(_STATE_GAIN * posteriors, self.state_windows)
        return np.concatenate([surroundings, states], axis=1, dtype=np.float32)

    def width(self, n_states: int) -> int:
        """How many columns `inputs` has."""
        return len(self._columns()) + n_states * len(self.state_windows)

    def noise(
        self, rows: int, n_states: int, rng: np.random.Generator, *, frame: float, channel: float
    ) -> Floats:
        """Draw disturbances of the inputs: one part for each, and one that all spans share."""
        columns = self._columns()
        noise = frame * rng.standard_normal((rows, self.width(n_states)), np.float32)
        noise[:, len(columns) :] *= _STATE_NOISE
        colour = channel * rng.standard_normal((rows, len(self.mean)), np.float32)
        noise[:, : len(columns)] += colour[:, columns]
        return noise

    def _read(self, span: Span) -> int:
        """How many columns of a frame the span reads."""
        return _PROSODY + math.ceil(span[2] * (len(self.mean) - _PROSODY))

    def _columns(self) -> Ints:
        return np.concatenate([np.arange(self._read(span)) for span in self.spans])


def _frames(source: Features) -> Floats:
    power_db = np.maximum(source.power_db, _QUIETEST_DB)
    columns = [source.f0 > 0, power_db, intonation(source.f0), source.cepstra]
    return np.column_stack(columns).astype(np.float32, copy=False)
