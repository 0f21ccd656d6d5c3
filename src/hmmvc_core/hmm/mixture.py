"""The Gaussian mixture: an HMM's emissions without its memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.hmm import em
from hmmvc_core.hmm.gaussians import PRIOR_FRAMES, Gaussians, weighted_moments
from hmmvc_core.hmm.inference import responsibilities
from hmmvc_core.parallel import Mapper, batches, serial, summed


@dataclass(frozen=True, eq=False, kw_only=True)
class Mixture:
    """A weighted sum of K Gaussians."""

    weights: Floats  # (K,)
    components: Gaussians
    curve: Floats = field(default_factory=lambda: np.zeros(0))  # Nats a frame, by iteration.

    def __post_init__(self) -> None:
        check_shapes(self, {"K": len(self.components)}, weights="K", curve="N")

    @classmethod
    def from_moments(
        cls, moments: Floats, *, diagonal: bool = False, prior_frames: float = PRIOR_FRAMES
    ) -> Self:
        """The M-step. Arguments are those of `Gaussians.from_moments`."""
        counts = moments[:, 0, 0] + prior_frames
        components = Gaussians.from_moments(moments, diagonal=diagonal, prior_frames=prior_frames)
        return cls(weights=counts / counts.sum(), components=components)

    def log_joint(self, frames: Floats) -> Floats:
        """Map (T, D) frames to (T, K) log p(frame t, k)."""
        log_joint = self.components.log_density(frames)
        log_joint += np.log(self.weights)
        return log_joint

    def posteriors(self, frames: Floats) -> Floats:
        """Map (T, D) frames to (T, K) p(k | frame t)."""
        return responsibilities(self.log_joint(frames))[1]

    def marginal(self, n_dims: int) -> "Mixture":
        """The mixture of the first `n_dims` dimensions."""
        return replace(self, components=self.components.marginal(n_dims))


def fit_mixture(
    sequences: Sequence[Floats],
    *,
    n_components: int,
    rng: np.random.Generator,
    diagonal: bool = False,
    iterations: int = em.ITERATIONS,
    mapper: Mapper = serial,
) -> Mixture:
    """Train on the frames of (T, D) sequences by EM, from a k-means start."""
    start = Mixture(
        weights=np.full(n_components, 1 / n_components),
        components=em.initial_gaussians(sequences, n_components, rng, diagonal=diagonal),
    )
    step = partial(mixture_step, sequences=sequences, mapper=mapper)
    mixture, curve = em.iterate(step, start, iterations)
    return replace(mixture, curve=curve)


def mixture_step(
    mixture: Mixture,
    sequences: Sequence[Floats],
    *,
    prior_frames: float = PRIOR_FRAMES,
    mapper: Mapper = serial,
) -> tuple[float, Mixture]:
    """Return the mixture's log-likelihood a frame, and the mixture after one step of EM."""
    log_likelihood, moments = summed(
        partial(_statistics, mixture), batches(sequences, em.SEQUENCES_PER_TASK), mapper
    )
    return log_likelihood / sum(map(len, sequences)), Mixture.from_moments(
        moments, diagonal=mixture.components.diagonal, prior_frames=prior_frames
    )


def _statistics(mixture: Mixture, sequences: Sequence[Floats]) -> tuple[float, Floats]:
    frames = np.concatenate(sequences)
    log_likelihood, weights = responsibilities(mixture.log_joint(frames))
    return log_likelihood, weighted_moments(frames, weights, diagonal=mixture.components.diagonal)
