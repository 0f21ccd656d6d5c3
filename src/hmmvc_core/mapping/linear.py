"""One linear map for each state, blended by the states' weights (Eq. 6 of Qiao et al.)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.hmm.em import SEQUENCES_PER_TASK
from hmmvc_core.hmm.gaussians import PRIOR_FRAMES, Gaussians, weighted_moments
from hmmvc_core.mapping.base import Pair
from hmmvc_core.parallel import Mapper, batches, serial, summed

Weigher = Callable[[Floats], Floats]  # From an utterance's (T, D) cepstra to (T, K) weights.


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearMaps:
    """In state k, y = slopes[k] @ x + offsets[k]."""

    slopes: Floats  # (K, outputs, inputs)
    offsets: Floats  # (K, outputs)

    def __post_init__(self) -> None:
        check_shapes(self, slopes="K Y X", offsets="K Y")

    @classmethod
    def from_joint(cls, joint: Gaussians, n_inputs: int) -> Self:
        """Each state's mean of y given x, from the Gaussians of [x, y].

        This is also the weighted least-squares fit (sum r y x')(sum r x x')^-1 of Eq. 10.
        """
        x, y = slice(n_inputs), slice(n_inputs, None)
        slopes = np.linalg.solve(joint.covariances[:, x, x], joint.covariances[:, x, y]).mT
        offsets = joint.means[:, y] - np.einsum("kyx,kx->ky", slopes, joint.means[:, x])
        return cls(slopes=slopes, offsets=offsets)

    def check_states(self, states: Gaussians) -> None:
        """Raise ValueError unless there is one map for each of these states of the source."""
        check_shapes(self, dict(zip("KX", states.means.shape, strict=True)), slopes="K Y X")

    def blend(self, frames: Floats, weights: Floats) -> Floats:
        """Return the (T, outputs) sum over k of weights[t, k] * map k of frames[t]."""
        n_states, n_outputs, n_inputs = self.slopes.shape
        stacked = self.slopes.reshape(-1, n_inputs).astype(frames.dtype)
        by_state = (frames @ stacked.T).reshape(len(frames), n_states, n_outputs)
        return (weights[:, None, :] @ by_state)[:, 0] + weights @ self.offsets


def joint_gaussians(
    pairs: Sequence[Pair],
    weigh: Weigher,
    *,
    prior_frames: float = PRIOR_FRAMES,
    mapper: Mapper = serial,
) -> Gaussians:
    """Fit each state's Gaussian of [x, y] to the matched frames, by the state's weights."""
    (moments,) = summed(partial(_moments, weigh), batches(pairs, SEQUENCES_PER_TASK), mapper)
    return Gaussians.from_moments(moments, prior_frames=prior_frames)


def least_squares(
    pairs: Sequence[Pair],
    weigh: Weigher,
    *,
    prior_frames: float = PRIOR_FRAMES,
    mapper: Mapper = serial,
) -> LinearMaps:
    """Solve Eq. 10: each state's own weighted least squares."""
    joint = joint_gaussians(pairs, weigh, prior_frames=prior_frames, mapper=mapper)
    return LinearMaps.from_joint(joint, pairs[0].source.cepstra.shape[1])


def weighted_frames(pairs: Sequence[Pair], weigh: Weigher) -> tuple[Floats, Floats]:
    """Return (L, 2 D) matched frames and their (L, K) weights.

    Weights come from the whole, unwarped utterance, as they do when converting.
    """
    weights = [weigh(pair.source.cepstra)[pair.path[:, 0]] for pair in pairs]
    return np.concatenate([pair.joint() for pair in pairs]), np.concatenate(weights)


def _moments(weigh: Weigher, pairs: Sequence[Pair]) -> tuple[Floats]:
    return (weighted_moments(*weighted_frames(pairs, weigh)),)
