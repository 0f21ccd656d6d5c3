import numpy as np
import pytest
from scipy.special import expit

from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.network_training import fit_network, gradient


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
