"""What makes up the target's voice, beside the mapping of its spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.excitation import Excitation
from hmmvc_core.conversion.prosody import Pitch, duration_ratio
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.conversion.variance import GlobalVariance, with_cepstra
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.sampling import subsample, subsample_utterances
from hmmvc_core.speech.features import Features
from hmmvc_core.speech.tempo import with_length

# These parts have few parameters, so a sample of the training data serves.
_PITCH_FRAMES = 60_000
_AS_TRAINED = Rendering()


@dataclass(frozen=True, eq=False, kw_only=True)
class Speaker:
    """Predicts every feature of the target but the spectrum, and restores that one's variance."""

    variance: GlobalVariance
    excitation: Excitation
    pitch: Pitch | None  # None for a whisper.
    duration_ratio: float | None  # None if the speakers shared no sentence.

    @classmethod
    def fit(
        cls,
        training: Training,
        sample: Sequence[Pair],
        converted: Sequence[Floats],
        *,
        memorised: bool,
    ) -> Self:
        """Learn from the training data, and the cepstra that the mapping gives for a sample."""
        sources = [pair.source for pair in sample]
        # The same sentences show best what the mapping loses, unless their targets are assembled.
        natural = [pair.target for pair in sample]
        if training.recorded_targets:
            natural = [*subsample_utterances(training.natural, sum(map(len, sources)))]
        return cls(
            variance=GlobalVariance.fit(
                natural=natural,
                converted=list(map(with_cepstra, sources, converted)),
                memorised=memorised,
            ),
            excitation=Excitation.fit(sample, converted),
            pitch=Pitch.fit(subsample(training.pairs, _PITCH_FRAMES), training.natural),
            duration_ratio=duration_ratio(training.pairs),
        )

    def utterance(
        self, source: Features, cepstra: Floats, how: Rendering = _AS_TRAINED
    ) -> Features:
        """Return every frame of the target's version of an utterance, given its mapped cepstra."""
        power_db, voiced, aperiodicity = self.excitation.predict(source, cepstra)
        if self.pitch is None:
            f0: Floats = np.zeros(len(source))
        elif how.keep_melody:
            f0 = self.pitch.transposed(source)
        else:
            f0 = voiced * self.pitch.convert(source)
        smooth = replace(
            with_cepstra(source, cepstra),
            f0=f0 * 2 ** (how.pitch_shift / 12),
            power_db=power_db - 10 * np.log10(np.mean(10 ** (power_db / 10))),
            aperiodicity=aperiodicity * (f0 > 0)[:, None],
            aperiodicity_step=1,
        )
        utterance = self.variance.restore(smooth)
        if not how.target_tempo:
            return utterance
        if self.duration_ratio is None:
            raise InputError(
                "this converter does not know the target's tempo, which it learns from sentences "
                "that both speakers read. Convert without the target's tempo, or train on pairs."
            )
        return with_length(utterance, int(np.ceil(len(source) * self.duration_ratio)))
