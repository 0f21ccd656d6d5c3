"""What the HMM, the mixtures and the mappings share: a start, and the loop of EM."""

import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.hmm.gaussians import Gaussians, weighted_moments

Model = TypeVar("Model")

ITERATIONS = 20
TOLERANCE = 1e-3  # Nats a frame.
_ROUNDING = 1e-4  # Nats a frame. Densities are worked out in single precision.
SEQUENCES_PER_TASK = 8
_SAMPLE_PER_STATE = 300


class FallingLikelihoodWarning(RuntimeWarning):
    """A step of EM made the training data less likely."""


def iterate(
    step: Callable[[Model], tuple[float, Model]], model: Model, iterations: int
) -> tuple[Model, Floats]:
    """Repeat an EM step, which returns a model's log-likelihood a frame and its successor.

    Returns the last model and the log-likelihood before each step.
    """
    curve: list[float] = []
    for _ in range(iterations):
        log_likelihood, model = step(model)
        curve.append(log_likelihood)
        warn_if_falling(curve)
        if len(curve) > 1 and -_ROUNDING <= curve[-1] - curve[-2] < TOLERANCE:
            break
    return model, np.array(curve)


def warn_if_falling(curve: Sequence[float]) -> None:
    """Warn if the last step of EM lowered the log-likelihood a frame by more than rounding."""
    if len(curve) > 1 and curve[-1] < curve[-2] - _ROUNDING:
        warnings.warn(
            "the likelihood fell during EM. The priors cause this where there is too little "
            "speech for so many states: give more, or ask for fewer states.",
            FallingLikelihoodWarning,
            stacklevel=1,
        )


def initial_gaussians(
    sequences: Sequence[Floats], n_states: int, rng: np.random.Generator, *, diagonal: bool = False
) -> Gaussians:
    """Fit one Gaussian to each k-means cluster of a sample of the frames."""
    from scipy.cluster.vq import kmeans2  # Slow to import, and converting does not need it.

    stride = max(1, sum(map(len, sequences)) // (_SAMPLE_PER_STATE * n_states))
    sample = np.concatenate([frames[i % stride :: stride] for i, frames in enumerate(sequences)])
    sample = sample.astype(np.float64)
    centres = sample[rng.choice(len(sample), n_states, replace=len(sample) < n_states)]
    # An empty cluster gets the prior. The filter stays, since removing one is not thread-safe.
    warnings.filterwarnings("ignore", "One of the clusters is empty")
    _, clusters = kmeans2(sample, centres, minit="matrix")
    moments = weighted_moments(sample, np.eye(n_states)[clusters], diagonal=diagonal)
    return Gaussians.from_moments(moments, diagonal=diagonal)
