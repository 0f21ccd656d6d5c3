"""A small feed-forward network. network_training.py fits it; predicting needs only NumPy."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats

_BLOCK_FRAMES = 512  # So that a layer's activations stay in the cache.


@dataclass(frozen=True, eq=False, kw_only=True)
class Network:
    """Layers of z * sigmoid(2 z) units, beside a linear path from the inputs to the outputs."""

    widths: tuple[int, ...]  # The inputs, each hidden layer, and the outputs.
    parameters: Floats  # Every weight and bias, in one vector.

    def __post_init__(self) -> None:
        if self.parameters.shape != (_size(self.widths),):
            raise ValueError(
                f"layers of {self.widths} need {_size(self.widths)} parameters; "
                f"got shape {self.parameters.shape}"
            )

    @classmethod
    def initial(cls, widths: tuple[int, ...], rng: np.random.Generator) -> Self:
        """A network with random hidden layers, whose outputs are all zero."""
        network = cls(widths=widths, parameters=np.zeros(_size(widths), np.float32))
        for layer in network.layers[:-2]:
            layer[1:] = rng.normal(scale=(2 * len(layer)) ** -0.5, size=layer[1:].shape)
        return network

    @cached_property
    def layers(self) -> list[Floats]:
        """Views of each layer's matrix, whose first row is its bias, and then the linear path's."""
        matrices, rest = [], self.parameters
        for rows, columns in _shapes(self.widths):
            matrices.append(rest[: rows * columns].reshape(rows, columns))
            rest = rest[rows * columns :]
        return matrices

    def predict(self, inputs: Floats) -> Floats:
        """Map (T, inputs) to (T, outputs)."""
        blocks = np.split(inputs, range(_BLOCK_FRAMES, len(inputs), _BLOCK_FRAMES))
        return np.concatenate([self._forward(block) for block in blocks])

    def _forward(self, inputs: Floats) -> Floats:
        *hidden, last, linear = self.layers
        activations = inputs
        for layer in hidden:
            totals = activations @ layer[1:]
            totals += layer[0]
            activations = np.tanh(totals)  # sigmoid(2 z) = (1 + tanh z) / 2
            activations += 1
            activations *= totals
            activations /= 2
        return activations @ last[1:] + last[0] + inputs @ linear


def _shapes(widths: tuple[int, ...]) -> list[tuple[int, int]]:
    return [*((1 + rows, columns) for rows, columns in pairwise(widths)), (widths[0], widths[-1])]


def _size(widths: tuple[int, ...]) -> int:
    return sum(rows * columns for rows, columns in _shapes(widths))
