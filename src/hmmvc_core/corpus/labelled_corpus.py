"""One speaker's folder as checked recordings, each with a label or a transcript."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hmmvc_core.config.voice import Synthesis
from hmmvc_core.corpus.base_voice import BaseVoice, survey_base
from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.inputs import Inputs, Split, read_transcripts, unpartnered
from hmmvc_core.corpus.label_files import LABEL_SUFFIXES, QUESTIONS, TRANSCRIPTS, read_labels
from hmmvc_core.corpus.names import listed, match_texts, stem_of
from hmmvc_core.errors import InputError
from hmmvc_core.files import read_text
from hmmvc_core.labels.hts import Label, check_duration
from hmmvc_core.labels.questions import check_questions, parse_questions
from hmmvc_core.speech.audio import AUDIO_SUFFIXES

_CONTEXTS_TO_TRY = 2000


@dataclass(frozen=True, kw_only=True)
class LabelledCorpus:
    """All files go by the stem of their recording."""

    name: str
    recordings: Files
    partners: dict[str, str]  # The name under which each one's label or text is found.
    label_files: Files  # Empty if labels come from transcripts.
    shared_files: Files  # The questions or the transcripts.
    split: Split
    transcripts: dict[str, str]  # Of the test set.
    remarks: list[str]
    base: BaseVoice | None  # The voice to adapt.


def survey_speaker(inputs: Inputs, section: Synthesis) -> LabelledCorpus | None:
    folder, source = section.audio, section.labels or str(section.transcripts)
    base = survey_base(inputs, section)
    paths = inputs.find(folder, AUDIO_SUFFIXES)
    texts = read_transcripts(section.transcripts)
    found = _find_labels(inputs, Path(source)) if section.labels else {}
    partners = match_texts(paths, found if section.labels else texts)
    if not partners:
        if inputs.problems:
            return None
        raise InputError(
            f"{source}: it names none of the recordings in {folder}, such as "
            f"{listed([*paths], 2)}. Name them alike."
        )
    remarks = unpartnered(folder, paths, partners) + unpartnered(source, found, partners.values())
    split = inputs.split([*partners], section, section.train or [None])
    recordings = inputs.look(paths, split.train + split.test)
    labels = {stem: found[partners[stem]] for stem in recordings if found}
    for stem, (path, label) in labels.items():
        audio = recordings[stem]
        inputs.attempt(partial(check_duration, label, audio.seconds, str(path), audio.path))
        if "fixed" in section.alignment and label.boundaries is None:
            inputs.problems.append(f"{path}: it has no times. Set voice.alignment to `em`.")
    if labels:
        inputs.attempt(partial(_try_questions, section, base, [*labels.values()]))
    name, key = (QUESTIONS, "questions") if section.labels else (TRANSCRIPTS, "transcripts")
    shared = {name: Path(given)} if (given := getattr(section, key)) else {}
    return LabelledCorpus(
        name=Path(folder).name,
        recordings=recordings,
        partners=partners,
        label_files=inputs.look({stem: path for stem, (path, _) in labels.items()}, labels),
        shared_files=inputs.look(shared, shared),
        split=inputs.fit_for_training(split, {Path(folder).name: recordings}, remarks),
        transcripts=inputs.held_out_texts(texts, [*paths], split.test),
        remarks=remarks,
        base=base,
    )


def _find_labels(inputs: Inputs, path: Path) -> dict[str, tuple[Path, Label]]:
    paths = {stem_of(path): path} if path.is_file() else inputs.find(str(path), LABEL_SUFFIXES)
    found, problems = read_labels(paths)
    inputs.problems += problems
    return found


def _try_questions(
    section: Synthesis, base: BaseVoice | None, labels: list[tuple[Path, Label]]
) -> None:
    contexts = [context for _, label in labels for context in label.contexts]
    sample = contexts[:: -(-len(contexts) // _CONTEXTS_TO_TRY)]
    name = str(section.adapt or section.questions)
    check_questions(
        base.questions if base else parse_questions(read_text(Path(name)), name), sample, name
    )
