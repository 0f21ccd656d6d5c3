"""Wilcoxon's signed-rank test, exact even with ties, and Holm's correction for many tests."""

import math
from functools import lru_cache

import numpy as np

from hmmvc_core.arrays import Floats

LEVEL = 0.05
MAX_EXACT = 500  # The exact distribution costs the cube of the number of differences.


def signed_rank_p(differences: Floats) -> float:
    """Return the two-sided p-value of paired differences, under symmetry about zero.

    Zeros are dropped, and ties share their mean rank. The value is the share of all the ways to
    sign the ranks that are at least as lopsided. Beyond `MAX_EXACT` differences it comes from the
    normal distribution.
    """
    rounded = differences.round(9)  # Rounding errors must not break ties.
    gaps = rounded[rounded != 0]
    _, tie, tie_sizes = np.unique(np.abs(gaps), return_inverse=True, return_counts=True)
    doubled = 2 * np.cumsum(tie_sizes) - tie_sizes + 1  # Twice a mean rank is a whole number.
    ranks = doubled[tie]
    lesser = int(min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum()))
    if len(gaps) > MAX_EXACT:
        return math.erfc((ranks.sum() - 2 * lesser) / math.sqrt(2 * np.sum(ranks**2.0)))
    return min(2 * float(_rank_sum_cdf(tuple(np.sort(ranks).tolist()))[lesser]), 1.0)


def holm(p: Floats) -> Floats:
    """Adjust p-values so that they bound the chance of any false finding (Holm, 1979)."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def fewest_for_significance(n_tests: int) -> int:
    """How many differences one of several tests needs to reach `LEVEL`, if all of them agree."""
    return math.floor(math.log2(2 * n_tests / LEVEL)) + 1


@lru_cache(maxsize=64)
def _rank_sum_cdf(ranks: tuple[int, ...]) -> Floats:
    """P(the positive ranks sum to at most s) under random signs, for s up to half their total."""
    ways = np.zeros(sum(ranks) // 2 + 1)
    ways[0] = 1
    for rank in ranks:
        ways[rank:] += ways[:-rank].copy()
    return np.cumsum(ways) / 2.0 ** len(ranks)
