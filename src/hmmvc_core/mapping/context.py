"""What surrounds a frame: its neighbours, their averages, and the utterance's intonation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hmmvc_core.arrays import Floats, Ints

Window = tuple[int, int]  # How many frames ahead its centre is, and its odd width.

_OCTAVES = 1.0  # Further from the utterance's level, F0 is more often wrong than expressive.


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


def with_deltas(frames: Floats) -> Floats:
    """Map (T, D) frames to (T, 2 D): each frame, and half the step between its neighbours."""
    return np.hstack([frames, (shifted(frames, 1) - shifted(frames, -1)) / 2])


def pitch_level(f0: Floats) -> float:
    """The median log2 F0 of an utterance that has voiced frames."""
    return float(np.median(np.log2(f0[f0 > 0])))


def intonation(f0: Floats) -> Floats:
    """Return (T,) octaves above the utterance's own level, interpolated where unvoiced.

    A speaker's level drifts from one recording to the next, so it says little about the speech.
    """
    voiced = np.flatnonzero(f0)
    if len(voiced) == 0:
        return np.zeros_like(f0)
    octaves = np.interp(np.arange(len(f0)), voiced, np.log2(f0[voiced]) - pitch_level(f0))
    return octaves.clip(-_OCTAVES, _OCTAVES).astype(f0.dtype)


@njit(cache=True, nogil=True)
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
