"""Finding the samples that a recorder has cut off."""

import numpy as np

from hmmvc_core.arrays import Bools, Floats

_NEAR_PEAK = 0.98
# Clipped samples pile up under a limit. That is a quantile, since resampling makes them ring.
_BEYOND_LIMIT = 0.001
_PILE_WIDTH, _PILE_SHARE = 0.06, 0.002
_PILE_RATIO = 2.8  # Against the band below. The round peaks of a steady note give 2.4.


def is_clipped(wave: Floats) -> bool:
    """Whether samples pile up at an extreme, wherever a later gain has put it."""
    at_limits = (wave > _NEAR_PEAK * wave.max()) | (wave < _NEAR_PEAK * wave.min())
    return bool(at_limits.mean() > _PILE_SHARE)


def surely_clipped(wave: Floats) -> tuple[Bools, Bools]:
    """Which samples are at an upper limit, and which at a lower one.

    It asks for more evidence than `is_clipped`, since a needless repair harms and a warning cannot.
    """
    return _at_top(wave), _at_top(-wave)


def _at_top(wave: Floats) -> Bools:
    beyond = int(_BEYOND_LIMIT * len(wave)) + 1
    limit = np.partition(wave, -beyond)[-beyond]
    top, near = (wave > limit * (1 - widths * _PILE_WIDTH) for widths in (1, 2))
    pile = np.count_nonzero(top) - beyond
    under = np.count_nonzero(near) - np.count_nonzero(top)
    return near if pile > max(_PILE_SHARE * len(wave), _PILE_RATIO * under) else np.zeros_like(near)
