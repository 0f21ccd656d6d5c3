"""Measuring the band that a recording holds, and filling in what it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.speech.activity import power_spectra
from hmmvc_core.speech.features import MAX_RATE, PASSBAND, Analysis, Features
from hmmvc_core.speech.melcepstrum import hold_above, to_log_spectrum, to_mcep

TELEPHONE_HZ = 4000  # A call holds no more.
_BINS = 513
_MAX_UTTERANCES = 100
_BIN_HZ = 50
_MAX_WINDOWS = 2000
_CLIFF_DB = 25.0  # No voice's spectrum falls so far, for good, within a third of an octave.
_BEFORE_CLIFF = 0.7, 0.85  # As shares of the frequency at which it has fallen.
_INTACT = 0.87
# The passbands of usual rates, so that recordings from one device get one bandwidth.
_BANDWIDTHS_HZ = (
    PASSBAND
    / 2
    * np.array([6000, 7000, 8000, 9500, 11025, 13000, 16000, 19000, 22050, 26000, 32000])
)


def measure_bandwidth(wave: Floats, rate: int) -> float:
    """The frequency above which a filter has emptied the spectrum, or else `MAX_RATE`.

    A cliff in the top tenth of the band does not count, since most recordings have one there.
    """
    size = rate // _BIN_HZ
    windows = wave[: len(wave) // size * size].reshape(-1, size)
    spectrum = power_spectra(windows[:: len(windows) // _MAX_WINDOWS + 1]).sum(axis=0).astype(float)
    highest_above = np.maximum.accumulate(spectrum[::-1])[::-1]
    last_hz = min(PASSBAND * rate / 2, _BANDWIDTHS_HZ[-1] / _INTACT)
    ends = np.arange(int(_BANDWIDTHS_HZ[0] / _INTACT / _BIN_HZ), int(last_hz / _BIN_HZ))
    starts, stops = ((share * ends).astype(int) for share in _BEFORE_CLIFF)
    sums = np.cumsum(np.log10(spectrum + 1e-30))
    before = 10 ** ((sums[stops] - sums[starts]) / (stops - starts))
    fallen = ends[highest_above[ends] + 1e-30 < before * 10 ** (-_CLIFF_DB / 10)]
    if not len(fallen):
        return MAX_RATE
    misses = np.abs(np.log(_BANDWIDTHS_HZ / (_INTACT * fallen[0] * _BIN_HZ)))
    return float(_BANDWIDTHS_HZ[misses.argmin()])


@dataclass(frozen=True, eq=False, kw_only=True)
class EnvelopePrior:
    """A Gaussian of one speaker's cepstra."""

    analysis: Analysis
    mean: Floats  # (D,)
    covariance: Floats  # (D, D)
    noise_variance: float = 3e-3  # Cepstra only approximate a held spectrum.

    def __post_init__(self) -> None:
        check_shapes(self, mean="D", covariance="D D")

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
        noise = self.noise_variance * np.eye(analysis.order)
        gain = np.linalg.solve(held_covariance + noise, holding.T @ self.covariance)
        mcep = utterance.mcep.copy()
        mcep[:, 1:] = self.mean + (utterance.cepstra - self.mean @ holding) @ gain
        return replace(utterance, mcep=mcep, bandwidth_hz=analysis.bandwidth_hz)


def evened(utterances: Sequence[Features], analysis: Analysis) -> list[Features]:
    """One speaker's utterances, all with the band of the widest."""
    if len({utterance.bandwidth_hz for utterance in utterances}) == 1:
        return list(utterances)
    return list(map(EnvelopePrior.fit(utterances, analysis).widened, utterances))
