"""The trained output distributions of one stream."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arhmm.regression import Regression
from hmmvc_core.arrays import Floats, check_shapes

LIMIT_DEVIATIONS = 2.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Outputs:
    """The output distributions of one stream's L leaves, over scaled frames. In leaf l::

    frame[d] ~ Normal(weights[l, d] . (1, regressors of the past of d), variance[l, d])
    """

    regression: Regression
    weights: Floats  # (L, D, 1 + R)
    variance: Floats  # (L, D)
    limits: Floats  # (L, 2, D) each leaf's mean frame, less and plus `LIMIT_DEVIATIONS`.

    def __post_init__(self) -> None:
        _, size, n_dims = self.regression.design(self.regression.mean[None]).shape
        sizes = {"D": n_dims, "R": size - 1}
        check_shapes(self, sizes, weights="L D R", variance="L D", limits="L 2 D")
        if not np.all(self.variance > 0):
            raise ValueError(f"variance must be positive; the least is {self.variance.min()}")

    @property
    def means(self) -> Floats:
        """(L, D) each leaf's mean scaled frame."""
        return self.limits.mean(axis=1)

    def static(self) -> Self:
        """The same leaves as plain Gaussians, which ignore the past."""
        deviation = np.ptp(self.limits, axis=1) / (2 * LIMIT_DEVIATIONS)
        return replace(
            self,
            regression=replace(self.regression, depth=0),
            weights=self.means[..., None],
            variance=np.maximum(deviation**2, self.variance),
        )
