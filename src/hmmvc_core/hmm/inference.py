"""Exact HMM inference, independent of the emission family (Rabiner, 1989)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel

# Smaller shares change no sum, and would become denormal numbers, which are slow to multiply.
_LOG_NEGLIGIBLE = -70.0
_NEGLIGIBLE = 1e-20


class Posterior(NamedTuple):
    """What a sequence says about its hidden states."""

    log_likelihood: float
    states: Floats  # (T, K) p(s[t] = k | x)
    transitions: Floats  # (K, K) expected counts of moves from i to j


def forward_backward(*, initial: Floats, transition: Floats, log_emission: Floats) -> Posterior:
    """Sum over all state paths in O(T K^2) time, by the scaled recursions.

    Args:
        initial: (K,) p(s[0] = j), all positive.
        transition: (K, K) p(s[t] = j | s[t-1] = i), all positive, as in an ergodic HMM.
        log_emission: (T, K) log p(x[t] | s[t] = j), with T >= 1.
    """
    _check_shapes(initial, transition, log_emission)
    emission, log_scale = _scaled(log_emission)
    log_likelihood, states, ahead, behind = _forward_backward(
        initial.astype(np.float64), np.ascontiguousarray(transition, np.float64), emission
    )
    return Posterior(
        log_likelihood + float(log_scale.sum(dtype=np.float64)),
        states,
        transition * (ahead[:-1].T @ behind[1:]),
    )


def viterbi(*, initial: Floats, transition: Floats, log_emission: Floats) -> Ints:
    """Return the (T,) most probable state path. Arguments are those of `forward_backward`."""
    _check_shapes(initial, transition, log_emission)
    return _viterbi(np.log(initial), np.log(transition), log_emission.astype(np.float64))


def responsibilities(log_joint: Floats) -> tuple[float, Floats]:
    """From (T, K) log p(x[t], k) of independent frames, return log p(x) and p(k | x[t])."""
    joint, log_scale = _scaled(log_joint)
    total = joint.sum(axis=1, keepdims=True)
    joint /= total
    joint[joint < _NEGLIGIBLE] = 0
    return float(np.sum(np.log(total) + log_scale, dtype=np.float64)), joint


def _scaled(log_values: Floats) -> tuple[Floats, Floats]:
    log_scale = log_values.max(axis=1, keepdims=True)
    values = log_values - log_scale
    return np.exp(np.maximum(values, _LOG_NEGLIGIBLE, out=values), out=values), log_scale


def _check_shapes(initial: Floats, transition: Floats, log_emission: Floats) -> None:
    # Numba does not check bounds, so a bad shape must stop here.
    n_frames, n_states = log_emission.shape
    if n_frames == 0:
        raise ValueError("log_emission has no frames; need at least one")
    if initial.shape != (n_states,) or transition.shape != (n_states, n_states):
        raise ValueError(
            f"log_emission has {n_states} states, but initial has shape {initial.shape} "
            f"and transition {transition.shape}"
        )


@kernel(fastmath={"reassoc", "contract"})
def _forward_backward(
    initial: Floats, transition: Floats, emission: Floats
) -> tuple[float, Floats, Floats, Floats]:
    n_frames, n_states = emission.shape
    arriving = transition.T.copy()
    alpha = np.empty((n_frames, n_states))
    weighted_beta = np.empty((n_frames, n_states))  # beta[t] * emission[t] / scale[t]
    states = np.empty_like(emission)
    scale = np.zeros(n_frames)
    log_likelihood = 0.0
    for t in range(n_frames):
        for j in range(n_states):
            reach = initial[j] if t == 0 else _dot(arriving[j], alpha[t - 1])
            alpha[t, j] = reach * emission[t, j]
            scale[t] += alpha[t, j]
        log_likelihood += np.log(scale[t])
        scale[t] = 1 / scale[t]
        for j in range(n_states):
            alpha[t, j] *= scale[t]
    for t in range(n_frames - 1, -1, -1):
        for i in range(n_states):
            beta = 1.0 if t == n_frames - 1 else _dot(transition[i], weighted_beta[t + 1])
            weighted_beta[t, i] = beta * emission[t, i] * scale[t]
            posterior = alpha[t, i] * beta
            states[t, i] = posterior if posterior > _NEGLIGIBLE else 0.0
    return log_likelihood, states, alpha, weighted_beta


@njit(inline="always")
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@kernel()
def _viterbi(log_initial: Floats, log_transition: Floats, log_emission: Floats) -> Ints:
    n_frames, n_states = log_emission.shape
    best = np.empty((n_frames, n_states))
    came_from = np.zeros((n_frames, n_states), np.int32)
    for t in range(n_frames):
        for j in range(n_states):
            reach = log_initial[j] if t == 0 else -np.inf
            for i in range(n_states if t else 0):
                if best[t - 1, i] + log_transition[i, j] > reach:
                    reach, came_from[t, j] = best[t - 1, i] + log_transition[i, j], i
            best[t, j] = reach + log_emission[t, j]
    path = np.empty(n_frames, np.int64)
    path[-1] = best[-1].argmax()
    for t in range(n_frames - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path
