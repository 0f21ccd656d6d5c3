"""Sufficient statistics of D separate linear-Gaussian regressions, and what they determine.

A design is (T, R, D): for each frame and coefficient, a one, the other regressors and, last, the
value to predict. Its moments are the upper triangle of sum_t weight[t] z[t] z[t]^T, laid out as a
row of R (R + 1) / 2 runs of D numbers, so that the first column counts the frames.
"""

import math

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel

_RIDGE = 1e-9  # A frame. Keeps constant regressors solvable; designs are near unit variance.


def accumulate(design: Floats, *, frames: Ints, weights: Floats, rows: Ints, sums: Floats) -> None:
    """Add the moments of `design[frames[i]]`, times `weights[i]`, to `sums[rows[i]]`."""
    n_frames, size, n_dims = design.shape
    # Numba does not check bounds, so a bad index must stop here.
    if sums.shape[1] != width(size, n_dims) or not len(frames) == len(weights) == len(rows):
        raise ValueError(f"a design of shape {design.shape} does not fit sums of {sums.shape}")
    if np.any((frames < 0) | (frames >= n_frames) | (rows < 0) | (rows >= len(sums))):
        raise ValueError("a frame or a row is out of range")
    _accumulate(
        np.ascontiguousarray(design, np.float64),
        frames.astype(np.int64),
        weights.astype(np.float64),
        rows.astype(np.int64),
        sums,
    )


def width(size: int, n_dims: int) -> int:
    """How many numbers the moments of a (T, size, n_dims) design take."""
    return size * (size + 1) // 2 * n_dims


def matrices(moments: Floats, n_dims: int) -> Floats:
    """Unpack (M, F) moments into (M, D, R, R) symmetric matrices."""
    size = _size(moments, n_dims)
    rows, columns = np.triu_indices(size)
    entry = np.empty((size, size), np.int64)
    entry[rows, columns] = entry[columns, rows] = np.arange(len(rows))
    return moments.reshape(len(moments), -1, n_dims).transpose(0, 2, 1)[:, :, entry]


def fit(moments: Floats, variance_floor: Floats) -> tuple[Floats, Floats]:
    """Return the (M, D, R - 1) weights and (M, D) variances of highest likelihood."""
    full = matrices(moments / moments[:, :1], len(variance_floor))
    gram = full[..., :-1, :-1] + _RIDGE * np.eye(full.shape[-1] - 1)
    weights = np.linalg.solve(gram, full[..., :-1, -1:])[..., 0]
    return weights, np.maximum(_squared_error(full, weights), variance_floor)


def mean_and_deviation(moments: Floats, n_dims: int) -> tuple[Floats, Floats]:
    """Return the (M, D) mean and standard deviation of the predicted values themselves."""
    entries = (moments / moments[:, :1]).reshape(len(moments), -1, n_dims)
    mean = entries[:, _size(moments, n_dims) - 1]
    return mean, np.sqrt(np.maximum(entries[:, -1] - mean**2, 0))


def log_likelihood(moments: Floats, weights: Floats, variance: Floats) -> Floats:
    """Return the (M,) log-likelihood of the frames behind each row, under that row's model."""
    error = _squared_error(matrices(moments, variance.shape[1]), weights)
    return -0.5 * np.sum(moments[:, :1] * np.log(2 * np.pi * variance) + error / variance, axis=1)


def best_log_likelihood(moments: Floats, variance_floor: Floats) -> Floats:
    """Return `log_likelihood` under the models that `fit` gives, much faster: a tree's score."""
    size = _size(moments, len(variance_floor))
    return _best_log_likelihood(np.ascontiguousarray(moments), variance_floor, size)


def _size(moments: Floats, n_dims: int) -> int:
    size = math.isqrt(2 * moments.shape[1] // n_dims)
    if width(size, n_dims) != moments.shape[1]:
        raise ValueError(f"{moments.shape[1]} columns are not moments of {n_dims} coefficients")
    return size


def _squared_error(full: Floats, weights: Floats) -> Floats:
    residual = np.concatenate([-weights, np.ones_like(weights[..., :1])], axis=-1)
    return np.einsum("mdi,mdij,mdj->md", residual, full, residual)


@kernel(fastmath={"contract"})
def _accumulate(design: Floats, frames: Ints, weights: Floats, rows: Ints, sums: Floats) -> None:
    _, size, n_dims = design.shape
    for n in range(len(frames)):
        frame, weight, start = design[frames[n]], weights[n], 0
        for i in range(size):
            for j in range(i, size):
                run = sums[rows[n], start : start + n_dims]
                for d in range(n_dims):
                    run[d] += weight * frame[i, d] * frame[j, d]
                start += n_dims


@kernel(fastmath={"contract"}, error_model="numpy")
def _best_log_likelihood(moments: Floats, floor: Floats, size: int) -> Floats:
    """Eliminate the regressors one by one, which leaves the residual sum of squares last.

    Rows go through in blocks, so that every inner loop is long enough to be vectorised.
    """
    n_dims, n_entries, block = len(floor), size * (size + 1) // 2, max(1, 200 // len(floor))
    scores = np.empty(len(moments))
    work = np.empty((n_entries, block * n_dims))
    inverse = np.empty(block * n_dims)
    for first in range(0, len(moments), block):
        count = min(block, len(moments) - first)
        for m in range(count):
            scale = 1 / moments[first + m, 0]
            for entry in range(n_entries):
                source, target = moments[first + m, entry * n_dims :], work[entry, m * n_dims :]
                for d in range(n_dims):
                    target[d] = source[d] * scale
        pivot = 0
        for k in range(size - 1):
            for d in range(count * n_dims):
                inverse[d] = 1 / (abs(work[pivot, d]) + _RIDGE)
            entry = pivot + size - k
            for i in range(1, size - k):
                for j in range(i, size - k):
                    target, left, right = work[entry], work[pivot + i], work[pivot + j]
                    for d in range(count * n_dims):
                        target[d] -= left[d] * right[d] * inverse[d]
                    entry += 1
            pivot += size - k
        for m in range(count):
            total, product = n_dims * math.log(2 * math.pi), 1.0
            for d in range(n_dims):
                error = work[pivot, m * n_dims + d]
                total += 1.0 if error >= floor[d] else error / floor[d]
                product *= max(error, floor[d])
                if not 1e-200 < product < 1e200:  # One logarithm serves many coefficients.
                    total, product = total + math.log(product), 1.0
            scores[first + m] = -0.5 * moments[first + m, 0] * (total + math.log(product))
    return scores
