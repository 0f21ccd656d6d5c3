"""What `best`, `ar` and `trajectory-gmm` must all survive."""

import numpy as np
import pytest
from talkers import parallel_pairs, threaded

from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.methods import METHODS
from hmmvc_core.speech.features import Features
from hmmvc_core.storage import store


@pytest.fixture(params=["best", "ar", "trajectory-gmm"])
def fit(request):
    return METHODS[request.param].load().fit


def test_two_pairs_with_32_states_convert_anything_alike_when_threaded_and_stored(fit, tmp_path):
    pairs = parallel_pairs(0, 2, n_frames=80, n_dims=24)
    mapping = fit(Training(pairs=pairs, states=32))
    store.write(tmp_path / "model.h5", fit(Training(pairs=pairs, states=32, mapper=threaded)))
    stored = store.read(tmp_path / "model.h5", type(mapping))
    frames = pairs[0].source.cepstra
    for odd in frames, frames[:1], frames[:2], 0 * frames, 100 * frames:
        converted = mapping.convert(Features.from_frames(odd))
        assert converted.shape == odd.shape
        assert np.isfinite(converted).all()
        np.testing.assert_array_equal(stored.convert(Features.from_frames(odd)), converted)


@pytest.mark.parametrize(("n_frames", "n_dims"), [(1, 1), (30, 2)])
def test_constant_features_give_the_constant(fit, n_frames, n_dims):
    source, target = (Features.from_frames(np.full((n_frames, n_dims), c)) for c in (2.0, -3.0))
    pair = Pair(source, target, np.column_stack([np.arange(n_frames)] * 2))
    converted = fit(Training(pairs=[pair], states=3)).convert(source)
    np.testing.assert_allclose(converted, -3, atol=0.1)


def test_default_states_grow_with_the_data_up_to_a_limit():
    states = [METHODS["trajectory-gmm"].default_states(n) for n in (1, 10, 150, 6000)]
    assert states == [3, 8, 32, 32]
    assert METHODS["lse"].default_states(1) == 30
