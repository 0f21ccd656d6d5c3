"""Moving cepstra along the frequency axis, as a longer or shorter vocal tract does."""

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.melcepstrum import warped

_WARPS = np.linspace(-0.24, 0.24, 49)  # All-pass constants: from a child to a man, and back.
_POINTS = 256


def warping_matrix(warp: float, n_inputs: int, n_outputs: int) -> Floats:
    """Return W such that `cepstra @ W` are c1 upward after an all-pass warp.

    A positive `warp` lowers the formants.
    """
    after = (np.arange(_POINTS) + 0.5) * np.pi / _POINTS
    before = warped(after, warp)
    to_spectrum = np.cos(np.outer(np.arange(1, n_inputs + 1), before))
    to_cepstra = np.cos(np.outer(after, np.arange(1, n_outputs + 1))) * 2 / _POINTS
    return (to_spectrum @ to_cepstra).astype(np.float32)


def closest_warping(source: Floats, target: Floats) -> Floats:
    """The `warping_matrix` that best takes matching frames, less their means, to the target's."""
    x, y = (frames - frames.mean(axis=0, dtype=np.float64) for frames in (source, target))
    gram, cross = x.T @ x, x.T @ y
    candidates = [warping_matrix(warp, *cross.shape) for warp in _WARPS]
    return min(candidates, key=lambda matrix: np.sum(matrix * (gram @ matrix - 2 * cross)))


def fading_lifter(order: int, cepstra: float) -> Floats:
    """Return (order,) weights for c1 upward, which fall from 1 to 0 around so many `cepstra`."""
    return 1 / (1 + (np.arange(1, order + 1, dtype=np.float32) / cepstra) ** 4)
