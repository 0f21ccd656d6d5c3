"""The labelled recordings that a voice is trained on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Bools
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import Questions
from hmmvc_core.speech.features import Analysis, Features, median_octave

Labelled = Mapping[str, tuple[Features, Label]]  # By name.

_WHISPER_F0_HZ = 100.0  # Stands in for the pitch of a corpus that has none.


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus:
    """Training data with P phones in all. It is quick to build, so it need not be stored."""

    analysis: Analysis
    utterances: tuple[Utterance, ...]
    questions: Questions

    @classmethod
    def of(cls, labelled: Labelled, questions: Questions, analysis: Analysis) -> Self:
        """Take features that include aperiodicity, and fit the questions to their labels."""
        if not labelled or not all(features.aperiodicity_step for features, _ in labelled.values()):
            raise ValueError("need at least one utterance, and the aperiodicity of each")
        contexts = [context for _, label in labelled.values() for context in label.contexts]
        return cls(
            analysis=analysis,
            utterances=utterances_of(labelled, analysis),
            questions=questions.fitted(contexts),
        )

    @cached_property
    def answers(self) -> Bools:
        """(P, Q). It is found on demand, because monophones need no answers."""
        contexts = [context for each in self.utterances for context in each.label.contexts]
        return self.questions.answer(contexts)

    def without(self, names: Collection[str]) -> Self:
        """The corpus less some of its utterances."""
        kept = tuple(utterance for utterance in self.utterances if utterance.name not in names)
        return replace(self, utterances=kept)


def utterances_of(labelled: Labelled, analysis: Analysis) -> tuple[Utterance, ...]:
    """Prepare one speaker's recordings, for an HMM of the usual order at their rate."""
    if not labelled:
        return ()
    octave = median_octave(np.concatenate([features.f0 for features, _ in labelled.values()]))
    usual_hz = _WHISPER_F0_HZ if octave is None else 2**octave
    order = Analysis(rate=analysis.rate).order
    return tuple(
        Utterance.of(features, label, order=order, name=name, usual_f0_hz=usual_hz)
        for name, (features, label) in labelled.items()
    )
