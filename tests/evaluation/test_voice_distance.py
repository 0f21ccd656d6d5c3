import numpy as np
import pytest
from scipy.linalg import sqrtm

from hmmvc_core.evaluation.distortion import DB_PER_UNIT
from hmmvc_core.evaluation.voice_distance import voice_distance
from hmmvc_core.speech.features import Features


def utterances(frames):
    return [Features.from_frames(part) for part in np.array_split(frames, 3)]


def test_it_follows_the_definition():
    rng = np.random.default_rng(0)
    x, y = (rng.normal(size=(n, 5)) @ rng.normal(size=(5, 5)) + n / 100 for n in (200, 300))
    first, second = np.cov(x.T, bias=True), np.cov(y.T, bias=True)
    squared = np.sum((x.mean(axis=0) - y.mean(axis=0)) ** 2)
    squared += np.trace(first + second - 2 * sqrtm(first @ second).real)
    expected = DB_PER_UNIT * np.sqrt(squared)
    assert voice_distance(utterances(x), utterances(y)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("n_frames", [3, 100])
def test_the_order_of_frames_is_nothing_and_a_shift_is_its_distortion(n_frames):
    frames = np.random.default_rng(0).normal(size=(n_frames, 4))
    distance = voice_distance(utterances(frames), utterances(frames[::-1] + 0.5))
    assert distance == pytest.approx(DB_PER_UNIT, rel=1e-4)
