"""Making one channel of several."""

from collections.abc import Iterable

import numpy as np

from hmmvc_core.arrays import Floats

_WINDOWS_PER_SECOND = 10
_BACKGROUND_QUANTILE = 0.05
_MUCH_LOUDER, _DIGITAL_SILENCE = 10.0, 1e-9  # Ratios of power.


def mixing_weights(blocks: Iterable[Floats], rate: int) -> Floats:
    """Return (channels,) weights for a recording that comes in (samples, channels) blocks.

    Two microphones hear one voice at different times, and their sum has notches in its spectrum.
    So the strongest channel is used alone, unless another has sounds of its own, as in an
    interview. The mix is as loud as that channel, and inverted channels do not cancel in it.
    """
    powers, scatter = [], np.zeros(())
    for block in blocks:
        centred = np.array(block.T, np.float64, order="C")  # Sums along rows are far quicker.
        centred -= centred.mean(axis=1, keepdims=True)
        scatter = scatter + centred @ centred.T
        n_windows = len(block) * _WINDOWS_PER_SECOND // rate + 1
        edges = np.arange(n_windows + 1) * len(block) // n_windows
        powers.append(np.add.reduceat(centred**2, edges[:-1], axis=1) / np.diff(edges))
    power = np.hstack(powers).T
    unpadded = power[power.sum(axis=1) >= _DIGITAL_SILENCE * power.max()]
    background = np.quantile(unpadded, _BACKGROUND_QUANTILE, axis=0)
    main = np.argmax(power.mean(axis=0) - background)
    own = power > _MUCH_LOUDER * np.maximum(power[:, [main]], background)
    used = np.any(own[:-2] & own[1:-1] & own[2:], axis=0)  # A click fills two windows at most.
    used[main] = True
    weights = used * np.where(scatter[main] < 0, -1.0, 1.0)
    mixed = weights @ scatter @ weights
    return (weights * np.sqrt(scatter[main, main] / mixed if mixed > 0 else 0)).astype(np.float32)
