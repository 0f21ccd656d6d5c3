"""The ergodic Gaussian HMM, and Baum-Welch training."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hmmvc_core.arrays import Floats, Ints, check_shapes
from hmmvc_core.hmm import em
from hmmvc_core.hmm.gaussians import PRIOR_FRAMES, Gaussians, weighted_moments
from hmmvc_core.hmm.inference import Posterior, forward_backward, viterbi
from hmmvc_core.parallel import Mapper, batches, serial, summed

if TYPE_CHECKING:
    from hmmlearn.hmm import GaussianHMM

_INITIAL_STAY = 0.8


@dataclass(frozen=True, eq=False, kw_only=True)
class ErgodicHMM:
    """An HMM in which any state can follow any other."""

    initial: Floats  # (K,)
    transition: Floats  # (K, K)
    emissions: Gaussians
    curve: Floats = field(default_factory=lambda: np.zeros(0))  # Nats a frame, by iteration.

    def __post_init__(self) -> None:
        check_shapes(self, {"K": len(self.emissions)}, initial="K", transition="K K", curve="N")

    def posteriors(self, frames: Floats, *, temperature: float = 1.0) -> Floats:
        """Map (T, D) frames to (T, K) p(s[t] = k | all frames); a higher temperature is softer."""
        return self._infer(self.emissions.log_density(frames) / temperature).states

    def best_path(self, frames: Floats) -> Ints:
        """Map (T, D) frames to the (T,) most probable states."""
        log_emission = self.emissions.log_density(frames)
        return viterbi(initial=self.initial, transition=self.transition, log_emission=log_emission)

    def to_hmmlearn(self) -> "GaussianHMM":
        """The same model as hmmlearn's type, to score, decode, sample or train further."""
        from hmmlearn.hmm import GaussianHMM  # Takes longer to import than a sentence to convert.

        diagonal, covariances = self.emissions.diagonal, self.emissions.covariances
        model = GaussianHMM(len(self.initial), "diag" if diagonal else "full", init_params="")
        model.n_features = self.emissions.means.shape[1]
        model.startprob_, model.transmat_ = self.initial.copy(), self.transition.copy()
        model.means_ = self.emissions.means.copy()
        model.covars_ = covariances.diagonal(axis1=1, axis2=2) if diagonal else covariances
        return model

    def _infer(self, log_emission: Floats) -> Posterior:
        return forward_backward(
            initial=self.initial, transition=self.transition, log_emission=log_emission
        )


def fit_ergodic(
    sequences: Sequence[Floats],
    *,
    n_states: int,
    rng: np.random.Generator,
    diagonal: bool = False,
    iterations: int = em.ITERATIONS,
    mapper: Mapper = serial,
) -> ErgodicHMM:
    """Train on (T, D) sequences by Baum-Welch, from a k-means start."""
    uniform = np.full(n_states, 1 / n_states)
    start = ErgodicHMM(
        initial=uniform,
        transition=_INITIAL_STAY * np.eye(n_states) + (1 - _INITIAL_STAY) * uniform,
        emissions=em.initial_gaussians(sequences, n_states, rng, diagonal=diagonal),
    )
    step = partial(baum_welch_step, sequences=sequences, mapper=mapper)
    hmm, curve = em.iterate(step, start, iterations)
    return replace(hmm, curve=curve)


def baum_welch_step(
    hmm: ErgodicHMM,
    sequences: Sequence[Floats],
    *,
    prior_frames: float = PRIOR_FRAMES,
    mapper: Mapper = serial,
) -> tuple[float, ErgodicHMM]:
    """Return the model's log-likelihood a frame, and the model after one step of EM.

    Every state also counts `prior_frames` of pooled data and of uniform moves, so that no state
    is undefined and no move is forbidden.
    """
    log_likelihood, starts, moves, moments = summed(
        partial(_statistics, hmm), batches(sequences, em.SEQUENCES_PER_TASK), mapper
    )
    starts, moves = (counts + prior_frames / len(hmm.initial) for counts in (starts, moves))
    return log_likelihood / sum(map(len, sequences)), ErgodicHMM(
        initial=starts / starts.sum(),
        transition=moves / moves.sum(axis=1, keepdims=True),
        emissions=Gaussians.from_moments(
            moments, diagonal=hmm.emissions.diagonal, prior_frames=prior_frames
        ),
    )


def _statistics(
    hmm: ErgodicHMM, sequences: Sequence[Floats]
) -> tuple[float, Floats, Floats, Floats]:
    frames = np.concatenate(sequences)
    ends = np.cumsum([len(sequence) for sequence in sequences])
    found = [hmm._infer(part) for part in np.split(hmm.emissions.log_density(frames), ends[:-1])]
    weights = np.concatenate([posterior.states for posterior in found])
    return (
        sum(posterior.log_likelihood for posterior in found),
        np.sum([posterior.states[0] for posterior in found], axis=0, dtype=np.float64),
        np.sum([posterior.transitions for posterior in found], axis=0),
        weighted_moments(frames, weights, diagonal=hmm.emissions.diagonal),
    )
