import numpy as np
import pytest
from scipy.signal import lfilter

from hmmvc_core.mapping.context import averaged, decayed, in_context, upsampled


@pytest.mark.parametrize("window", [(0, 1), (2, 1), (0, 3), (-3, 5), (16, 9), (0, 101)])
@pytest.mark.parametrize("n_frames", [1, 2, 12])
def test_window_means_equal_their_definition(window, n_frames):
    frames = np.random.default_rng(0).normal(size=(n_frames, 2))
    offset, width = window
    reach = np.arange(width) - width // 2 + offset
    expected = [frames[np.clip(t + reach, 0, n_frames - 1)].mean(axis=0) for t in range(n_frames)]
    np.testing.assert_allclose(averaged(frames, window), expected, atol=1e-12)
    beside = in_context(frames, [(0, 1), window])
    np.testing.assert_allclose(beside, np.hstack([frames, expected]), atol=1e-12)


def test_a_decayed_mean_is_a_one_pole_filter_of_the_past():
    frames = np.random.default_rng(0).normal(size=(20, 3))
    np.testing.assert_allclose(decayed(frames, 0.8), lfilter([0, 0.2], [1, -0.8], frames, axis=0))


@pytest.mark.parametrize(("stride", "n_frames"), [(1, 4), (2, 1), (2, 6), (2, 7), (3, 8)])
def test_upsampling_is_linear_interpolation(stride, n_frames):
    times = np.arange(0, n_frames, stride)
    values = np.random.default_rng(0).normal(size=len(times))
    expected = np.interp(np.arange(n_frames), times, values)
    np.testing.assert_allclose(upsampled(values[:, None], stride, n_frames)[:, 0], expected)
