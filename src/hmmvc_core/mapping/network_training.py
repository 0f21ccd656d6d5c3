"""Fitting a `Network` on the Euclidean distance, which is what the distortion measures."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel
from hmmvc_core.mapping.network import Network

BATCH_FRAMES = 256
LEARNING_RATE = 5e-3
_WARM_UP_STEPS = 30
_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99
_ROUNDING = 0.01  # Added to squared distances, which gives the loss a gradient at zero.
# Lambert's continued fraction for tanh, as a ratio of polynomials in z^2. Up to `_SATURATED`, where
# it reaches one, it is right to five places, and unlike the library's it can be vectorised.
_ABOVE = tuple(np.array([1, 990, 135135, 4729725, 34459425], np.float32))
_BELOW = tuple(np.array([45, 13860, 945945, 16216200, 34459425], np.float32))
_SATURATED = np.float32(6.297)


class Rows(Protocol):
    """A (N, I) float32 array, or anything that builds its rows on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Ints, /) -> Floats: ...


def fit_network(
    inputs: Rows,
    targets: Floats,
    *,
    hidden: tuple[int, ...],
    steps: int,
    weight_decay: float,
    rng: np.random.Generator,
    noise: Floats | None = None,
    start: Network | None = None,
    learning_rate: float = LEARNING_RATE,
) -> Network:
    """Train by AdamW (Loshchilov and Hutter, 2019), at a rate that falls linearly to zero.

    Args:
        inputs: (N, I) float32, of about unit variance.
        targets: (N, O) likewise.
        hidden: The width of each hidden layer, unless `start` is given.
        steps: How many batches to learn from.
        weight_decay: How fast parameters shrink, as a multiple of the learning rate.
        rng: Draws the initial weights, the batches and their noise.
        noise: (M, I) disturbances, M >= `BATCH_FRAMES`; a random one is added to every input.
        start: A trained network to adapt. Parameters then shrink toward its own, not toward zero.
        learning_rate: At its peak.
    """
    n_rows, n_inputs = inputs.shape
    if start is None:
        network = Network.initial((n_inputs, *hidden, targets.shape[1]), rng)
    else:
        network = replace(start, parameters=start.parameters.copy())
    parameters = network.parameters
    anchor = np.zeros_like(parameters) if start is None else start.parameters
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    epochs = -(-steps * BATCH_FRAMES // n_rows)
    order = np.concatenate([rng.permutation(n_rows) for _ in range(epochs)])
    for step, batch in enumerate(order[: steps * BATCH_FRAMES].reshape(steps, -1)):
        rows = inputs[batch]
        if noise is not None:
            rows += noise[rng.integers(len(noise) - BATCH_FRAMES + 1) :][:BATCH_FRAMES]
        slopes = gradient(network, rows, targets[batch])
        rate = learning_rate * min(1, (step + 1) / _WARM_UP_STEPS) * (1 - step / steps)
        _descend(parameters, anchor, slopes, mean, square, rate, weight_decay)
    return network


def gradient(network: Network, inputs: Floats, targets: Floats) -> Floats:
    """Differentiate sum_t |network.predict(inputs)[t] - targets[t]| by the parameters."""
    *hidden, last, linear = layers = network.layers
    activations, gains = [inputs], []
    for layer in hidden:
        activations.append(activations[-1] @ layer[1:])
        gains.append(_activate(activations[-1], layer[0]))
    error = activations[-1] @ last[1:] + last[0] + inputs @ linear - targets
    error /= np.sqrt(np.sum(error**2, axis=1, keepdims=True) + _ROUNDING)

    slopes = replace(network, parameters=np.empty_like(network.parameters))
    np.matmul(inputs.T, error, out=slopes.layers[-1])
    for depth in reversed(range(len(activations))):
        error.sum(axis=0, out=slopes.layers[depth][0])
        np.matmul(activations[depth].T, error, out=slopes.layers[depth][1:])
        if depth:
            error = error @ layers[depth][1:].T
            error *= gains[depth - 1]
    return slopes.parameters


@kernel(error_model="numpy", fastmath={"contract", "nnan", "nsz"})
def _activate(totals: Floats, bias: Floats) -> Floats:
    """Turn (T, units) totals into activations, in place, and return their derivatives."""
    gains, half = np.empty_like(totals), np.float32(0.5)
    for t in range(len(totals)):
        row, gain = totals[t], gains[t]
        for unit in range(len(bias)):
            z = row[unit] + bias[unit]
            held = min(max(z, -_SATURATED), _SATURATED)
            above = below = np.float32(0)
            for power in range(len(_ABOVE)):
                above = above * (held * held) + _ABOVE[power]
                below = below * (held * held) + _BELOW[power]
            tanh = held * above / below
            gate = half + half * tanh
            row[unit] = max(z, -_SATURATED) * gate
            gain[unit] = gate + row[unit] - row[unit] * tanh
    return gains


@kernel(error_model="numpy")
def _descend(
    parameters: Floats,
    anchor: Floats,
    gradient: Floats,
    mean: Floats,
    square: Floats,
    rate: float,
    decay: float,
) -> None:
    """One step of AdamW, in place. The moments are kept as sums, which the stride scales."""
    stride = np.float32(rate * (1 - _MOMENTUM) / (1 - _SQUARE_MOMENTUM) ** 0.5)
    pull = np.float32(rate * decay)
    for i in range(len(parameters)):
        slope = gradient[i] + np.float32(1e-12)  # Keeps out zeros, and slow denormal numbers.
        mean[i] = np.float32(_MOMENTUM) * mean[i] + slope
        square[i] = np.float32(_SQUARE_MOMENTUM) * square[i] + slope * slope
        parameters[i] -= pull * (parameters[i] - anchor[i]) + stride * mean[i] / np.sqrt(square[i])
