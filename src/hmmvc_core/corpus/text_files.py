"""Texts on disk: a table of transcripts, a file for each recording, and lexicons."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hmmvc_core.corpus.finding import by_stem, walk
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.files import read_text
from hmmvc_core.labels.lexicon import parse_lexicon
from hmmvc_core.labels.text import plain_text
from hmmvc_core.labels.textgrids import parse_words

# The best first. LibriTTS has each text in two forms, and the Montreal Forced Aligner reads `.lab`.
_ENDINGS = ".textgrid", ".normalized.txt", ".txt", ".original.txt", ".lab"


class TextFiles(Mapping[str, str]):
    """Texts that each have a file, which is read only if its text is asked for."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self.paths = paths

    def __getitem__(self, name: str) -> str:
        return read_own_text(self.paths[name])

    def __contains__(self, name: object) -> bool:
        return name in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def is_textgrid(path: Path) -> bool:
    """Whether a text file has the times of its words."""
    return _ending(path) == ".textgrid"


def read_own_text(path: Path) -> str:
    """The text of one recording, from a plain file or a TextGrid."""
    if is_textgrid(path):
        return " ".join(word.text for word in parse_words(read_text(path), str(path)))
    return plain_text(read_text(path), str(path)).strip()


def read_lexicon(path: Path) -> dict[str, str]:
    """The entries of a lexicon file."""
    return parse_lexicon(read_text(path), str(path))


def find_text_files(folder: Path) -> dict[str, Path]:
    """By the stem of its recording, the best text file in a folder and below it."""
    best: dict[Path, Path] = {}
    found = [(_ending(path), path) for path in walk(folder, {".textgrid", ".txt", ".lab"})]
    for ending, path in sorted(found, key=lambda each: _ENDINGS.index(each[0])):
        best.setdefault(path.with_name(path.name[: -len(ending)] + ".txt"), path)
    stems, problems = by_stem(best, folder)
    raise_all(problems)
    if not stems:
        raise InputError(f"{folder}: it holds no .txt, .lab or .TextGrid files. Check the path.")
    return {stem: best[path] for stem, path in stems.items()}


def _ending(path: Path) -> str:
    return max((each for each in _ENDINGS if path.name.lower().endswith(each)), key=len, default="")
