"""One speaker's recordings as checked utterances, each with a label or a transcript."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.config.voice import Synthesis
from hmmvc_core.corpus.base_voice import BaseVoice, survey_base
from hmmvc_core.corpus.finding import stem_of
from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.inputs import Inputs, Split, read_transcripts, unpartnered
from hmmvc_core.corpus.label_files import LABEL_SUFFIXES, QUESTIONS, read_labels
from hmmvc_core.corpus.long_recordings import cut_recordings
from hmmvc_core.corpus.matching import match_texts
from hmmvc_core.corpus.names import listed, only
from hmmvc_core.corpus.text_files import TextFiles, is_textgrid, read_lexicon
from hmmvc_core.errors import InputError
from hmmvc_core.files import read_text
from hmmvc_core.labels.hts import Label, check_duration
from hmmvc_core.labels.lexicon import Lexicon
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.questions import check_questions, parse_questions
from hmmvc_core.segmentation.pieces import CutUtterance
from hmmvc_core.segmentation.segments import LONGEST_S
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, MAX_SECONDS
from hmmvc_core.synthesis.settings import LEAST_MINUTES

_CONTEXTS_TO_TRY = 2000
# A text of up to so many bytes is one utterance, however long its pauses are. Bytes track speech
# better than characters do: a Chinese one has three, and is a syllable.
_SHORT_TEXT = 100


@dataclass(frozen=True, kw_only=True)
class LabelledCorpus:
    """All goes by the stem of an utterance, which may be a piece of a long recording."""

    name: str
    recordings: Files
    said: dict[str, str | CutUtterance]  # Its text, or the name under which its label is found.
    sources: Files  # The file that has that text or label; under `QUESTIONS`, the questions.
    wholes: dict[str, tuple[str, float]]  # The stem and the seconds of each piece's recording.
    reading: dict[str, Any]  # The lexicon, and the language unless the settings choose it.
    split: Split
    transcripts: dict[str, str]  # Of the test set.
    remarks: list[str]
    base: BaseVoice | None  # The voice to adapt.


def survey_speaker(inputs: Inputs, section: Synthesis) -> LabelledCorpus | None:
    base, audio = survey_base(inputs, section), Path(section.audio)
    paths = {stem_of(audio): audio} if audio.is_file() else inputs.find(str(audio), AUDIO_SUFFIXES)
    corpus = (_labelled if section.labels else _transcribed)(inputs, section, paths, base)
    if corpus and not base:
        training = only(corpus.recordings, corpus.split.train).values()
        if (minutes := sum(file.seconds for file in training) / 60) < LEAST_MINUTES:
            corpus.remarks.append(
                f"{minutes:.1f} minutes of speech are too few for a clear voice. Record at least "
                "15, or adapt a voice that was built from more, with --adapt MODEL."
            )
    return corpus


def _labelled(
    inputs: Inputs, section: Synthesis, paths: dict[str, Path], base: BaseVoice | None
) -> LabelledCorpus | None:
    name, source = _name(section), Path(str(section.labels))
    label_paths = (
        {stem_of(source): source} if source.is_file() else inputs.find(str(source), LABEL_SUFFIXES)
    )
    found, problems = read_labels(label_paths)
    inputs.problems += problems
    if not (partners := _partners(inputs, section, paths, found)):
        return None
    remarks = unpartnered(name, paths, partners) + unpartnered(
        source.name, found, partners.values()
    )
    split = inputs.split([*partners], section, section.train or [None])
    recordings = inputs.look(paths, split.train + split.test)
    labels = {stem: found[partners[stem]] for stem in recordings}
    for stem, (path, label) in labels.items():
        audio = recordings[stem]
        inputs.attempt(partial(check_duration, label, audio.seconds, str(path), audio.path))
        if "fixed" in section.alignment and label.boundaries is None:
            inputs.problems.append(f"{path}: it has no times. Set voice.alignment to `em`.")
    if labels:
        inputs.attempt(partial(_try_questions, section, base, [*labels.values()]))
    sources = {stem: path for stem, (path, _) in labels.items()}
    sources |= {QUESTIONS: Path(section.questions)} if section.questions else {}
    return LabelledCorpus(
        name=name,
        recordings=recordings,
        said={**partners},
        sources=inputs.look(sources, sources),
        wholes={},
        reading={"language": None},
        split=inputs.fit_for_training(split, {name: recordings}, remarks),
        transcripts=inputs.held_out_texts(
            read_transcripts(section.transcripts), [*paths], split.test
        ),
        remarks=remarks,
        base=base,
    )


def _transcribed(
    inputs: Inputs, section: Synthesis, paths: dict[str, Path], base: BaseVoice | None
) -> LabelledCorpus | None:
    name, source, reading = _name(section), Path(str(section.transcripts)), _reading(section, base)
    is_own_text = Path(section.audio).is_file() and not source.is_dir()
    given = TextFiles(dict.fromkeys(paths, source)) if is_own_text else _texts_in(source)
    if not (partners := _partners(inputs, section, paths, given)):
        return None
    read = {stem: inputs.attempt(partial(given.get, partner)) for stem, partner in partners.items()}
    texts = {stem: text for stem, text in read.items() if text is not None}
    own_paths = given.paths if isinstance(given, TextFiles) else {}
    sources = inputs.look({s: own_paths.get(partners[s], source) for s in texts}, texts)
    timed = {stem for stem, file in sources.items() if is_textgrid(Path(file.path))}

    # Most corpora have no long recording, and then only those in use need be looked at.
    wordy = [stem for stem in sources if stem in timed or len(texts[stem].encode()) > _SHORT_TEXT]
    seen = inputs.look(paths, wordy, max_seconds=MAX_SECONDS)
    long = {stem: file for stem, file in seen.items() if stem in timed or file.seconds > LONGEST_S}
    front_end = FrontEnd(reading.get("language", section.language[0]), Lexicon(reading["lexicon"]))
    if long:
        inputs.stop_at_problems()
        front_end.check_language()
    cutting = cut_recordings(inputs.survey, long, texts, sources, front_end)
    unread = [stem for stem, parts in cutting.parts.items() if not (parts or stem in timed)]
    short = only(texts, [stem for stem in sources if stem not in long])
    utterances: dict[str, str | CutUtterance] = {**short, **cutting.pieces}
    if not utterances or (2 * len(unread) > len(texts)):
        raise InputError(
            f"{source}: the texts of {listed(unread or [*partners], 3)} are not what those "
            "recordings say. Check that each text has its recording's name, and check the language."
        )

    # The last are held out, and sentences that were recorded on their own serve best for that.
    stems = sorted(utterances, key=lambda stem: (stem in texts, stem))
    split = inputs.split(stems, section, section.train or [None], cutting.parts)
    uncut = [stem for stem in split.train + split.test if stem not in cutting.files]
    recordings = inputs.look(paths, uncut, max_seconds=MAX_SECONDS) | cutting.files
    wholes = {part: stem for stem, parts in cutting.parts.items() for part in parts}
    remarks = unpartnered(name, paths, partners) + cutting.remarks
    return LabelledCorpus(
        name=name,
        recordings=recordings,
        said=utterances,
        sources={stem: sources[wholes.get(stem, stem)] for stem in utterances},
        wholes={part: (stem, long[stem].seconds) for part, stem in wholes.items()},
        reading=reading,
        split=inputs.fit_for_training(split, {name: recordings}, remarks),
        transcripts={
            stem: said if isinstance(said, str) else said.text
            for stem, said in only(utterances, split.test).items()
        },
        remarks=remarks,
        base=base,
    )


def _texts_in(source: Path) -> Mapping[str, str]:
    try:
        return read_transcripts(str(source))
    except InputError as error:
        if source.suffix.lower() != ".txt":
            raise
        raise InputError(
            f"{error} If it is a book, give a folder with a text file for each recording."
        ) from error


def _name(section: Synthesis) -> str:
    audio = Path(section.audio)
    return audio.stem if audio.is_file() else audio.name


def _reading(section: Synthesis, base: BaseVoice | None) -> dict[str, Any]:
    """An adapted voice reads as its base does, but for the entries of its own lexicon."""
    lexicon = read_lexicon(Path(section.lexicon)) if section.lexicon else {}
    if not base:
        return {"lexicon": lexicon}
    inherited = base.provenance.get("lexicon", {})
    return {"language": base.provenance["language"], "lexicon": inherited | lexicon}


def _partners(
    inputs: Inputs, section: Synthesis, paths: Mapping[str, Path], names: Collection[str]
) -> dict[str, str]:
    """The name of each recording's label or text. Only a known problem explains finding none."""
    partners = match_texts(paths, names)
    if not (partners or inputs.problems):
        raise InputError(
            f"{section.labels or section.transcripts}: it names none of the recordings in "
            f"{section.audio}, such as {listed([*paths], 2)}. Name them alike."
        )
    return partners


def _try_questions(
    section: Synthesis, base: BaseVoice | None, labels: list[tuple[Path, Label]]
) -> None:
    contexts = [context for _, label in labels for context in label.contexts]
    sample = contexts[:: -(-len(contexts) // _CONTEXTS_TO_TRY)]
    name = str(section.adapt or section.questions)
    check_questions(
        base.questions if base else parse_questions(read_text(Path(name)), name), sample, name
    )
