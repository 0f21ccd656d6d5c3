"""A corpus's labels, as the jobs after `labels` read them."""

from dataclasses import dataclass
from typing import Any

from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.voice import Leaves, VoiceModel
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import Questions
from hmmvc_core.pipeline.stages.records import read_analysis, read_features, read_for_training
from hmmvc_core.speech.features import Features
from hmmvc_core.storage import store

LabelledUtterance = tuple[Features, Label, Leaves]


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelSet:
    """Labels by stem and, for a training set, the questions about them."""

    labels: dict[str, Label]
    questions: Questions | None = None
    never_true: tuple[str, ...] = ()  # The names of questions that no label answers with yes.


def read_corpus(input: Any) -> Corpus:
    """A job's training data."""
    found, shards = store.read(input.labels[0], LabelSet), input.features
    assert found.questions is not None
    features = read_for_training(shards, list(found.labels))
    return Corpus.of(features, list(found.labels.values()), found.questions, read_analysis(shards))


def read_utterances(input: Any, voice: VoiceModel) -> dict[str, LabelledUtterance]:
    """By stem, each of a job's utterances, looked up in a voice's trees."""
    features = read_features(input.features)
    sets = (store.read(path, LabelSet).labels for path in input.labels)
    labels = {stem: label for each in sets for stem, label in each.items()}
    found = zip(labels, voice.leaves_for([*labels.values()]), strict=True)
    return {stem: (features[stem], labels[stem], leaves) for stem, leaves in found}
