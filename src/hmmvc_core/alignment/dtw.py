"""Dynamic time warping under the Euclidean distance.

A path is a list of index pairs from (0, 0) to the last frames, in which each step advances one
index or both by one. Its cost is the sum of the distances between the frames that it pairs.
"""

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel

MAX_EXACT_CELLS = 2**28  # One byte each: about 80 seconds of speech on both sides.
_BLOCK_ROWS = 128
_BOTH, _SOURCE, _TARGET = 0, 1, 2  # Which index the step into a cell advanced.


def warping_path(source: Floats, target: Floats, *, approximate: bool = False) -> Ints:
    """Return the (L, 2) cheapest path between (N, D) and (M, D) frames.

    FastDTW (Salvador and Chan, 2007) approximates it on request. A pair that is too long for a
    matrix of steps is cut where it matches at a coarse rate, and each part is exact. FastDTW
    finds that match if even the coarse matrix is too large.
    """
    if min(len(source), len(target)) == 0 or source.shape[1:] != target.shape[1:]:
        raise ValueError(f"cannot align frames of shapes {source.shape} and {target.shape}")
    if approximate:
        return _fast_path(source, target, radius=1)
    if len(source) * len(target) > MAX_EXACT_CELLS:
        return _path_in_parts(source, target)
    return _exact_path(source, target)


def path_distances(source: Floats, target: Floats, path: Ints) -> Floats:
    """Return the (L,) distances between the frames that a path pairs."""
    return np.linalg.norm(source[path[:, 0]] - target[path[:, 1]], axis=1)


def _exact_path(source: Floats, target: Floats) -> Ints:
    # |x - y|^2 = [x, |x|^2, 1] . [-2y, 1, |y|^2], so a block of distances is one product.
    origin = source.mean(axis=0, dtype=np.float64)
    x, y = source - origin, target - origin
    left = np.column_stack([x, np.sum(x * x, axis=1), np.ones(len(x))])
    right = np.vstack([-2 * y.T, np.ones(len(y)), np.sum(y * y, axis=1)])
    steps = np.empty((len(x), len(y)), np.uint8)
    cost = np.full(len(y) + 1, np.inf)
    cost[0] = 0
    for start in range(0, len(x), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        _advance(left[rows] @ right, cost, steps[rows])
    return _trace_back(steps)


def _path_in_parts(source: Floats, target: Floats) -> Ints:
    pooling = 20
    coarse = [np.add.reduceat(x, np.arange(0, len(x), pooling)) for x in (source, target)]
    fits = len(coarse[0]) * len(coarse[1]) <= MAX_EXACT_CELLS
    guide = pooling * (_exact_path(*coarse) if fits else _fast_path(coarse[0], coarse[1], radius=8))
    reach = int(MAX_EXACT_CELLS**0.5) // pooling // 4
    ends = [*guide[reach::reach], (len(source) - 1, len(target) - 1)]
    path = np.zeros((1, 2), np.int64)
    for source_end, target_end in ends:
        # The guide is only roughly right, so each part redoes the end of the part before.
        kept = max(0, len(path) - reach * pooling // 4)
        i, j = path[kept]
        part = _exact_path(source[i : source_end + 1], target[j : target_end + 1])
        path = np.concatenate([path[:kept], part + path[kept]])
    return path


def _fast_path(source: Floats, target: Floats, radius: int) -> Ints:
    from fastdtw import fastdtw

    return np.array(fastdtw(source, target, radius=radius, dist=2)[1])


@kernel()
def _advance(squared: Floats, cost: Floats, steps: Ints) -> None:
    """Carry one row of cheapest costs, whose first entry is a border, down a block of rows."""
    n_rows, n_columns = squared.shape
    distance, from_above = np.empty(n_columns), np.empty(n_columns)
    for i in range(n_rows):
        # What depends only on the row above comes first, in a loop that can be vectorised.
        for j in range(n_columns):
            distance[j] = np.sqrt(abs(squared[i, j]))
            steps[i, j] = _BOTH if cost[j] <= cost[j + 1] else _SOURCE
            from_above[j] = cost[j] if cost[j] <= cost[j + 1] else cost[j + 1]
        cost[0] = latest = np.inf
        for j in range(n_columns):
            latest = distance[j] + (latest if latest < from_above[j] else from_above[j])
            cost[j + 1] = latest
        for j in range(n_columns):
            steps[i, j] = _TARGET if cost[j] < from_above[j] else steps[i, j]


@kernel()
def _trace_back(steps: Ints) -> Ints:
    i, j = steps.shape[0] - 1, steps.shape[1] - 1
    path = np.zeros((i + j + 1, 2), np.int64)
    position = len(path) - 1
    while i > 0 or j > 0:
        path[position, 0], path[position, 1] = i, j
        # NaN frames would otherwise lead the path out of the matrix.
        step = _TARGET if i == 0 else _SOURCE if j == 0 else steps[i, j]
        i -= step != _TARGET
        j -= step != _SOURCE
        position -= 1
    return path[position:]
