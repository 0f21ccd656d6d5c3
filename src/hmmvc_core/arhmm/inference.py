"""The forward-backward algorithm for a left-to-right chain of S states with explicit durations.

A path is its S + 1 boundaries, 0 = b[0] <= ... <= b[S] = T, and state s emits frames b[s] to
b[s + 1] - 1. Each boundary is kept within a band, so that the cost is linear in T. Banded arrays
have a row for each state, whose first column is frame `low[s]`.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel

_LOG_NEGLIGIBLE = -20.0
_NEGLIGIBLE = 1e-8


class Band(NamedTuple):
    """The (S + 1,) least and greatest frames of each boundary."""

    low: Ints
    high: Ints

    @classmethod
    def around(cls, ends: Ints, reach: int) -> Self:
        """Allow each of the (S,) ends of a path to move by `reach` frames, except the last."""
        guide = np.append(0, ends).astype(np.int64)
        if np.any(np.diff(guide) < 0):
            raise ValueError("the ends of states must not fall")
        low, high = np.maximum(guide - reach, 0), np.minimum(guide + reach, guide[-1])
        high[0], low[-1] = 0, guide[-1]
        return cls(low, high)

    @property
    def width(self) -> int:
        """The most boundaries that the frames of one state may lie between."""
        return int(np.max(self.high[1:] - self.low[:-1])) + 1


class StatePosterior(NamedTuple):
    """What an utterance says about its states."""

    log_likelihood: float
    occupancy: Floats  # (S, width) banded: the probability that a state emits a frame.
    durations: Floats  # (S, K + 1) the probability of 0 frames, 1, ..., and K or more.


def log_emission(design: Floats, weights: Floats, variance: Floats, band: Band) -> Floats:
    """Return banded log densities of a (T, R + 1, D) design, given (S, D, R) and (S, D) models."""
    # Numba does not check bounds, so a bad shape must stop here.
    n_frames, size, n_dims = design.shape
    if weights.shape != (len(band.low) - 1, n_dims, size - 1) or band.high[-1] != n_frames:
        raise ValueError(f"weights {weights.shape} do not fit a design {design.shape} and its band")
    residual = np.dstack([-weights, np.ones_like(variance)]) / np.sqrt(2 * variance)[..., None]
    densities = np.zeros((len(weights), band.width))
    _subtract_squares(np.ascontiguousarray(design.T), residual, *band, densities)
    return densities - 0.5 * np.log(2 * np.pi * variance).sum(axis=1, keepdims=True)


def forward_backward(
    *, log_emission: Floats, log_duration: Floats, log_stay: Floats, band: Band
) -> StatePosterior:
    """Sum over all paths within the band, in O(S width K) time.

    Args:
        log_emission: (S, width) banded log densities.
        log_duration: (S, K + 1) log probabilities that a state lasts 0 to K frames.
        log_stay: (S,) what each frame beyond K adds to that.
        band: Where the boundaries may lie. At least one path in it must be possible.
    """
    n_states = len(band.low) - 1
    if log_emission.shape != (n_states, band.width) or not (
        len(log_duration) == len(log_stay) == n_states
    ):
        raise ValueError(f"need {n_states} states of width {band.width}; got {log_emission.shape}")
    # With running sums, the emissions of any run of frames are one difference.
    emitted = np.cumsum(log_emission, axis=1) - log_emission
    alpha = np.full((n_states + 1, band.width), -np.inf)
    alpha[0, 0] = 0
    chain = emitted, np.ascontiguousarray(log_duration), np.ascontiguousarray(log_stay), *band
    _forward(*chain, alpha)
    mass, changes, durations = (np.zeros(like.shape) for like in (alpha, emitted, log_duration))
    mass[-1, 0] = 1
    _backward(*chain, alpha, mass, changes, durations)
    return StatePosterior(float(alpha[-1, 0]), np.cumsum(changes, axis=1), durations)


@kernel(fastmath={"contract"})
def _subtract_squares(
    design: Floats, residual: Floats, low: Ints, high: Ints, densities: Floats
) -> None:
    errors = np.zeros(densities.shape[1])
    for s in range(len(residual)):
        row, count = densities[s], high[s + 1] - low[s]
        for d in range(design.shape[0]):
            for r in range(design.shape[1]):
                weight, values = residual[s, d, r], design[d, r, low[s] :]
                for t in range(count):
                    errors[t] += weight * values[t]
            for t in range(count):
                row[t] -= errors[t] * errors[t]
                errors[t] = 0


@kernel()
def _forward(
    emitted: Floats, log_duration: Floats, log_stay: Floats, low: Ints, high: Ints, alpha: Floats
) -> None:
    """Fill alpha[s, t - low[s]] = ln p(b[s] = t, the frames before t)."""
    longest = log_duration.shape[1] - 1
    entry = np.empty(emitted.shape[1])
    for s in range(len(emitted)):
        last, shift, durations = high[s] - low[s], low[s + 1] - low[s], log_duration[s]
        tail = -np.inf  # All the paths that have stayed for `longest` frames or more.
        for t in range(high[s + 1] - low[s] + 1):
            entry[t] = alpha[s, t] - emitted[s, t]
            tail += log_stay[s]
            if 0 <= t - longest <= last:
                tail = np.logaddexp(tail, entry[t - longest] + durations[longest])
            if t < shift:
                continue
            starts, peak = range(max(0, t - longest + 1), min(t, last) + 1), tail
            for u in starts:
                peak = max(peak, entry[u] + durations[t - u])
            if peak > -np.inf:
                total = math.exp(tail - peak) if tail - peak > _LOG_NEGLIGIBLE else 0.0
                for u in starts:
                    term = entry[u] + durations[t - u] - peak
                    if term > _LOG_NEGLIGIBLE:
                        total += math.exp(term)
                alpha[s + 1, t - shift] = peak + math.log(total) + emitted[s, t]


@kernel()
def _backward(
    emitted: Floats,
    log_duration: Floats,
    log_stay: Floats,
    low: Ints,
    high: Ints,
    alpha: Floats,
    mass: Floats,
    changes: Floats,
    durations: Floats,
) -> None:
    """Share each boundary's posterior `mass` among the starts that led to it; few have any."""
    longest = log_duration.shape[1] - 1
    for s in range(len(emitted) - 1, -1, -1):
        for end in range(high[s + 1] - low[s + 1] + 1):
            if mass[s + 1, end] < _NEGLIGIBLE:
                continue
            t = end + low[s + 1] - low[s]
            for u in range(min(t, high[s] - low[s]) + 1):
                capped = min(t - u, longest)
                term = log_duration[s, capped] + (t - u - capped) * log_stay[s]
                term += alpha[s, u] + emitted[s, t] - emitted[s, u] - alpha[s + 1, end]
                if term > _LOG_NEGLIGIBLE:
                    share = mass[s + 1, end] * math.exp(term)
                    mass[s, u] += share
                    changes[s, u] += share
                    changes[s, t] -= share
                    durations[s, capped] += share
