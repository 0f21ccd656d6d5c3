"""The labelled recordings that a voice is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Bools
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import Questions
from hmmvc_core.speech.features import Analysis, Features


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus:
    """Training data with P phones in all. It is quick to build, so it need not be stored."""

    analysis: Analysis
    labels: tuple[Label, ...]
    utterances: tuple[Utterance, ...]
    questions: Questions

    @cached_property
    def answers(self) -> Bools:
        """(P, Q), which monophones do without."""
        return self.questions.answer([each for label in self.labels for each in label.contexts])

    @classmethod
    def of(
        cls,
        features: Sequence[Features],
        labels: Sequence[Label],
        questions: Questions,
        analysis: Analysis,
    ) -> Self:
        """Pair features, which include aperiodicity, with labels; fit the questions."""
        if not features or not all(each.aperiodicity_step for each in features):
            raise ValueError("need at least one utterance, and the aperiodicity of each")
        questions = questions.fitted([context for label in labels for context in label.contexts])
        f0 = np.concatenate([each.f0[each.f0 > 0] for each in features])
        usual_hz = float(np.median(f0)) if len(f0) else analysis.f0_floor_hz
        pairs = zip(features, labels, strict=True)
        return cls(
            analysis=analysis,
            labels=tuple(labels),
            utterances=tuple(Utterance.of(each, label, usual_hz) for each, label in pairs),
            questions=questions,
        )
