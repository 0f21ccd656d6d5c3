"""The transform under which one speaker's HMM explains another's speech."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Floats, check_shapes

_SWEEPS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class SpeakerTransform:
    """Constrained MLLR (Gales, 1998): the HMM scores `matrix @ frame + offset`."""

    matrix: Floats  # (D, D)
    offset: Floats  # (D,)

    def __post_init__(self) -> None:
        check_shapes(self, matrix="D D", offset="D")

    @property
    def log_jacobian(self) -> float:
        """What turns the log density of a transformed frame into that of the frame itself."""
        return float(np.linalg.slogdet(self.matrix).logabsdet)

    def applied(self, utterance: Utterance) -> Utterance:
        """The utterance as the HMM's own speaker would have said it."""
        mcep = utterance.tracks["mcep"] @ self.matrix.T + self.offset
        return replace(utterance, tracks=utterance.tracks | {"mcep": mcep})

    def improved(self, frames: Floats, means: Floats, variances: Floats) -> Self:
        """Raise the likelihood of (T, D) frames under (T, D) Gaussians, one row at a time."""
        extended = np.column_stack([frames, np.ones(len(frames))])
        ridge = 1e-6 * len(frames) * np.eye(extended.shape[1])
        inverses = [np.linalg.inv(extended.T / each @ extended + ridge) for each in variances.T]
        targets = (means / variances).T @ extended
        rows = np.column_stack([self.matrix, self.offset])
        for _ in range(_SWEEPS):
            for d, (inverse, target) in enumerate(zip(inverses, targets, strict=True)):
                cofactors = np.append(np.linalg.inv(rows[:, :-1])[:, d], 0)
                a, b = cofactors @ inverse @ cofactors, cofactors @ inverse @ target
                # The positive root of a x^2 + b x = T, which keeps the determinant's sign.
                root = (np.sqrt(b**2 + 4 * a * len(frames)) - b) / (2 * a)
                rows[d] = (root * cofactors + target) @ inverse
        return type(self)(matrix=rows[:, :-1].copy(), offset=rows[:, -1].copy())
