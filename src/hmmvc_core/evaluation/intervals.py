"""Bootstrap intervals for means over crossed factors, such as utterances, seeds and listeners."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from hmmvc_core.arrays import Floats

N_RESAMPLES = 2000
_QUANTILES = np.array([0.025, 0.975])


@dataclass(frozen=True)
class Interval:
    """A mean and its 95% interval, whose ends are NaN if there was nothing to resample."""

    mean: float
    low: float = np.nan
    high: float = np.nan

    def __neg__(self) -> "Interval":
        return Interval(-self.mean, -self.high, -self.low)

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval is on that side of zero, and otherwise 0."""
        return (self.low > 0) - (self.high < 0)


def mean_interval(
    values: Floats, factors: Sequence[ArrayLike], weights: Floats | None = None
) -> Interval:
    """Return the weighted mean of the values, with a seeded percentile interval.

    Scores of one utterance under two seeds are not independent, so the levels of each factor are
    resampled instead of the values (the pigeonhole bootstrap). With one factor whose levels are
    all different, that is the ordinary bootstrap.

    Args:
        values: (N,) finite values, with N >= 1.
        factors: For each factor, the (N,) levels of the values. The one with most goes last.
        weights: (N,) positive weights; equal by default.
    """
    weights = np.ones(len(values)) if weights is None else weights
    cells = tuple(np.unique(levels, return_inverse=True)[1] for levels in factors)
    sums = np.zeros((2, *(int(levels.max()) + 1 for levels in cells)))
    np.add.at(sums[0], cells, weights * values)
    np.add.at(sums[1], cells, weights)
    return grid_interval(*sums)


def grid_interval(totals: Floats, weights: Floats) -> Interval:
    """`mean_interval` of weighted values that are summed into a grid, with an axis a factor.

    An empty cell has a total and a weight of 0. At least one cell must be filled.
    """
    mean = float(totals.sum() / weights.sum())
    sums = np.array([totals, weights])
    if not weights.all():  # A level without any value must not use up draws.
        sums = sums[np.ix_(np.arange(2), *map(np.unique, np.nonzero(weights)))]
    sizes = sums.shape[1:]
    if max(sizes) == 1:
        return Interval(mean)

    drawn = sums @ _draws(sizes[-1], len(sizes) - 1)
    for factor in reversed(range(len(sizes) - 1)):
        is_single = sizes[factor] == 1
        drawn = drawn[..., 0, :] if is_single else (drawn * _draws(sizes[factor], factor)).sum(-2)
    hit = drawn[1] > 0  # A resample of a sparse design may hit no value.
    means = np.sort(drawn[0][hit] / drawn[1][hit])
    # This equals np.quantile, which is too slow for every pair of systems in a large sweep.
    low, high = np.interp(_QUANTILES * (len(means) - 1), np.arange(len(means)), means)
    return Interval(mean, float(low), float(high))


@lru_cache(maxsize=16)
def _draws(n_levels: int, factor: int) -> Floats:
    """(n_levels, N_RESAMPLES) how often each resample draws each level."""
    rng = np.random.default_rng(factor)
    counts = rng.multinomial(n_levels, np.full(n_levels, 1 / n_levels), size=N_RESAMPLES)
    return counts.T.astype(np.float64)
