"""`trajectory-gmm`: the maximum-likelihood trajectory of Toda, Black and Tokuda (2007)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solveh_banded

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.hmm.mixture import Mixture
from hmmvc_core.hmm.sparse_mixture import fit_sparse_mixture
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.context import with_deltas
from hmmvc_core.mapping.linear import LinearMaps
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.speech.features import Features

# Thin data need a strong prior. With ample data even a few frames of it blur the narrow components,
# so it falls with the square of the data, and is one frame at this many.
_UNIT_PRIOR_FRAMES = 45_000
_MAX_PRIOR_FRAMES = 200.0
_MAX_FRAMES = 1_000_000  # Over an hour of speech.
_STEPS_PER_ITERATION = 4  # Sparse steps are cheap, and this mixture converges slowly.
_BLOCK_FRAMES, _MARGIN_FRAMES = 2000, 200  # A frame's pull has died out long before the margin.


@dataclass(frozen=True, eq=False, kw_only=True)
class Trajectory(Mapping):
    """A full-covariance mixture of both speakers' cepstra and deltas, read as p(Y | X).

    Each frame takes its likeliest component (the paper's Eq. 37), and the output is the static
    sequence whose frames and deltas are likeliest under those (Eq. 39).
    """

    mixture: Mixture  # Of the source's cepstra and deltas.
    maps: LinearMaps
    precisions: Floats  # (K, 2 D, 2 D) of the target's, given the source's.

    def __post_init__(self) -> None:
        self.maps.check_states(self.mixture.components)
        sizes = dict(zip("KY", self.maps.offsets.shape, strict=True))
        check_shapes(self, sizes, precisions="K Y Y")

    @classmethod
    def fit(cls, training: Training) -> Self:
        joint = fit_joint_mixture(training)
        n_inputs = joint.components.means.shape[1] // 2
        return cls(
            mixture=joint.marginal(n_inputs),
            maps=LinearMaps.from_joint(joint.components, n_inputs),
            precisions=np.linalg.inv(joint.components.covariances)[:, n_inputs:, n_inputs:],
        )

    def convert(self, source: Features) -> Floats:
        frames = with_deltas(source.cepstra)
        parts = []
        for start in range(0, len(frames), _BLOCK_FRAMES):
            before = min(start, _MARGIN_FRAMES)
            block = frames[start - before : start + _BLOCK_FRAMES + _MARGIN_FRAMES]
            chosen = self.mixture.log_joint(block).argmax(axis=1)
            means = self.maps.blend(block, np.eye(len(self.precisions))[chosen])
            parts.append(
                likeliest_trajectory(means, self.precisions[chosen])[before:][:_BLOCK_FRAMES]
            )
        return np.concatenate(parts)


def fit_joint_mixture(training: Training) -> Mixture:
    """Train the mixture of `joint_frames`."""
    frames = np.concatenate(list(map(joint_frames, subsample(training.pairs, _MAX_FRAMES))))
    return fit_sparse_mixture(
        frames,
        n_components=training.states,
        rng=training.rng(),
        iterations=_STEPS_PER_ITERATION * training.iterations,
        prior_frames=min((_UNIT_PRIOR_FRAMES / len(frames)) ** 2, _MAX_PRIOR_FRAMES),
        mapper=training.mapper,
    )


def joint_frames(pair: Pair) -> Floats:
    """(L, 4 D) matching cepstra and deltas, source first. Deltas are taken before warping."""
    source, target = with_deltas(pair.source.cepstra), with_deltas(pair.target.cepstra)
    return np.hstack([source[pair.path[:, 0]], target[pair.path[:, 1]]])


def likeliest_trajectory(means: Floats, precisions: Floats) -> Floats:
    """Return the (T, D) y that solves W' P W y = W' P m, in O(T D^3) time.

    Args:
        means: (T, 2 D) m, of each frame and its delta.
        precisions: (T, 2 D, 2 D) the blocks of P. W is what `with_deltas` does.
    """
    n_frames, n_dims = len(means), means.shape[1] // 2
    static, delta = slice(n_dims), slice(n_dims, None)
    # Row t of W reads frames t - 1, t and t + 1: through which half, and with what weight.
    times = np.arange(n_frames)
    taps = [
        (np.maximum(times - 1, 0), delta, -0.5),
        (times, static, 1.0),
        (np.minimum(times + 1, n_frames - 1), delta, 0.5),
    ]
    pulls = np.einsum("tij,tj->ti", precisions, means)
    right = np.zeros((n_frames, n_dims))
    blocks = np.zeros((n_frames, n_dims, 4, n_dims))  # [t, i, n, j] joins y[t, i] to y[t + n, j].
    for frames, half, weight in taps:
        np.add.at(right, frames, weight * pulls[:, half])
        for others, other_half, other_weight in taps:
            # Indexed addition skips repeats, and only the first and last frames are repeated.
            for rows in times[:1], times[1:-1], times[1:][-1:]:
                rows = rows[others[rows] >= frames[rows]]
                blocks[frames[rows], :, others[rows] - frames[rows]] += (
                    weight * other_weight * precisions[rows, half, other_half]
                )
    flat = blocks.reshape(n_frames, n_dims, 4 * n_dims)
    bands = np.stack([flat[:, i, i : i + 3 * n_dims] for i in range(n_dims)], axis=1)
    bands = bands.reshape(right.size, -1).T[: right.size]
    return solveh_banded(bands, right.ravel(), lower=True).reshape(right.shape)
