import numpy as np
import pytest

from hmmvc_core.alignment import dtw
from hmmvc_core.alignment.dtw import path_distances, warping_path


def every_path(i, j):
    if i == j == 0:
        return [[(0, 0)]]
    before = [(a, b) for a, b in [(i - 1, j - 1), (i - 1, j), (i, j - 1)] if min(a, b) >= 0]
    return [[*path, (i, j)] for cell in before for path in every_path(*cell)]


def warped_pair(n_frames):
    rng = np.random.default_rng(0)
    source = np.repeat(rng.normal(size=(n_frames // 30, 8)), 30, axis=0)
    source += 0.3 * rng.normal(size=source.shape)
    return source, np.repeat(source, rng.integers(1, 3, len(source)), axis=0)


def assert_valid(path, source, target):
    assert path[0].tolist() == [0, 0]
    assert path[-1].tolist() == [len(source) - 1, len(target) - 1]
    assert {tuple(step) for step in np.diff(path, axis=0)} <= {(0, 1), (1, 0), (1, 1)}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 4), (4, 1), (3, 6), (6, 5)])
def test_the_path_is_the_cheapest_of_all(n, m, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(n, 3)), rng.normal(size=(m, 3))
    cheapest = min(
        every_path(n - 1, m - 1), key=lambda path: sum(np.linalg.norm(x[i] - y[j]) for i, j in path)
    )
    np.testing.assert_array_equal(warping_path(x, y), cheapest)


def test_a_warped_copy_is_matched_exactly_across_blocks():
    source, target = warped_pair(300)
    path = warping_path(source, target)
    assert_valid(path, source, target)
    assert path_distances(source, target, path).max() == 0


def test_a_pair_too_long_for_one_matrix_gets_the_same_path(monkeypatch):
    source, target = warped_pair(6000)
    whole = warping_path(source, target)
    monkeypatch.setattr(dtw, "MAX_EXACT_CELLS", 2**22)
    np.testing.assert_array_equal(warping_path(source, target), whole)


def test_a_pair_too_long_even_for_a_coarse_matrix_is_still_matched(monkeypatch):
    source, target = warped_pair(12_000)
    monkeypatch.setattr(dtw, "MAX_EXACT_CELLS", 2**19)
    path = warping_path(source, target)
    assert_valid(path, source, target)
    assert path_distances(source, target, path).max() == 0


def test_fastdtw_gives_a_valid_path_that_is_no_cheaper():
    x, y = np.random.default_rng(0).normal(size=(2, 60, 3))
    path = warping_path(x, y, approximate=True)
    assert_valid(path, x, y)
    assert path_distances(x, y, path).sum() >= path_distances(x, y, warping_path(x, y)).sum()
