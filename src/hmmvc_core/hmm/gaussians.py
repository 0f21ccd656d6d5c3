"""Gaussian densities and their sufficient statistics.

With a frame's terms [1, x_i, x_i x_j] laid out as a vector, every log density is one matrix
product and every second-order statistic is another. Products run in the frames' own precision,
on blocks that fit the cache, and are added up in float64.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints, check_shapes
from hmmvc_core.compiled import kernel

PRIOR_FRAMES = 1.0  # Enough to define an empty state, too little to move a used one.
_BLOCK_FRAMES = 256
_RELATIVE_FLOOR = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class Gaussians:
    """K Gaussian densities in D dimensions."""

    means: Floats  # (K, D)
    covariances: Floats  # (K, D, D)
    diagonal: bool = False

    def __post_init__(self) -> None:
        check_shapes(self, means="K D", covariances="K D D")

    def __len__(self) -> int:
        return len(self.means)

    @classmethod
    def from_moments(
        cls, moments: Floats, *, diagonal: bool = False, prior_frames: float = PRIOR_FRAMES
    ) -> Self:
        """Fit to (K, 1 + D, 1 + D) `moments`, plus `prior_frames` of all states' pooled data.

        The prior keeps every covariance definite, however little data its state has.
        """
        pooled = moments.sum(axis=0) / moments[:, 0, 0].sum()
        smoothed = moments + prior_frames * pooled
        smoothed /= smoothed[:, :1, :1]
        means = smoothed[:, 0, 1:]
        covariances = smoothed[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
        identity = np.eye(means.shape[1])
        if prior_frames:  # Even the pooled data may be constant, or have fewer frames than D.
            variance = np.maximum(pooled.diagonal()[1:] - pooled[0, 1:] ** 2, _RELATIVE_FLOOR)
            covariances += identity * _RELATIVE_FLOOR * 10 * variance
        if diagonal:
            covariances *= identity
        return cls(means=means, covariances=covariances, diagonal=diagonal)

    def log_density(self, frames: Floats) -> Floats:
        """Map (T, D) frames to (T, K) log densities."""
        if frames.shape[1:] != self.means.shape[1:]:
            raise ValueError(f"frames must be (T, {self.means.shape[1]}); got {frames.shape}")
        origin = self.means.mean(axis=0)
        weights = self._term_weights.astype(frames.dtype)
        densities = np.empty((len(frames), len(self)), frames.dtype)
        for block, terms in _term_blocks(frames, origin, self.diagonal):
            np.matmul(terms.T, weights, out=densities[block])
        return densities

    def marginal(self, n_dims: int) -> "Gaussians":
        """The densities of the first `n_dims` dimensions."""
        return Gaussians(
            means=self.means[:, :n_dims],
            covariances=self.covariances[:, :n_dims, :n_dims],
            diagonal=self.diagonal,
        )

    @cached_property
    def _term_weights(self) -> Floats:
        """(terms, K): each log density as a quadratic form in [1, x - mean of the means]."""
        n_states, n_dims = self.means.shape
        offsets = self.means - self.means.mean(axis=0)
        precisions = np.linalg.inv(self.covariances)
        linear = np.einsum("kij,kj->ki", precisions, offsets)
        form = np.empty((n_states, n_dims + 1, n_dims + 1))
        form[:, 0, 0] = np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        form[:, 0, 0] += np.sum(linear * offsets, axis=1)
        form[:, 0, 1:] = -linear
        form[:, 1:, 1:] = precisions
        rows, columns = _term_indices(n_dims, self.diagonal)
        return np.ascontiguousarray(
            (form[:, rows, columns] * np.where(rows == columns, -0.5, -1)).T
        )


def weighted_moments(frames: Floats, weights: Floats, *, diagonal: bool = False) -> Floats:
    """Return (K, 1 + D, 1 + D) sums over t of weights[t, k] * z z', where z = [1, frames[t]].

    With `diagonal`, only the first row, the first column and the diagonal mean anything.
    """
    n_dims = frames.shape[1]
    origin = frames.mean(axis=0, dtype=np.float64)  # Single precision needs centred terms.
    rows, columns = _term_indices(n_dims, diagonal)
    sums = np.zeros((len(rows), weights.shape[1]))
    weights = weights.astype(frames.dtype, copy=False)
    for block, terms in _term_blocks(frames, origin, diagonal):
        sums += terms @ weights[block]
    centred = np.zeros((weights.shape[1], n_dims + 1, n_dims + 1))
    centred[:, rows, columns] = centred[:, columns, rows] = sums.T
    shift = np.eye(n_dims + 1)
    shift[1:, 0] = origin
    return shift @ centred @ shift.T


@cache
def _term_indices(n_dims: int, diagonal: bool) -> tuple[Ints, Ints]:
    """Which two entries of [1, x] each term multiplies."""
    rows, columns = np.triu_indices(n_dims + 1)
    kept = (rows == 0) | (rows == columns) | (not diagonal)
    return rows[kept], columns[kept]


def _term_blocks(frames: Floats, origin: Floats, diagonal: bool) -> Iterator[tuple[slice, Floats]]:
    """Yield (terms, frames) arrays for consecutive blocks; each overwrites the one before."""
    rows, columns = _term_indices(frames.shape[1], diagonal)
    frames = np.ascontiguousarray(frames)
    terms = np.empty((len(rows), _BLOCK_FRAMES), frames.dtype)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, min(start + _BLOCK_FRAMES, len(frames)))
        _fill_terms(frames[block], origin, rows, columns, terms)
        yield block, terms[:, : block.stop - start]


@kernel()
def _fill_terms(frames: Floats, origin: Floats, rows: Ints, columns: Ints, terms: Floats) -> None:
    n_frames, n_dims = frames.shape
    extended = np.empty((n_dims + 1, n_frames), frames.dtype)
    for t in range(n_frames):
        extended[0, t] = 1
        for d in range(n_dims):
            extended[d + 1, t] = frames[t, d] - origin[d]
    for term in range(len(rows)):
        left, right, product = extended[rows[term]], extended[columns[term]], terms[term]
        for t in range(n_frames):
            product[t] = left[t] * right[t]
