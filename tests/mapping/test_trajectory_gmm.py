import numpy as np
import pytest
from scipy.linalg import block_diag
from talkers import error, parallel_pairs

from hmmvc_core.hmm.gaussians import Gaussians
from hmmvc_core.hmm.mixture import Mixture, fit_mixture, mixture_step
from hmmvc_core.hmm.sparse_mixture import fit_sparse_mixture, rebalanced, sparse_step
from hmmvc_core.mapping import trajectory_gmm
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.context import with_deltas
from hmmvc_core.mapping.joint_gmm import JointMixture
from hmmvc_core.mapping.trajectory_gmm import Trajectory, likeliest_trajectory


@pytest.fixture(scope="module")
def clusters():
    rng = np.random.default_rng(0)
    return 3 * rng.normal(size=(5, 6))[rng.integers(5, size=3000)] + rng.normal(size=(3000, 6))


@pytest.mark.parametrize("n_frames", [1, 2, 3, 4, 9])
@pytest.mark.parametrize("n_dims", [1, 3])
def test_trajectory_equals_a_dense_solution(n_frames, n_dims):
    rng = np.random.default_rng(0)
    means = rng.normal(size=(n_frames, 2 * n_dims))
    roots = rng.normal(size=(n_frames, 2 * n_dims, 4 * n_dims))
    precisions = roots @ roots.mT
    units = np.eye(n_frames * n_dims).reshape(-1, n_frames, n_dims)
    windows = np.column_stack([with_deltas(unit).ravel() for unit in units])
    weighted = windows.T @ block_diag(*precisions)
    expected = np.linalg.solve(weighted @ windows, weighted @ means.ravel())
    np.testing.assert_allclose(likeliest_trajectory(means, precisions).ravel(), expected, atol=1e-9)


def test_a_sparse_step_with_full_shortlists_is_plain_em(clusters):
    start = fit_mixture([clusters], n_components=4, rng=np.random.default_rng(0), iterations=1)
    _, expected = mixture_step(start, [clusters])
    found = sparse_step(start, [(clusters, np.ones((len(clusters), 4), bool))])
    np.testing.assert_allclose(found.weights, expected.weights, atol=1e-4)
    np.testing.assert_allclose(found.components.means, expected.components.means, atol=1e-3)
    np.testing.assert_allclose(
        found.components.covariances, expected.components.covariances, atol=5e-3
    )


def test_sparse_training_climbs_as_high_as_plain_em(clusters):
    options = {"n_components": 4, "iterations": 30}
    sparse = fit_sparse_mixture(clusters, rng=np.random.default_rng(0), **options)
    plain = fit_mixture([clusters], rng=np.random.default_rng(0), **options)
    assert np.all(np.diff(sparse.curve) > -1e-4)
    assert mixture_step(sparse, [clusters])[0] > mixture_step(plain, [clusters])[0] - 0.01


@pytest.mark.parametrize("seed", range(4))
def test_no_component_is_wasted_on_a_few_strays(seed):
    rng = np.random.default_rng(seed)
    centres = np.repeat([[-4.0, 0], [4, 0], [0, 30]], [1000, 1000, 3], axis=0)
    frames = centres + rng.normal(size=centres.shape)
    start = Mixture(
        weights=np.array([0.999, 0.001]),
        components=Gaussians(
            means=np.array([[0.0, 0], [0, 30]]), covariances=np.array([np.diag([17, 1]), np.eye(2)])
        ),
    )
    mixture = rebalanced(start)
    assert mixture.weights @ mixture.components.means == pytest.approx([0, 0])
    for _ in range(40):
        _, mixture = mixture_step(mixture, [frames])
    assert sorted(mixture.components.means[:, 0]) == pytest.approx([-4, 4], abs=0.2)


def test_a_small_but_distant_cluster_keeps_its_component():
    rng = np.random.default_rng(0)
    frames = rng.normal(size=(4000, 6))
    frames[::50] += 300
    options = {"n_components": 4, "iterations": 48, "prior_frames": 0.01}
    assert np.all(np.diff(fit_sparse_mixture(frames, rng=rng, **options).curve) > -0.01)


def test_beats_the_frame_by_frame_mixture_and_shows_no_seams(monkeypatch):
    training, unseen = Training(pairs=parallel_pairs(0, 20), states=4), parallel_pairs(1, 5)
    mapping = Trajectory.fit(training)
    assert error(mapping, unseen) < error(JointMixture.fit(training), unseen)
    (long,) = parallel_pairs(2, 1, n_frames=1500)
    whole = mapping.convert(long.source)
    monkeypatch.setattr(trajectory_gmm, "_BLOCK_FRAMES", 400)
    np.testing.assert_allclose(mapping.convert(long.source), whole, atol=1e-4)
