"""The first stage of training: a model for each phone, which segments the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.em import FLAT_START_REACH, REACH, Estimator, Tying
from hmmvc_core.arhmm.regression import Standard
from hmmvc_core.arhmm.screening import Segmentation
from hmmvc_core.arhmm.settings import STATES, VoiceSettings
from hmmvc_core.arhmm.streams import output_stream
from hmmvc_core.parallel import Mapper, serial

_PRIOR_FRAMES = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Monophones(Segmentation):
    """What all the systems of an experiment start from. Its curve is of statics and deltas."""

    settings: VoiceSettings


def train_monophones(
    corpus: Corpus, settings: VoiceSettings, mapper: Mapper = serial
) -> Monophones:
    """Segment the corpus by EM, from the labels' times or a flat start, and check every label.

    The monophones are standard ones. An autoregressive model predicts a frame mostly from the one
    before, whatever the phone, and so is slow to find out which phone is which.
    """
    utterances = corpus.utterances
    alignments: Sequence[Alignment] = [Alignment.certain(each.ends) for each in utterances]
    curve: list[float] = []
    if settings.alignment == "em":
        names = [phone for utterance in utterances for phone in utterance.label.phones]
        phones = np.unique(names, return_inverse=True)[1]
        timed = all(utterance.timed for utterance in utterances)
        reaches = [REACH] if timed else [FLAT_START_REACH, FLAT_START_REACH // 2]
        alignments, curve = Estimator(
            utterances=utterances,
            stream=output_stream(corpus, "mcep", settings, Standard),
            output_tying=Tying.by_phone(phones, STATES, _PRIOR_FRAMES),
            duration_tying=Tying.by_phone(phones, 1, _PRIOR_FRAMES),
            mapper=mapper,
        ).iterate(alignments, np.repeat(reaches, settings.iterations).tolist())
    return Monophones.screened(
        utterances, alignments, mapper, curve=np.array(curve), settings=settings
    )
