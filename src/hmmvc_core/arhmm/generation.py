"""From a sequence of states to frames: the mean recursion."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hmmvc_core.arhmm.outputs import Outputs
from hmmvc_core.arrays import Floats, Ints


def whole_frames(durations: Floats) -> Ints:
    """Round (N, STATES) durations so that the errors do not add up."""
    ends = np.floor(np.cumsum(durations) + 0.5).astype(np.int64)
    return np.diff(ends, prepend=0).reshape(durations.shape)


def mean_tracks(streams: Sequence[tuple[Outputs, Ints, float]], lengths: Ints) -> list[Floats]:
    """Predict each frame from the predictions before it, and return each stream's (T, D) track.

    A leaf's filter may be unstable, since it was fitted to runs of a few frames, and switching
    among stable filters can diverge too. Holding values within their leaf's limits rules out both.

    Args:
        streams: Distributions that share a kind of regression, each with the (S,) leaves of the
            states, and the share of the way to its leaf's mean that a prediction is pulled. They
            run as one wide stream, since the loop over frames is the whole cost.
        lengths: (S,) frames of each state.
    """
    parts = [outputs.regression for outputs, *_ in streams]
    regression = replace(
        parts[0],
        mean=np.concatenate([part.mean for part in parts]),
        scale=np.concatenate([part.scale for part in parts]),
        start=np.concatenate([part.start for part in parts]),
        step=np.concatenate([part.step for part in parts]),
    )
    weights = np.hstack([_pulled(*stream) for stream in streams])
    limits = np.dstack([outputs.limits[leaves] for outputs, leaves, _ in streams])
    depth = regression.depth
    values = np.tile(regression.start, (depth + lengths.sum(), 1))
    frames = zip(sliding_window_view(values, depth, axis=0).mT, values[depth:], strict=False)
    terms = np.empty(weights.shape[:0:-1])  # A state's bias, and then the weighted regressors.
    products, ones = terms[1:], np.ones(len(terms))  # A product with ones is the quickest sum.
    slopes = weights[..., 1:].mT.copy()
    states = zip(weights[..., 0], slopes, limits[:, 0], limits[:, 1], lengths.tolist(), strict=True)
    for bias, slope, low, high, length in states:
        terms[0] = bias
        for history, frame in islice(frames, length):
            np.multiply(slope, regression.regressors(history), out=products)
            np.minimum(np.maximum(ones.dot(terms), low), high, out=frame)
    tracks = regression.unscaled(values[depth:])
    return np.hsplit(tracks, np.cumsum([len(part.mean) for part in parts[:-1]], dtype=int))


def _pulled(outputs: Outputs, leaves: Ints, pull: float) -> Floats:
    weights = (1 - pull) * outputs.weights[leaves]
    weights[..., 0] += pull * outputs.means[leaves]
    return weights
