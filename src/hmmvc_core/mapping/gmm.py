"""`gmm`: the mapping of Stylianou, Cappe and Moulines (1998), with a mixture on the source."""

from dataclasses import dataclass
from typing import Self

from hmmvc_core.arrays import Floats
from hmmvc_core.hmm.mixture import Mixture, fit_mixture
from hmmvc_core.mapping.base import Mapping, Training
from hmmvc_core.mapping.linear import LinearMaps
from hmmvc_core.mapping.lse_exact import joint_least_squares
from hmmvc_core.speech.features import Features


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceMixture(Mapping):
    """y[t] = sum_k p(k | x[t]) (B_k x[t] + b_k), with all maps fitted together."""

    mixture: Mixture
    maps: LinearMaps

    def __post_init__(self) -> None:
        self.maps.check_states(self.mixture.components)

    @classmethod
    def fit(cls, training: Training) -> Self:
        mixture = fit_mixture(
            [pair.source.cepstra for pair in training.pairs],
            n_components=training.states,
            rng=training.rng(),
            diagonal=training.diagonal,
            iterations=training.iterations,
            mapper=training.mapper,
        )
        maps = joint_least_squares(training.pairs, mixture.posteriors, mapper=training.mapper)
        return cls(mixture=mixture, maps=maps)

    def convert(self, source: Features) -> Floats:
        return self.maps.blend(source.cepstra, self.mixture.posteriors(source.cepstra))
