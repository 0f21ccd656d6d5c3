"""`lse`: the sequence-to-frame mapping of Qiao, Saito and Minematsu, fitted state by state."""

from dataclasses import dataclass
from typing import Self

from hmmvc_core.arrays import Floats
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.mapping.base import Mapping, Training
from hmmvc_core.mapping.linear import LinearMaps, least_squares
from hmmvc_core.speech.features import Features


@dataclass(frozen=True, eq=False, kw_only=True)
class LeastSquares(Mapping):
    """Eq. 6, y[t] = sum_k p(s[t] = k | X) (B_k x[t] + b_k), with the maps of Eq. 10."""

    hmm: ErgodicHMM
    maps: LinearMaps

    def __post_init__(self) -> None:
        self.maps.check_states(self.hmm.emissions)

    @classmethod
    def fit(cls, training: Training) -> Self:
        hmm = training.source_hmm()
        maps = least_squares(training.pairs, hmm.posteriors, mapper=training.mapper)
        return cls(hmm=hmm, maps=maps)

    def convert(self, source: Features) -> Floats:
        return self.maps.blend(source.cepstra, self.hmm.posteriors(source.cepstra))

    def source_hmm(self) -> ErgodicHMM:
        return self.hmm
