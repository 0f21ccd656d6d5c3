"""Bounding the data that a part of a model learns from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from hmmvc_core.speech.features import Features

if TYPE_CHECKING:  # Planning a run must not load numba.
    from hmmvc_core.mapping.base import Pair

Item = TypeVar("Item")


def subsample(pairs: Sequence["Pair"], n_frames: int) -> Sequence["Pair"]:
    """Return evenly spaced pairs, at least one, whose sources have about `n_frames` in all."""
    return evenly_spaced(pairs, n_frames / sum(len(pair.source) for pair in pairs))


def subsample_utterances(utterances: Sequence[Features], n_frames: int) -> Sequence[Features]:
    """Return evenly spaced utterances, at least one, that have about `n_frames` in all."""
    return evenly_spaced(utterances, n_frames / sum(map(len, utterances)))


def evenly_spaced(items: Sequence[Item], share: float) -> list[Item]:
    """Return this share of the items, rounded up, or all of them."""
    count = min(len(items), int(np.ceil(share * len(items))))
    return [items[index * len(items) // count] for index in range(count)]
