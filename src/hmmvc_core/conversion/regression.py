"""The ridge regression by which pitch, power, aperiodicity and fine detail are predicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Ridge:
    """y = x @ slopes + offset."""

    slopes: Floats  # (inputs,) or (inputs, outputs)
    offset: Floats

    @classmethod
    def fit(cls, examples: Sequence[tuple[Floats, Floats]], prior_frames: float = 50.0) -> Self:
        """Fit to blocks of inputs and outputs. Without any rows, the prediction is zero.

        Each slope is shrunk as if its input had been seen to do nothing in `prior_frames` more.
        """
        x, y = (np.concatenate(side, dtype=np.float64) for side in zip(*examples, strict=True))
        count = max(len(x), 1)
        centre = x.sum(axis=0) / count
        x -= centre
        gram = x.T @ x
        gram += np.diag(prior_frames * gram.diagonal() / count + 1e-6)
        slopes = np.linalg.solve(gram, x.T @ y)
        return cls(slopes=slopes, offset=np.asarray(y.sum(axis=0) / count - centre @ slopes))

    def predict(self, inputs: Floats) -> Floats:
        """Map (T, inputs) to (T,) or (T, outputs)."""
        return inputs @ self.slopes + self.offset
