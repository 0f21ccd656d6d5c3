"""Explicit distributions of how many frames a state lasts.

Each is a discrete gamma distribution whose tail turns geometric, so a pause can be any length::

    p(d) = exp(slope * d + shape * ln min(d, TAIL)) / Z,    d >= 1

A row of statistics starts with a count of phones. Four groups of STATES numbers follow: how often
each state was entered, and the sums of d, of ln min(d, TAIL) and of the square of that logarithm.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arrays import Floats, check_shapes

TAIL = 24
PARAMETERS = 2 * STATES
_LOG_VARIANCE_FLOOR = 0.05


@dataclass(frozen=True, eq=False, kw_only=True)
class Durations:
    """The distributions of L leaves."""

    slope: Floats  # (L, STATES), negative.
    shape: Floats  # (L, STATES)
    mean: Floats  # (L, STATES) in frames.

    def __post_init__(self) -> None:
        check_shapes(self, {"S": STATES}, slope="L S", shape="L S", mean="L S")
        if not (np.all(self.slope < 0) and np.isfinite(self.mean).all()):
            raise ValueError("need negative slopes and finite means")

    @classmethod
    def fit(cls, statistics: Floats) -> Self:
        """Choose each state's likeliest distribution from a grid, so that none is degenerate."""
        mean, log_mean, _ = _averages(statistics)
        grid = _grid()
        best = np.array(
            [
                np.argmax(np.column_stack([*leaf, np.ones(STATES)]) @ grid, axis=1)
                for leaf in zip(mean, log_mean, strict=True)
            ]
        )
        return cls(slope=grid[0, best], shape=grid[1, best], mean=mean)


def log_probabilities(slope: Floats, shape: Floats) -> Floats:
    """Return (..., TAIL) ln p(1) to ln p(TAIL). Each further frame adds `slope`."""
    frames = np.arange(1, TAIL + 1)
    weights = slope[..., None] * frames + shape[..., None] * np.log(frames)
    weights -= weights.max(axis=-1, keepdims=True)
    beyond = np.exp(weights[..., -1] + slope) / -np.expm1(slope)
    return weights - np.log(np.exp(weights).sum(axis=-1) + beyond)[..., None]


def phone_statistics(chances: Floats, frames: Floats) -> Floats:
    """Return the (N, F) statistics of N phones.

    Args:
        chances: (N, STATES, TAIL + 1) the probability of 0 frames, 1, ..., and TAIL or more.
        frames: (N, STATES) the expected durations.
    """
    entered, logs = chances[..., 1:], np.log(np.arange(1, TAIL + 1))
    runs = entered.sum(axis=-1), frames, entered @ logs, entered @ logs**2
    return np.column_stack([np.ones(len(frames)), *runs])


def log_likelihood(statistics: Floats, fitted_to: Floats | None = None) -> Floats:
    """Score (M, F) statistics under Gaussians of log duration fitted to others, or themselves.

    Trees are grown on this closed form, which costs far less than a search of the grid.
    """
    entered, _, logs, squares = np.split(statistics[:, 1:], 4, axis=1)
    _, mean, mean_square = _averages(statistics if fitted_to is None else fitted_to)
    variance = np.maximum(mean_square - mean**2, _LOG_VARIANCE_FLOOR)
    error = squares - 2 * mean * logs + entered * mean**2
    return -0.5 * np.sum(entered * np.log(2 * np.pi * variance) + error / variance, axis=1)


def _averages(statistics: Floats) -> list[Floats]:
    entered, *sums = np.split(statistics[:, 1:], 4, axis=1)
    return [total / np.maximum(entered, 1e-9) for total in sums]


@cache
def _grid() -> Floats:
    """(3, G) slopes, shapes and -ln Z."""
    order, mean = np.meshgrid(np.geomspace(0.25, 16, 13), np.geomspace(0.25, 500, 100))
    slope, shape = (-order / mean).ravel(), order.ravel() - 1
    return np.stack([slope, shape, log_probabilities(slope, shape)[:, 0] - slope])
