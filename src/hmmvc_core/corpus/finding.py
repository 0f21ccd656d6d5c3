"""Finding a folder's files, and giving each a stem."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from hmmvc_core.corpus.names import remark, spelt_alike
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.speech.audio import AUDIO_SUFFIXES

_NOT_AUDIO = frozenset(
    {".txt", ".lab", ".mlf", ".textgrid", ".csv", ".tsv", ".data", ".hed", ".json", ".yaml"}
    | {
        ".md",
        ".pdf",
        ".html",
        ".jpg",
        ".jpeg",
        ".png",
        ".ini",
        ".db",
        ".npy",
        ".mgc",
        ".mcep",
        ".f32",
    }
)
_NOTICE = re.compile("COPYING|LICEN[CS]E|README", re.I)


def stem_of(path: Path) -> str:
    """A file's name without its extension, spelt alike on every system."""
    return spelt_alike(path.stem)


def walk(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """The files in and below a folder that are not hidden; if given, with these suffixes."""
    return [
        Path(parent, name)
        for parent, name in _names_below(folder)
        if suffixes is None or _suffix(name) in suffixes
    ]


def passed_over(folder: Path) -> list[str]:
    """A remark on a folder's files that might be recordings, but whose type is not known."""
    known = AUDIO_SUFFIXES | _NOT_AUDIO
    others = (name for _, name in _names_below(folder) if _suffix(name) not in known)
    names = [spelt_alike(name) for name in others if not _NOTICE.match(name)]
    what = f"Passed over in {spelt_alike(folder.name)}, as their endings are not those of audio"
    return [remark(what, names)] if names else []


def by_stem(paths: Iterable[Path], root: Path | None = None) -> tuple[dict[str, Path], list[str]]:
    """Return the files in order of stem, and a problem instead for each stem that is shared.

    If files in different folders share a name, every stem starts with its folders below `root`,
    as in `ch1/01`. The default root is the folder that holds them all.
    """
    paths = list(paths)
    places = {(stem_of(path), path.parts[:-1]) for path in paths}
    needs_folders = len({stem for stem, _ in places}) < len(places)
    if needs_folders:
        root = Path(os.path.commonpath([os.path.abspath(p) for p in ([root] if root else paths)]))  # noqa: PTH100
    groups = defaultdict(list)
    for path in paths:
        folders = Path(os.path.relpath(path, root)).parts[:-1] if needs_folders else ()
        groups[spelt_alike("/".join([*folders, path.stem]))].append(path)
    problems = [
        f"{' and '.join(map(str, group))} have the same stem, {stem}. Rename or remove one."
        for stem, group in groups.items()
        if len(group) > 1
    ]
    return {stem: groups[stem][0] for stem in sorted(groups) if len(groups[stem]) == 1}, problems


def find_audio(folder: Path) -> dict[str, Path]:
    """A folder's recordings by stem."""
    recordings, problems = by_stem(walk(folder, AUDIO_SUFFIXES), folder)
    raise_all(problems if recordings or problems else [nothing_in(folder, AUDIO_SUFFIXES)])
    return recordings


def nothing_in(folder: Path, suffixes: Collection[str]) -> str:
    """The message for a folder without any file of the wanted kind."""
    kind = "recordings" if ".wav" in suffixes else f"{' or '.join(sorted(suffixes))} files"
    return f"{folder}: it holds no {kind}. Check the path."


def _names_below(folder: Path) -> Iterator[tuple[str, str]]:
    """The folder and the name of each file that is not hidden."""
    if not folder.is_dir():
        cause = "it is not a folder" if folder.exists() else "there is no such folder"
        raise InputError(f"{folder}: {cause}. Check the path.")
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        seen.add(Path(parent).resolve())  # Links may loop.
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() not in seen
        )
        yield from ((parent, name) for name in sorted(names) if name[0] != ".")


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122 (a Path for each file is slow)


def _raise(error: OSError) -> None:
    raise error
