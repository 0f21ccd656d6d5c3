"""EM for large full-covariance mixtures, by the sparse steps of Neal and Hinton (1998).

In a hundred dimensions a frame belongs to one component or two, and has no chance with most.
A full E-step shortlists each frame's likeliest, and the steps after it look only at those. That
still raises a lower bound of the likelihood, which the next full step makes tight again.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.hmm import em
from hmmvc_core.hmm.gaussians import PRIOR_FRAMES, Gaussians
from hmmvc_core.hmm.inference import responsibilities
from hmmvc_core.hmm.mixture import Mixture
from hmmvc_core.parallel import Mapper, serial, summed

_STEPS_PER_SHORTLIST = 8
_REACH = 12.0  # Nats under a frame's best component, within which another is shortlisted.
_SLIGHT = 1e-4  # A smaller responsibility is left out of the statistics.
_STARVED = 0.25  # Of an equal share of the frames.
_FRAMES_PER_TASK = 16_384


def fit_sparse_mixture(
    frames: Floats,
    *,
    n_components: int,
    rng: np.random.Generator,
    iterations: int,
    prior_frames: float = PRIOR_FRAMES,
    mapper: Mapper = serial,
) -> Mixture:
    """Train on (T, D) frames from a k-means start. The curve has one entry for each full step."""
    blocks = np.array_split(frames, 2 * -(-len(frames) // (2 * _FRAMES_PER_TASK)))
    reached = -np.inf

    def full_step(before: Mixture) -> tuple[float, Mixture]:
        nonlocal reached
        for mixture in rebalanced(before), before:  # A small component may be worth its place.
            found = mapper(partial(_shortlist, mixture), blocks)
            log_likelihood = sum(part for part, _ in found) / len(frames)
            if log_likelihood >= reached:
                break
        reached = log_likelihood
        tasks = [(block, listed) for block, (_, listed) in zip(blocks, found, strict=True)]
        for _ in range(_STEPS_PER_SHORTLIST):
            mixture = sparse_step(mixture, tasks, prior_frames=prior_frames, mapper=mapper)
        return log_likelihood, mixture

    start = Mixture(
        weights=np.full(n_components, 1 / n_components),
        components=em.initial_gaussians([frames], n_components, rng),
    )
    mixture, curve = em.iterate(full_step, start, -(-iterations // _STEPS_PER_SHORTLIST))
    return replace(mixture, curve=curve)


def sparse_step(
    mixture: Mixture,
    tasks: Sequence[tuple[Floats, Bools]],
    *,
    prior_frames: float = PRIOR_FRAMES,
    mapper: Mapper = serial,
) -> Mixture:
    """One step of EM over blocks of (T, D) frames, each with its (T, K) shortlists."""
    roots = np.linalg.cholesky(mixture.components.covariances)
    log_peaks = np.log(mixture.weights) - np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    statistics = partial(_moments, mixture.components.means, np.linalg.inv(roots).mT, log_peaks)
    (moments,) = summed(statistics, tasks, mapper)
    return Mixture.from_moments(moments, prior_frames=prior_frames)


def rebalanced(mixture: Mixture) -> Mixture:
    """Give each starved component half of the heaviest, a move that EM itself cannot make."""
    weights, means = mixture.weights.copy(), mixture.components.means.copy()
    covariances = mixture.components.covariances.copy()
    for starved in np.flatnonzero(weights < _STARVED / len(weights)):
        heaviest = weights.argmax()
        variances, axes = np.linalg.eigh(covariances[heaviest])
        offset = axes[:, -1] * np.sqrt(variances[-1]) / 2
        halves = [starved, heaviest]
        weights[halves] = weights[halves].mean()
        means[halves] = means[heaviest] + [offset, -offset]
        covariances[halves] = covariances[heaviest] - np.outer(offset, offset)
    return Mixture(weights=weights, components=Gaussians(means=means, covariances=covariances))


def _shortlist(mixture: Mixture, frames: Floats) -> tuple[float, Bools]:
    log_joint = mixture.log_joint(frames)
    listed = log_joint >= log_joint.max(axis=1, keepdims=True) - _REACH
    return responsibilities(log_joint)[0], listed


def _moments(
    means: Floats, whiteners: Floats, log_peaks: Floats, task: tuple[Floats, Bools]
) -> tuple[Floats]:
    frames, listed = task
    means, whiteners = means.astype(frames.dtype), whiteners.astype(frames.dtype)
    log_joint = np.where(listed, 0, -np.inf).astype(frames.dtype)
    contested = listed & (listed.sum(axis=1, keepdims=True) > 1)
    for k, rows in enumerate(map(np.flatnonzero, contested.T)):
        white = (frames[rows] - means[k]) @ whiteners[k]
        log_joint[rows, k] = log_peaks[k] - np.einsum("td,td->t", white, white) / 2
    weights = responsibilities(log_joint)[1].T

    n_components, n_dims = means.shape
    centred = np.empty((n_components, n_dims + 1, n_dims + 1))  # Single precision needs centring.
    for k, rows in enumerate(map(np.flatnonzero, weights > _SLIGHT)):
        extended = np.ones((len(rows), n_dims + 1), frames.dtype)
        np.subtract(frames[rows], means[k], out=extended[:, 1:])
        extended *= np.sqrt(weights[k, rows, None])
        centred[k] = extended.T @ extended
    shift = np.tile(np.eye(n_dims + 1), (n_components, 1, 1))
    shift[:, 1:, 0] = means
    return (shift @ centred @ shift.mT,)
