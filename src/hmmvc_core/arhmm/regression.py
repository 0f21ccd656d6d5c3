"""What each coefficient of a frame is predicted from.

A regression model is any function of a coefficient's past, weighted linearly. Statistics,
clustering, EM and generation work with whatever `regressors` returns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hmmvc_core.arhmm.settings import MAX_DEPTH
from hmmvc_core.arrays import Floats, check_shapes

_MIN_SCALE = 1e-3  # For coefficients that never vary.


@dataclass(frozen=True, eq=False, kw_only=True)
class Regression:
    """The paper's model: each coefficient is linear in its own last `depth` values."""

    depth: int
    mean: Floats  # (D,) Models see (frames - mean) / scale.
    scale: Floats  # (D,)
    start: Floats  # (D,) the scaled history before the first frame.
    step: Floats  # (D,) the typical scaled change from one frame to the next.

    def __post_init__(self) -> None:
        check_shapes(self, mean="D", scale="D", start="D", step="D")
        if not 0 <= self.depth <= MAX_DEPTH or not np.all(self.scale > 0):
            raise ValueError(f"need a depth of 0 to {MAX_DEPTH}, and positive scales")

    @classmethod
    def of(cls, tracks: Sequence[Floats], depth: int) -> Self:
        """Take the constants from (T, D) training tracks."""
        frames = np.concatenate(tracks)
        mean = frames.mean(axis=0, dtype=np.float64)
        scale = np.maximum(frames.std(axis=0, dtype=np.float64), _MIN_SCALE)
        first = np.mean([track[0] for track in tracks], axis=0, dtype=np.float64)
        step = np.diff(frames, axis=0, prepend=frames[:1]).std(axis=0, dtype=np.float64) / scale
        return cls(
            depth=depth,
            mean=mean,
            scale=scale,
            start=(first - mean) / scale,
            step=np.maximum(step, _MIN_SCALE),
        )

    @property
    def log_jacobian(self) -> float:
        """What turns the log density of a scaled frame into that of the frame itself."""
        return -float(np.log(self.scale).sum())

    def unscaled(self, frames: Floats) -> Floats:
        """Take (..., D) frames from the model's scale back to their own."""
        return frames * self.scale + self.mean

    def regressors(self, history: Floats) -> Floats:
        """Map (..., depth, D) scaled past values, oldest first, to (..., R, D) regressors."""
        return history

    def design(self, track: Floats) -> Floats:
        """Map a (T, D) track to (T, 1 + R + 1, D): a one, the regressors, the scaled frame."""
        scaled = (track - self.mean) / self.scale
        padded = np.concatenate([np.tile(self.start, (self.depth, 1)), scaled])
        history = sliding_window_view(padded, self.depth, axis=0)[:-1].transpose(0, 2, 1)
        frames = scaled[:, None]
        return np.concatenate([np.ones_like(frames), self.regressors(history), frames], axis=1)


class NonLinear(Regression):
    """Adds the tanh of each recent change, so that large and small changes can act differently."""

    tag: ClassVar[str] = "non-linear"

    def regressors(self, history: Floats) -> Floats:
        changes = np.diff(history, axis=-2) / self.step if self.depth > 1 else history
        return np.concatenate([history, np.tanh(changes)], axis=-2)


class Standard(Regression):
    """The standard HMM: no past, and statics, deltas and delta-deltas as 3 D coefficients."""

    tag: ClassVar[str] = "standard"

    def design(self, track: Floats) -> Floats:
        padded = np.pad((track - self.mean) / self.scale, ((1, 1), (0, 0)), mode="edge")
        before, now, after = padded[:-2], padded[1:-1], padded[2:]
        frames = np.hstack([now, (after - before) / 2, before - 2 * now + after])[:, None]
        return np.concatenate([np.ones_like(frames), frames], axis=1)


KINDS: dict[str, type[Regression]] = {"linear": Regression, "non-linear": NonLinear}
