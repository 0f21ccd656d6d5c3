"""The interface that every conversion method implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.hmm.em import ITERATIONS
from hmmvc_core.hmm.ergodic import ErgodicHMM, fit_ergodic
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import Features


@dataclass(frozen=True, eq=False)
class Pair:
    """One sentence in both voices. The utterances stay unwarped; the path says what matches."""

    source: Features
    target: Features
    path: Ints  # (L, 2) frames of the source and of the target.

    def joint(self) -> Floats:
        """(L, 2 D) matching cepstra, source first."""
        return np.hstack(
            [self.source.cepstra[self.path[:, 0]], self.target.cepstra[self.path[:, 1]]]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    """What a method may learn from, and how."""

    pairs: Sequence[Pair]
    states: int
    seed: int = 0
    diagonal: bool = False
    iterations: int = ITERATIONS
    hmm: ErgodicHMM | None = None  # Saves training it again when methods share one.
    mapper: Mapper = serial
    # Given where some targets of `pairs` were not recorded, but assembled from frames of these.
    recorded_targets: Sequence[Features] = ()

    @property
    def natural(self) -> Sequence[Features]:
        """Real utterances of the target, which alone show how its speech varies over time."""
        return self.recorded_targets or [pair.target for pair in self.pairs]

    def rng(self) -> np.random.Generator:
        """A new generator, which always starts alike."""
        return np.random.default_rng(self.seed)

    def source_hmm(self) -> ErgodicHMM:
        """The paper's HMM of the source speaker's cepstra."""
        return self.hmm or fit_ergodic(
            [pair.source.cepstra for pair in self.pairs],
            n_states=self.states,
            rng=self.rng(),
            diagonal=self.diagonal,
            iterations=self.iterations,
            mapper=self.mapper,
        )


class Mapping(ABC):
    """Turns the source speaker's cepstra into the target's, frame for frame.

    A subclass is a frozen dataclass of arrays, numbers, strings, tuples and other such
    dataclasses, which is all that the store needs to save it.
    """

    @classmethod
    @abstractmethod
    def fit(cls, training: Training) -> Self:
        """Learn a mapping."""

    def restored(self, source: Features, wave: Floats | None = None) -> Features:
        """Return a recording's features as the sources of the training pairs would have had them.

        `convert` reads the result, and so do the predictions of pitch, power and voicing. `wave`
        is the recording at the rate of its analysis, which only `match` needs.
        """
        return source

    @abstractmethod
    def convert(self, source: Features) -> Floats:
        """Return (T, D) cepstra c1 to cD, before any restoration of variance."""

    def source_hmm(self) -> ErgodicHMM | None:
        """The HMM of the source's cepstra, if the method has one."""
        return None
