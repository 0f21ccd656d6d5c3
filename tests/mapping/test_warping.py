import numpy as np
import pysptk
import pytest

from hmmvc_core.mapping.warping import closest_warping, warping_matrix


@pytest.mark.parametrize("warp", [-0.2, 0, 0.11])
@pytest.mark.parametrize(("n_inputs", "n_outputs"), [(1, 1), (24, 24), (24, 40), (40, 24)])
def test_warping_equals_sptk(warp, n_inputs, n_outputs):
    expected = pysptk.freqt(np.eye(n_inputs + 1), n_outputs, -warp)[1:, 1:]
    np.testing.assert_allclose(warping_matrix(warp, n_inputs, n_outputs), expected, atol=1e-6)


def test_the_warp_between_two_speakers_is_found_whatever_their_means():
    rng = np.random.default_rng(0)
    source, true = rng.normal(size=(500, 24)) / np.arange(1, 25), warping_matrix(0.11, 24, 24)
    target = source @ true + 0.1 * rng.normal(size=source.shape) + 3
    np.testing.assert_allclose(closest_warping(source - 2, target), true, atol=1e-6)
