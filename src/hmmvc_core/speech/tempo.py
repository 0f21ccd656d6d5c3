"""Reading an utterance's features at another pace."""

from dataclasses import replace

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Features


def with_length(utterance: Features, n_frames: int) -> Features:
    """Stretch or squeeze an utterance that has aperiodicity at every frame."""
    return frames_at(utterance, np.linspace(0, len(utterance) - 1, n_frames))


def frames_at(utterance: Features, positions: Floats) -> Features:
    """Interpolate at fractional frames. Voicing and aperiodicity come from the nearest one."""
    before, after = np.floor(positions).astype(int), np.ceil(positions).astype(int)
    nearest, share = np.rint(positions).astype(int), positions - before

    def between(frames: Floats) -> Floats:
        return ((1 - share) * frames[before].T + share * frames[after].T).T

    f0 = utterance.f0
    return replace(
        utterance,
        f0=np.where((f0[before] > 0) & (f0[after] > 0), between(f0), f0[nearest]),
        mcep=between(utterance.mcep),
        power_db=between(utterance.power_db),
        aperiodicity=utterance.aperiodicity[nearest],
    )
