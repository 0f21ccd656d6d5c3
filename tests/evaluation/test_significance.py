from itertools import product

import numpy as np
import pytest
from scipy import stats

from hmmvc_core.evaluation import significance
from hmmvc_core.evaluation.significance import fewest_for_significance, holm, signed_rank_p


@pytest.mark.parametrize("count", [0, 1, 2, 5, 9, 14])
def test_p_is_the_share_of_all_signings_even_with_ties_and_zeros(count):
    for gaps in np.random.default_rng(count).integers(-2, 4, (10, count)):
        ranks = stats.rankdata(np.abs(gaps[gaps != 0]))
        sums = np.array([np.dot(signs, ranks) for signs in product([-1, 1], repeat=len(ranks))])
        expected = np.mean(np.abs(sums) >= abs(np.sign(gaps[gaps != 0]) @ ranks))
        assert signed_rank_p(gaps / 3) == pytest.approx(expected)


def test_four_of_fourteen_with_a_preference_prove_nothing():
    assert signed_rank_p(np.array([1.0] * 4 + [0] * 10)) == 0.125


def test_equal_gaps_give_the_sign_test():
    gaps = np.array([1.0] * 120 + [-1] * 80)
    assert signed_rank_p(gaps) == pytest.approx(stats.binomtest(120, 200).pvalue)


def test_the_normal_distribution_takes_over_without_a_jump(monkeypatch):
    gaps = np.random.default_rng(0).normal(0.1, 1, significance.MAX_EXACT).round(1)
    exact = signed_rank_p(gaps)
    monkeypatch.setattr(significance, "MAX_EXACT", 0)
    assert signed_rank_p(gaps) == pytest.approx(exact, abs=0.001)
    assert signed_rank_p(gaps) == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_holm_steps_down_and_never_reorders():
    adjusted = holm(np.array([0.04, 0.01, 0.03, 0.005, 0.9]))
    assert adjusted == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]


@pytest.mark.parametrize("n_tests", [1, 3, 6, 100])
def test_fewer_than_the_fewest_can_never_be_significant(n_tests):
    count = fewest_for_significance(n_tests)
    enough, too_few = (n_tests * signed_rank_p(np.ones(n)) for n in (count, count - 1))
    assert enough < 0.05 <= too_few
