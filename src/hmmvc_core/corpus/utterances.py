"""Recordings of any length as utterances of about a sentence."""

from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.corpus.input_file import Files, InputFile
from hmmvc_core.corpus.names import distinct
from hmmvc_core.corpus.survey import Survey, piece_of
from hmmvc_core.parallel import Mapper
from hmmvc_core.speech import cutting


def is_long(file: InputFile) -> bool:
    """Whether a file is a recording that training would cut, unless it has a partner."""
    return bool(file.rate) and file.seconds > cutting.LONGEST_UNCUT_S


def in_utterances(survey: Survey, files: Files, taken: list[str]) -> Files:
    """Cut the long recordings in their pauses. No utterance gets a stem that is `taken`."""
    stems, utterances = [], []
    for stem, file in files.items():
        pieces = _pieces(survey, file) if is_long(file) else []
        stems += [f"{stem}-{number:04}" for number, _ in enumerate(pieces, 1)] or [stem]
        utterances += pieces or [file]
    return dict(zip(distinct([*taken, *stems])[len(taken) :], utterances, strict=True))


def _pieces(survey: Survey, file: InputFile) -> list[InputFile]:
    found = survey.remembered(Path(file.path), "utterances", (), partial(_cut, file), __name__)
    return [InputFile(**piece) for piece in found]


def _cut(file: InputFile, mapper: Mapper) -> list[dict[str, Any]]:
    audio = file.whole()
    spans = cutting.utterance_spans(audio.wave, audio.rate)
    return [vars(piece_of(file, start / audio.rate, end / audio.rate)) for start, end in spans]
