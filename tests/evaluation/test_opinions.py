"""Every rating here is made up."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from hmmvc_core.evaluation.opinions import Rating, opinions, rank_tests


def made_up(**scores):
    """Ratings from each system's (listeners, sentences) scores."""
    return [
        Rating(listener=str(listener), system=system, sentence=str(sentence), score=int(score))
        for system, grid in scores.items()
        for (listener, sentence), score in np.ndenumerate(grid)
    ]


def test_opinions_give_means_and_medians_best_first():
    ranking = opinions(made_up(poor=[[1, 1], [2, 5]], good=[[4, 5], [5, 5]]))
    summary = [(each.system, each.interval.mean, each.median, each.n_ratings) for each in ranking]
    assert summary == [("good", 4.75, 5, 4), ("poor", 2.25, 1.5, 4)]


def test_rank_tests_equal_the_count_over_all_signs_even_with_ties():
    rng = np.random.default_rng(1)
    first, second = rng.integers(2, 6, (8, 3)), rng.integers(1, 5, (8, 3))
    [test] = rank_tests(made_up(a=first, b=second), ["a", "b"])

    gaps = (first - second).sum(axis=1)  # Whole numbers, so that ties are exact.
    ranks = stats.rankdata(np.abs(gaps[gaps != 0]))
    assert len(set(ranks)) < len(ranks)
    sums = np.array(list(product([-1, 1], repeat=len(ranks)))) @ ranks
    assert test.p == pytest.approx(np.mean(np.abs(sums) >= abs(np.sign(gaps[gaps != 0]) @ ranks)))
    assert test.difference == pytest.approx(gaps.mean() / 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("other", [[[1] * 50], [[5] * 50] * 3])
def test_one_listener_or_no_difference_proves_nothing(other):
    [test] = rank_tests(made_up(a=[[5] * 50] * 3, b=other), ["a", "b"])
    assert (test.p, test.n_listeners) == (1, len(other))


def test_systems_without_a_common_listener_are_not_tested():
    assert rank_tests(made_up(a=[[3]]), ["a", "b"]) == []


def test_one_listener_gets_no_interval():
    [alone] = opinions(made_up(a=[[1, 3, 5]]))
    [both] = opinions(made_up(a=[[1, 3, 5]] * 2))
    assert np.isnan(alone.interval.low)
    assert both.interval.low < alone.interval.mean == 3
