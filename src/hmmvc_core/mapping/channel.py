"""Undoing the microphone, by stochastic matching (Sankar and Lee, 1996).

A fixed filter adds the same offset to every frame's cepstra. Subtracting an utterance's mean would
also subtract its words, so the offset is the one that makes it likeliest under the speaker's HMM.
"""

from dataclasses import dataclass, replace

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.mapping.bands import amplified, envelope_db, to_db, to_power
from hmmvc_core.speech.features import Features


@dataclass(frozen=True, kw_only=True)
class ChannelEqualiser:
    """Finds a recording's filter by EM, under a prior that favours small and smooth ones."""

    iterations: int = 2
    stride: int = 3  # Neighbouring frames say much the same.
    temperature: float = 4.0
    prior_precision: float = 40.0  # Of the offset in c1; that in cm has m times as much.

    def offset(self, utterance: Features, hmm: ErgodicHMM) -> Floats:
        """Return the (D,) most probable offset of an utterance's cepstra."""
        frames, speech = utterance.cepstra[:: self.stride], utterance.speech[:: self.stride]
        means, precisions = hmm.emissions.means, np.linalg.inv(hmm.emissions.covariances)
        prior = np.diag(self.prior_precision * np.arange(1, frames.shape[1] + 1))
        offset = np.zeros(frames.shape[1], frames.dtype)
        for _ in range(self.iterations):
            weights = hmm.posteriors(frames - offset, temperature=self.temperature)[speech]
            counts = weights.sum(axis=0)
            misses = weights.T @ frames[speech] - counts[:, None] * means
            offset[:] = np.linalg.solve(
                prior + np.tensordot(counts, precisions, 1),
                np.einsum("kij,kj->i", precisions, misses),
            )
        return offset

    def equalised(self, utterance: Features, hmm: ErgodicHMM) -> Features:
        """Return an utterance as the HMM's microphone would have heard it, and just as loud."""
        heard = amplified(utterance, -envelope_db(self.offset(utterance, hmm)))
        before, after = (to_db(to_power(each.power_db).mean()) for each in (utterance, heard))
        return replace(heard, power_db=heard.power_db + before - after)
