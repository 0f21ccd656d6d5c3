import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hmmvc_core.alignment.neighbours import Matches, nearest


@pytest.mark.parametrize(("n_queries", "n_bank"), [(1, 1), (7, 3), (900, 5000)])
def test_nearest_equals_sorting_all_distances(n_queries, n_bank):
    rng = np.random.default_rng(0)
    queries, bank = rng.normal(size=(n_queries, 6)), rng.normal(size=(n_bank, 6))
    rows, distances = nearest(queries, bank, 5)
    expected = cdist(queries, bank, "sqeuclidean")
    np.testing.assert_allclose(distances, np.sort(expected)[:, :5], atol=1e-4)
    np.testing.assert_allclose(distances, np.take_along_axis(expected, rows, axis=1), atol=1e-4)


def test_links_that_agree_copy_a_passage():
    other = np.random.default_rng(0).normal(size=(100, 3))
    frames = np.arange(0, 40, 4)
    matches = Matches.from_rows(frames, frames[:, None] + 30, np.ones(len(frames)))
    rebuilt, weights = matches.assembled(other, 50, reach=3)
    np.testing.assert_allclose(rebuilt[:40], other[30:70], atol=1e-6)
    assert not weights[40:].any()


def test_partners_count_by_their_weights_and_stay_inside_their_recording():
    matches = Matches.from_rows(np.array([1]), np.array([[0, 2]]), np.array([[3.0, 1.0]]))
    rebuilt, _ = matches.assembled(np.array([[0.0], [10.0], [20.0]]), 3, reach=1)
    assert rebuilt[:, 0].tolist() == [10, 5, 10]
