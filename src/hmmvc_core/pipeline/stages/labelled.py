"""A corpus's labels, as the jobs after `labels` read them."""

from dataclasses import dataclass
from typing import Any

from hmmvc_core.arhmm.corpus import Corpus, Labelled
from hmmvc_core.arhmm.prompts import Prompt
from hmmvc_core.corpus.names import remark
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import Questions
from hmmvc_core.pipeline.stages.records import read_analysis, read_features, read_for_training
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model
from hmmvc_core.synthesis.voice import VoiceModel

PromptedRecording = tuple[Features, Prompt]


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelSet:
    """Labels by stem and, for a training set, the questions about them."""

    labels: dict[str, Label]
    questions: Questions | None = None
    never_true: tuple[str, ...] = ()  # The names of questions that no label answers with yes.


@dataclass(frozen=True, kw_only=True)
class Mismatched:
    """The recordings, for training or held out, that do not say what their labels say."""

    stems: tuple[str, ...]
    remarks: tuple[str, ...] = ()  # On recordings that were kept.


def read_training(input: Any) -> tuple[Labelled, Analysis]:
    """A job's training recordings, and how they were analysed."""
    labels = store.read_field(input.labels[0], LabelSet, "labels")
    recordings = zip(read_for_training(input.features, [*labels]), labels.values(), strict=True)
    return dict(zip(labels, recordings, strict=True)), read_analysis(input.features)


def read_corpus(input: Any) -> Corpus:
    """A job's training recordings, with the questions about them."""
    labelled, analysis = read_training(input)
    return Corpus.of(labelled, store.read_field(input.labels[0], LabelSet, "questions"), analysis)


def read_labelled(input: Any) -> Labelled:
    """The recordings of all a job's sets, each as it was analysed."""
    features = read_features(input.features)
    sets = (store.read_field(path, LabelSet, "labels") for path in input.labels)
    return {stem: (features[stem], label) for each in sets for stem, label in each.items()}


def read_prompted(input: Any, voice: VoiceModel) -> dict[str, PromptedRecording]:
    """By stem, the recordings that fit their labels, with those looked up in a voice's trees."""
    labelled, left_out = read_labelled(input), store.read(input.mismatched[0], Mismatched).stems
    stems = [stem for stem in labelled if stem not in left_out]
    prompts = voice.prompts([labelled[stem][1] for stem in stems])
    return {stem: (labelled[stem][0], prompt) for stem, prompt in zip(stems, prompts, strict=True)}


def read_base(params: Any) -> VoiceModel:
    """The voice that a job adapts."""
    [file] = params.files.values()
    return load_model(file.unchanged(), VoiceModel)


def mismatch_remarks(input: Any) -> list[str]:
    """The remarks of all systems' checks, and one that names the recordings that any left out."""
    checks = [store.read(path, Mismatched) for path in input.mismatched]
    remarks = list(dict.fromkeys(each for check in checks for each in check.remarks))
    if stems := sorted({stem for check in checks for stem in check.stems}):
        remarks.append(remark("Left out, as they do not say what their text or label says", stems))
    return remarks
