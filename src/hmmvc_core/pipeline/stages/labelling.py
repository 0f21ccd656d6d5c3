"""Making a corpus's labels from either kind of input."""

from collections.abc import Mapping

from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.label_files import QUESTIONS, TRANSCRIPTS, read_labels
from hmmvc_core.corpus.names import stem_of
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.files import read_text
from hmmvc_core.labels.espeak import check_language
from hmmvc_core.labels.frontend import label_text, questions_for
from hmmvc_core.labels.hts import check_duration
from hmmvc_core.labels.questions import check_questions, parse_questions
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.pipeline.stages.labelled import LabelSet


def from_label_files(
    files: Mapping[str, InputFile], partners: Mapping[str, str], with_questions: bool
) -> LabelSet:
    """Read each recording's label, given the name that the label goes by."""
    paths = [file.unchanged() for file in {files[stem] for stem in partners}]
    found, problems = read_labels({stem_of(path): path for path in paths})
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
    partners: Mapping[str, str],
    seconds: Mapping[str, float],
    language: str,
    with_questions: bool,
) -> LabelSet:
    """Derive each recording's label from its text, given the name that the text goes by."""
    path = files[TRANSCRIPTS].unchanged()
    texts = parse_transcripts(read_text(path), str(path))
    check_language(language)  # An unknown language is one problem, not one for every line.
    labels, problems = {}, []
    for stem, partner in partners.items():
        try:
            labels[stem] = label_text(texts[partner], language)
            check_duration(labels[stem], seconds[stem], "the text", "its recording")
        except InputError as error:
            problems.append(f"{path}, {partner}: {error}")
    raise_all(problems)
    questions = questions_for(labels.values()) if with_questions else None
    return LabelSet(labels=labels, questions=questions)
