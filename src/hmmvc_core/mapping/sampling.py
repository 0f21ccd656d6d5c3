"""Bounding the data that a part of a model learns from."""

from collections.abc import Sequence

import numpy as np

from hmmvc_core.mapping.base import Pair


def subsample(pairs: Sequence[Pair], n_frames: int) -> Sequence[Pair]:
    """Return evenly spaced pairs, at least one, whose sources have about `n_frames` in all."""
    share = n_frames / sum(len(pair.source) for pair in pairs)
    count = min(len(pairs), int(np.ceil(share * len(pairs))))
    return [pairs[index * len(pairs) // count] for index in range(count)]
