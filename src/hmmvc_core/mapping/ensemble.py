"""What `best` was in hmmvc 0.1. Its models still convert, but none is trained any more."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.mapping.base import Mapping, Training
from hmmvc_core.mapping.context import Window, averaged, in_context
from hmmvc_core.mapping.inputs import InputEncoder
from hmmvc_core.mapping.linear import LinearMaps
from hmmvc_core.mapping.network import Network
from hmmvc_core.speech.features import Features


@dataclass(frozen=True, eq=False, kw_only=True)
class Member:
    """One HMM, and two mappings that read its posteriors."""

    hmm: ErgodicHMM
    maps: LinearMaps
    network: Network


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(Mapping):
    """The mean over members of their linear maps and their networks, each by its share."""

    encoder: InputEncoder
    members: tuple[Member, ...]
    linear_share: float
    state_windows: tuple[Window, ...]
    state_gain: float = 3.0
    temperature: float = 4.0
    linear_smoothing: Window = 0, 5

    @classmethod
    def fit(cls, training: Training) -> Self:
        raise TypeError("the `best` of hmmvc 0.1 cannot be trained; train `best`")

    def convert(self, source: Features) -> Floats:
        surroundings = self.encoder.inputs(source)
        linear, learned = [], []
        for member in self.members:
            posteriors = member.hmm.posteriors(source.cepstra, temperature=self.temperature)
            linear.append(member.maps.blend(source.cepstra, posteriors))
            states = in_context(self.state_gain * posteriors, self.state_windows)
            learned.append(member.network.predict(np.hstack([surroundings, states], dtype="f4")))
        by_maps = averaged(np.mean(linear, axis=0), self.linear_smoothing)
        by_networks = self.encoder.decoded(np.mean(learned, axis=0))
        return self.linear_share * by_maps + (1 - self.linear_share) * by_networks

    def source_hmm(self) -> ErgodicHMM:
        return self.members[0].hmm
