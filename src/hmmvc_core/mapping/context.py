"""What surrounds a frame: its neighbours, and their averages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.compiled import kernel

Window = tuple[int, int]  # How many frames ahead its centre is, and its odd width.


def shifted(frames: NDArray[Any], offset: int) -> NDArray[Any]:
    """Return frames[t + offset] for every t; the first and last frames go on for ever."""
    return frames.take(np.arange(len(frames)) + offset, axis=0, mode="clip")


def averaged(frames: Floats, window: Window) -> Floats:
    """Return each frame's mean over a window; the first and last frames go on for ever."""
    return in_context(frames, [window]).reshape(frames.shape)


def in_context(frames: Floats, windows: Sequence[Window]) -> Floats:
    """Return the means of (T,) or (T, D) frames over every window, side by side."""
    rows = np.ascontiguousarray(frames).reshape(len(frames), -1)
    return _window_means(rows, np.array(windows, np.int64).reshape(-1, 2)).reshape(len(rows), -1)


def upsampled(frames: Floats, stride: int, n_frames: int) -> Floats:
    """Interpolate (T, D) frames, which were taken at every `stride`-th of `n_frames`."""
    before, past = np.divmod(np.arange(n_frames), stride)
    steps = shifted(frames, 1) - frames
    return frames[before] + steps[before] * (past / stride).astype(frames.dtype)[:, None]


@kernel()
def decayed(frames: Floats, decay: float) -> Floats:
    """Return the mean of the frames before each of (T, D), with weights that fall by `decay`."""
    means = np.zeros_like(frames)
    for t in range(1, len(frames)):
        for d in range(frames.shape[1]):
            means[t, d] = decay * means[t - 1, d] + (1 - decay) * frames[t - 1, d]
    return means


def with_deltas(frames: Floats) -> Floats:
    """Map (T, D) frames to (T, 2 D): each frame, and half the step between its neighbours."""
    return np.hstack([frames, (shifted(frames, 1) - shifted(frames, -1)) / 2])


@kernel()
def _window_means(frames: Floats, windows: Ints) -> Floats:
    """Map (T, D) frames to (T, windows, D) means, by running sums."""
    n_frames, n_dims = frames.shape
    means = np.empty((n_frames, len(windows), n_dims), frames.dtype)
    for w in range(len(windows)):
        offset, width = windows[w, 0], windows[w, 1]
        sums, share = np.zeros(n_dims), 1 / width
        for t in range(1 - width, n_frames):
            end = t + offset + width // 2
            newest = min(max(end, 0), n_frames - 1)
            for d in range(n_dims):
                sums[d] += frames[newest, d]
            if t >= 0:
                oldest = min(max(end - width + 1, 0), n_frames - 1)
                for d in range(n_dims):
                    means[t, w, d] = sums[d] * share
                    sums[d] -= frames[oldest, d]
    return means
