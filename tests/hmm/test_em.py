import pytest

from hmmvc_core.hmm import em


def steps_taken(curve):
    return em.iterate(lambda index: (curve[index], index + 1), 0, len(curve))[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("last_change", [5e-4, 0, -1e-6])
def test_em_ends_quietly_when_the_likelihood_stays(last_change):
    assert steps_taken([1, 2, 2 + last_change, 3]) == 3


@pytest.mark.parametrize("fall", [5e-4, 1])
def test_a_fall_is_a_warning_and_no_convergence(fall):
    with pytest.warns(em.FallingLikelihoodWarning, match="fewer states"):
        assert steps_taken([1, 2, 2 - fall, 3]) == 4
