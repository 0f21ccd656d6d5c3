"""Cutting a voice's long recordings into pieces, which the jobs then treat as ordinary files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hmmvc_core.corpus.input_file import Files, InputFile
from hmmvc_core.corpus.names import remark
from hmmvc_core.corpus.survey import Survey, piece_of
from hmmvc_core.corpus.text_files import is_textgrid
from hmmvc_core.files import read_text
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.labels.textgrids import parse_words
from hmmvc_core.parallel import Mapper
from hmmvc_core.segmentation.dividing import Division, divide_by_text, divide_by_times
from hmmvc_core.segmentation.frames import RATE, Frames
from hmmvc_core.segmentation.pieces import CutUtterance
from hmmvc_core.speech.audio import resample


@dataclass
class Cutting:
    """What became of some recordings."""

    parts: dict[str, list[str]] = field(default_factory=dict)  # The stems of each one's pieces.
    files: Files = field(default_factory=dict)  # By those stems.
    pieces: dict[str, CutUtterance] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def cut_recordings(
    survey: Survey, recordings: Files, texts: Mapping[str, str], sources: Files, front_end: FrontEnd
) -> Cutting:
    """Cut recordings by their texts, or by the word times of those whose source is a TextGrid."""
    cutting, strays = Cutting(), []
    if not recordings:
        return cutting

    def find(mapper: Mapper) -> list[Any]:
        divisions = _divide(recordings, texts, sources, front_end, mapper)
        return mapper(_described, [(file, divisions[stem]) for stem, file in recordings.items()])

    contents = [(stem, file.key, sources[stem].key) for stem, file in recordings.items()]
    causes = contents, front_end.language, front_end.lexicon.entries
    first = Path(next(iter(recordings.values())).path)
    found = survey.remembered(first, "pieces", causes, find, module=__name__)
    for (stem, whole), (pieces, own_strays) in zip(recordings.items(), found, strict=True):
        names = [f"{stem}-{number:04}" for number in range(1, len(pieces) + 1)]
        cutting.parts[stem] = [stem] if len(pieces) == 1 else names
        for name, (piece, facts) in zip(cutting.parts[stem], pieces, strict=True):
            cutting.pieces[name] = CutUtterance(*piece)
            cutting.files[name] = InputFile(**vars(whole) | facts)
        strays += [f"{stem} {stray}" for stray in own_strays if pieces]
    unused = [stem for stem, parts in cutting.parts.items() if not parts]
    timed = [stem for stem in unused if is_textgrid(Path(sources[stem].path))]
    causes_and_names = {
        "as they do not read their text": [stem for stem in unused if stem not in timed],
        "as their TextGrids mark noise or unknown words": timed,
        "where reading and text differ": strays,
    }
    cutting.remarks = [
        remark(f"Left out, {cause}", names) for cause, names in causes_and_names.items() if names
    ]
    return cutting


def _divide(
    recordings: Files, texts: Mapping[str, str], sources: Files, front_end: FrontEnd, mapper: Mapper
) -> dict[str, Division]:
    divisions = {}
    for stem, file in recordings.items():
        if is_textgrid(path := Path(sources[stem].path)):
            words = parse_words(read_text(path), str(path), file.seconds)
            divisions[stem] = divide_by_times(words, file.seconds, front_end)
    if plain := [stem for stem in recordings if stem not in divisions]:
        frames = mapper(_frames, [recordings[stem] for stem in plain])
        found = divide_by_text(frames, [texts[stem] for stem in plain], front_end, mapper)
        divisions |= zip(plain, found, strict=True)
    return divisions


def _frames(file: InputFile) -> Frames:
    audio = file.whole()
    return Frames.of(resample(audio.wave, audio.rate, RATE))


def _described(divided: tuple[InputFile, Division]) -> tuple[list[Any], list[str]]:
    """A division in plain values, with what sets each piece's file apart from the recording's."""
    whole, (pieces, strays) = divided
    described = []
    for piece in pieces:
        is_whole = piece.start == 0 and piece.end >= round(whole.seconds, 3)
        file = whole if is_whole else piece_of(whole, piece.start, piece.end)
        described.append((piece, dict(vars(file).items() - vars(whole).items())))
    return described, [str(stray) for stray in strays]
