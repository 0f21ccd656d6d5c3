"""Making a corpus's labels from either kind of input."""

from collections.abc import Mapping, Sequence
from typing import Any

from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.label_files import QUESTIONS, read_labels
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.files import read_text
from hmmvc_core.labels.frontend import label_text, questions_for
from hmmvc_core.labels.hts import check_duration
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.questions import check_questions, parse_questions
from hmmvc_core.pipeline.stages.labelled import LabelSet
from hmmvc_core.segmentation.pieces import CutUtterance


def from_label_files(
    files: Mapping[str, InputFile], partners: Mapping[str, str], with_questions: bool
) -> LabelSet:
    """Read each recording's label, given the name that the label goes by."""
    paths = {files[stem]: partner for stem, partner in partners.items()}
    found, problems = read_labels({name: file.unchanged() for file, name in paths.items()})
    raise_all(problems)
    labels = {stem: found[partner][1] for stem, partner in partners.items()}
    if not with_questions:
        return LabelSet(labels=labels)
    path = files[QUESTIONS].unchanged()
    questions = parse_questions(read_text(path), str(path))
    contexts = [context for label in labels.values() for context in label.contexts]
    never_true = check_questions(questions, contexts, str(path))
    return LabelSet(labels=labels, questions=questions, never_true=never_true)


def from_transcripts(
    files: Mapping[str, InputFile],
    said: Mapping[str, str | Sequence[Any]],
    seconds: Mapping[str, float],
    front_end: FrontEnd,
    with_questions: bool,
) -> LabelSet:
    """Derive each utterance's label from its text, or from the fields of its `CutUtterance`."""
    front_end.check_language()  # An unknown language is one problem, not one for every line.
    labels, problems = {}, []
    for stem, text in said.items():
        try:
            if isinstance(text, str):
                labels[stem] = label_text(text, front_end.language, front_end.lexicon)
                check_duration(labels[stem], seconds[stem], "the text", "its recording")
            else:
                labels[stem] = CutUtterance(*text).label(front_end)
        except InputError as error:
            problems.append(f"{files[stem].path}, {stem}: {error}")
    raise_all(problems)
    questions = questions_for(labels.values()) if with_questions else None
    return LabelSet(labels=labels, questions=questions)
