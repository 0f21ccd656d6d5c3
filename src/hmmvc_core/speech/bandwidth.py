"""Filling in the band that a recording at a lower sample rate lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.melcepstrum import hold_above, to_log_spectrum, to_mcep

_BINS = 513
_NOISE_VARIANCE = 1e-3  # Cepstra only approximate a held spectrum.
_MAX_UTTERANCES = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class EnvelopePrior:
    """A Gaussian of one speaker's cepstra."""

    analysis: Analysis
    mean: Floats  # (D,)
    covariance: Floats  # (D, D)

    @classmethod
    def fit(cls, utterances: Sequence[Features], analysis: Analysis) -> Self:
        """Learn from the utterances that have the widest band."""
        widest = max(utterance.bandwidth_hz for utterance in utterances)
        sample = [each for each in utterances if each.bandwidth_hz == widest][:_MAX_UTTERANCES]
        frames = np.concatenate([each.cepstra[each.speech] for each in sample], dtype=float)
        centred = frames - frames.mean(axis=0)
        covariance = centred.T @ centred / len(frames)
        analysis = replace(analysis, bandwidth_hz=widest)
        return cls(analysis=analysis, mean=frames.mean(axis=0), covariance=covariance)

    def widened(self, utterance: Features) -> Features:
        """The most probable cepstra, given those of a spectrum that was held level too early."""
        analysis = self.analysis
        if utterance.bandwidth_hz >= analysis.bandwidth_hz:
            return utterance
        # Holding is linear in the log spectrum, and so in the cepstra: held = true @ holding.
        basis = to_log_spectrum(np.eye(analysis.order + 1)[1:], analysis, _BINS)
        holding = to_mcep(hold_above(basis, utterance.bandwidth_hz, analysis.rate), analysis)[:, 1:]
        held_covariance = holding.T @ self.covariance @ holding
        noise = _NOISE_VARIANCE * np.eye(analysis.order)
        gain = np.linalg.solve(held_covariance + noise, holding.T @ self.covariance)
        mcep = utterance.mcep.copy()
        mcep[:, 1:] = self.mean + (utterance.cepstra - self.mean @ holding) @ gain
        return replace(utterance, mcep=mcep, bandwidth_hz=analysis.bandwidth_hz)


def evened(utterances: Sequence[Features], analysis: Analysis) -> list[Features]:
    """One speaker's utterances, all with the band of the widest."""
    if len({utterance.bandwidth_hz for utterance in utterances}) == 1:
        return list(utterances)
    return list(map(EnvelopePrior.fit(utterances, analysis).widened, utterances))
