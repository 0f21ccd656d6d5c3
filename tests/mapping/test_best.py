from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from talkers import error, parallel_pairs

from hmmvc_core.mapping import best
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.best import Ensemble, Recipe
from hmmvc_core.mapping.context import averaged, in_context, intonation
from hmmvc_core.mapping.lse import LeastSquares
from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.network_training import fit_network, gradient
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.speech.features import Features

SMALL = Recipe(hidden=(32, 32), steps=300)


@pytest.mark.parametrize("widths", [(3, 2), (3, 4, 1), (2, 3, 4, 3, 2)])
def test_gradient_equals_finite_differences(widths):
    rng = np.random.default_rng(0)
    parameters = rng.normal(size=len(Network.initial(widths, rng).parameters))
    inputs, targets = rng.normal(size=(5, widths[0])), rng.normal(size=(5, widths[-1]))

    def loss(values):
        misses = Network(widths=widths, parameters=values).predict(inputs) - targets
        return np.sqrt(np.sum(misses**2, axis=1) + 0.01).sum()

    steps = 1e-6 * np.eye(len(parameters))
    expected = [(loss(parameters + step) - loss(parameters - step)) / 2e-6 for step in steps]
    found = gradient(Network(widths=widths, parameters=parameters), inputs, targets)
    np.testing.assert_allclose(found, expected, atol=2e-3)  # Training approximates tanh.


def test_a_unit_is_z_times_the_sigmoid_of_2_z_however_large_z_is():
    z = np.r_[np.linspace(-9, 9, 2001), -1e20, 1e20].astype(np.float32)[:, None]
    identity = Network(widths=(1, 1, 1), parameters=np.array([0, 1, 0, 1, 0], np.float32))
    np.testing.assert_allclose(identity.predict(z), z * expit(2 * z), rtol=1e-5, atol=3e-5)


def test_training_finds_a_function_that_no_line_fits():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (2000, 1)).astype(np.float32)
    network = fit_network(x, abs(x), hidden=(16,), steps=600, weight_decay=0, rng=rng)
    assert np.abs(network.predict(x) - abs(x)).mean() < 0.05


def test_adapting_leaves_the_start_alone_and_decays_toward_it():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (500, 1)).astype(np.float32)
    start = fit_network(x, abs(x), hidden=(8,), steps=300, weight_decay=0, rng=rng)
    before = start.predict(x)
    free, held = (
        fit_network(x, -abs(x), hidden=(), steps=600, weight_decay=decay, rng=rng, start=start)
        for decay in (0, 150)
    )
    np.testing.assert_array_equal(start.predict(x), before)
    assert np.abs(free.predict(x) + abs(x)).mean() < 0.2
    assert np.abs(held.predict(x) - before).mean() < 0.2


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


def test_intonation_ignores_the_level_and_bridges_unvoiced_frames():
    f0 = np.array([0, 100, 0, 200, 200, 0.0])
    np.testing.assert_allclose(intonation(f0), [-1, -1, -0.5, 0, 0, 0])
    np.testing.assert_allclose(intonation(1.3 * f0), intonation(f0), atol=1e-12)


def test_a_sample_is_spread_over_the_corpus_and_never_empty():
    pairs = parallel_pairs(0, 10, n_frames=100)
    assert subsample(pairs, 500) == pairs[::2]
    assert subsample(pairs, 1) == pairs[:1]
    assert subsample(pairs, 10**6) == pairs


def test_beats_lse_on_unseen_sentences():
    training, unseen = Training(pairs=parallel_pairs(0, 20), states=4), parallel_pairs(1, 5)
    assert error(Ensemble.fit(training, SMALL), unseen) < 0.8 * error(
        LeastSquares.fit(training), unseen
    )


def test_the_units_of_features_do_not_matter():
    def rescaled(pair):
        sides = (Features.from_frames(1000 * u.cepstra + 5000) for u in (pair.source, pair.target))
        return type(pair)(*sides, pair.path)

    pairs, recipe = parallel_pairs(0, 6), replace(SMALL, steps=50)
    plain = error(Ensemble.fit(Training(pairs=pairs, states=2), recipe), pairs)
    pairs = list(map(rescaled, pairs))
    scaled = error(Ensemble.fit(Training(pairs=pairs, states=2), recipe), pairs)
    assert scaled / 1000 == pytest.approx(plain, rel=0.02)


def test_a_corpus_too_large_to_hold_is_sampled(monkeypatch):
    monkeypatch.setattr(best, "_MAX_EXAMPLES", 1000)
    sizes, fit_network = [], best.fit_network

    def counting(inputs, *others, **options):
        sizes.append(len(inputs))
        return fit_network(inputs, *others, **options)

    monkeypatch.setattr(best, "fit_network", counting)
    Ensemble.fit(Training(pairs=parallel_pairs(0, 30), states=2), replace(SMALL, steps=5))
    assert sizes == pytest.approx([1000] * SMALL.members, rel=0.1)


def test_size_follows_the_data():
    pairs = parallel_pairs(0, 1)
    few, many = Recipe.for_pairs(pairs * 10), Recipe.for_pairs(pairs * 300)
    assert few.steps < many.steps
    assert few.linear_share > many.linear_share
    assert len(few.spans) < len(many.spans)
