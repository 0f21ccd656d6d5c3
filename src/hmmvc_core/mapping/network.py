"""A small feed-forward network, trained on the Euclidean distance that the distortion measures."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numba import njit

from hmmvc_core.arrays import Floats

BATCH_FRAMES = 256
_BLOCK_FRAMES = 1024
_LEARNING_RATE = 5e-3
_WARM_UP_STEPS = 30
_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99
_ROUNDING = 0.01  # Added to squared distances, which gives the loss a gradient at zero.
# Lambert's continued fraction for tanh, as a ratio of polynomials in z^2. Up to `_SATURATED`, where
# it reaches one, it is right to five places, and unlike the library's it can be vectorised.
_ABOVE = tuple(np.array([1, 990, 135135, 4729725, 34459425], np.float32))
_BELOW = tuple(np.array([45, 13860, 945945, 16216200, 34459425], np.float32))
_SATURATED = np.float32(6.297)


@dataclass(frozen=True, eq=False, kw_only=True)
class Network:
    """Layers of z * sigmoid(2 z) units, beside a linear path from the inputs to the outputs."""

    widths: tuple[int, ...]  # The inputs, each hidden layer, and the outputs.
    parameters: Floats  # Every weight and bias, in one vector.

    @classmethod
    def initial(cls, widths: tuple[int, ...], rng: np.random.Generator) -> "Network":
        """A network with random hidden layers, whose outputs are all zero."""
        size = sum(rows * columns for rows, columns in _shapes(widths))
        network = cls(widths=widths, parameters=np.zeros(size, np.float32))
        for layer in network._layers[:-2]:
            layer[1:] = rng.normal(scale=(2 * len(layer)) ** -0.5, size=layer[1:].shape)
        return network

    def predict(self, inputs: Floats) -> Floats:
        """Map (T, inputs) to (T, outputs)."""
        blocks = np.split(inputs, range(_BLOCK_FRAMES, len(inputs), _BLOCK_FRAMES))
        return np.concatenate([self._forward(block)[0] for block in blocks])

    def gradient(self, inputs: Floats, targets: Floats) -> Floats:
        """Differentiate sum_t |predict(inputs)[t] - targets[t]| by the parameters."""
        outputs, activations, gains = self._forward(inputs)
        error = outputs - targets
        error /= np.sqrt(np.sum(error**2, axis=1, keepdims=True) + _ROUNDING)
        gradient = np.empty_like(self.parameters)
        layers, slopes = self._layers, self._matrices(gradient)
        np.matmul(inputs.T, error, out=slopes[-1])
        for depth in reversed(range(len(activations))):
            error.sum(axis=0, out=slopes[depth][0])
            np.matmul(activations[depth].T, error, out=slopes[depth][1:])
            if depth:
                error = error @ layers[depth][1:].T
                error *= gains[depth - 1]
        return gradient

    def _forward(self, inputs: Floats) -> tuple[Floats, list[Floats], list[Floats]]:
        """Return the outputs, what each layer read, and each hidden layer's derivatives."""
        *hidden, last, linear = self._layers
        activations, gains = [inputs], []
        for layer in hidden:
            activations.append(activations[-1] @ layer[1:])
            gains.append(_activate(activations[-1], layer[0]))
        return activations[-1] @ last[1:] + last[0] + inputs @ linear, activations, gains

    @cached_property
    def _layers(self) -> list[Floats]:
        return self._matrices(self.parameters)

    def _matrices(self, vector: Floats) -> list[Floats]:
        matrices = []
        for rows, columns in _shapes(self.widths):
            matrices.append(vector[: rows * columns].reshape(rows, columns))
            vector = vector[rows * columns :]
        return matrices


def fit_network(
    inputs: Floats,
    targets: Floats,
    *,
    noise: Floats,
    hidden: tuple[int, ...],
    steps: int,
    weight_decay: float,
    rng: np.random.Generator,
) -> Network:
    """Train by AdamW (Loshchilov and Hutter, 2019), at a rate that falls linearly to zero.

    Args:
        inputs: (N, I) float32, of about unit variance.
        targets: (N, O) likewise.
        noise: (M, I) disturbances, M >= `BATCH_FRAMES`; a random one is added to every input.
        hidden: The width of each hidden layer.
        steps: How many batches to learn from.
        weight_decay: How fast parameters shrink, as a multiple of the learning rate.
        rng: Draws the start, the batches and their noise.
    """
    network = Network.initial((inputs.shape[1], *hidden, targets.shape[1]), rng)
    parameters = network.parameters
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    epochs = -(-steps * BATCH_FRAMES // len(inputs))
    order = np.concatenate([rng.permutation(len(inputs)) for _ in range(epochs)])
    for step, batch in enumerate(order[: steps * BATCH_FRAMES].reshape(steps, -1)):
        noisy = inputs[batch]
        noisy += noise[rng.integers(len(noise) - BATCH_FRAMES + 1) :][:BATCH_FRAMES]
        gradient = network.gradient(noisy, targets[batch])
        rate = _LEARNING_RATE * min(1, (step + 1) / _WARM_UP_STEPS) * (1 - step / steps)
        _descend(parameters, gradient, mean, square, rate, weight_decay)
    return network


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})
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


@njit(cache=True, nogil=True, error_model="numpy")
def _descend(
    parameters: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, decay: float
) -> None:
    """One step of AdamW, in place. The moments are kept as sums, which the stride scales."""
    stride = np.float32(rate * (1 - _MOMENTUM) / (1 - _SQUARE_MOMENTUM) ** 0.5)
    kept = np.float32(1 - rate * decay)
    for i in range(len(parameters)):
        slope = gradient[i] + np.float32(1e-12)  # Keeps out zeros, and slow denormal numbers.
        mean[i] = np.float32(_MOMENTUM) * mean[i] + slope
        square[i] = np.float32(_SQUARE_MOMENTUM) * square[i] + slope * slope
        parameters[i] = kept * parameters[i] - stride * mean[i] / np.sqrt(square[i])


def _shapes(widths: tuple[int, ...]) -> list[tuple[int, int]]:
    """Each layer's matrix, whose first row is its bias, and then the linear path's."""
    return [*((1 + rows, columns) for rows, columns in pairwise(widths)), (widths[0], widths[-1])]
