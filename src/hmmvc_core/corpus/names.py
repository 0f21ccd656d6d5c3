"""Finding a folder's recordings, pairing them by name, and splitting them for training."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TypeVar

from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.speech.audio import AUDIO_SUFFIXES

Value = TypeVar("Value")

MAX_DEFAULT_TEST = 50
_NAMES_IN_A_REMARK = 8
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
_WORD = re.compile(r"[^_\-. ]*[_\-. ]+")
# The mark follows the sentence's number; in `take_1` and `take_2` the number is the sentence's.
_TAKE = re.compile(r"(.*\d)(?:[_\-. ]*(?:mic|take|channel)[_\-. ]?\d+| \(\d+\)| - copy)", re.I)


def stem_of(path: Path) -> str:
    """A file's name without its extension, spelt alike on every system."""
    return _spelt_alike(path.stem)


def walk(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """The files in and below a folder that are not hidden; if given, with these suffixes."""
    if not folder.is_dir():
        cause = "it is not a folder" if folder.exists() else "there is no such folder"
        raise InputError(f"{folder}: {cause}. Check the path.")
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        seen.add(Path(parent).resolve())  # Links may loop.
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() not in seen
        )
        paths = (Path(parent, name) for name in sorted(names) if name[0] != ".")
        found += [path for path in paths if suffixes is None or path.suffix.lower() in suffixes]
    return found


def passed_over(folder: Path) -> list[str]:
    """A remark on a folder's files that might be recordings, but whose type is not known."""
    known = AUDIO_SUFFIXES | _NOT_AUDIO
    paths = (path for path in walk(folder) if path.suffix.lower() not in known)
    names = [_spelt_alike(path.name) for path in paths if not _NOTICE.match(path.name)]
    what = f"Passed over in {_spelt_alike(folder.name)}, as their endings are not those of audio"
    return [remark(what, names)] if names else []


def by_stem(paths: Iterable[Path], root: Path | None = None) -> tuple[dict[str, Path], list[str]]:
    """Return the files in order of stem, and a problem instead for each stem that is shared.

    If files in different folders share a name, every stem starts with its folders below `root`,
    as in `ch1/01`. The default root is the folder that holds them all.
    """
    paths = list(paths)
    places = {(stem_of(path), path.parent) for path in paths}
    needs_folders = len({stem for stem, _ in places}) < len(places)
    if needs_folders:
        root = Path(os.path.commonpath([os.path.abspath(p) for p in ([root] if root else paths)]))  # noqa: PTH100
    groups = defaultdict(list)
    for path in paths:
        name = Path(os.path.relpath(path, root) if needs_folders else path.name)
        groups[_spelt_alike((name.parent / name.stem).as_posix())].append(path)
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


def match_stems(first: Collection[str], second: Collection[str]) -> dict[str, str]:
    """Pair the stems of two sides, leaving out as many of their folders as pairs the most."""
    deepest = max((stem.count("/") for stem in (*first, *second)), default=0)
    best: dict[str, str] = {}
    for depth in range(deepest + 1, 0, -1):
        ours, theirs = _tails(first, depth), _tails(second, depth)
        matches = {ours[a]: theirs[b] for a, b in _match_names(ours, theirs).items()}
        best = max(best, matches, key=len)
    return dict(sorted(best.items()))


def match_texts(stems: Collection[str], names: Collection[str]) -> dict[str, str]:
    """Find the name of each recording's text. The takes of one recording may share a text."""
    matches = match_stems(stems, names)
    recordings = {stem: without_take(stem) for stem in stems if stem not in matches}
    shared = match_stems({*matches, *recordings.values()}, names)
    matches |= {stem: shared[name] for stem, name in recordings.items() if name in shared}
    return dict(sorted(matches.items()))


def without_take(stem: str) -> str:
    """A stem without the mark of its microphone or take, as `p225_001` for `p225_001_mic2`."""
    found = _TAKE.fullmatch(stem)
    return found[1] if found else stem


def _tails(stems: Collection[str], depth: int) -> dict[str, str]:
    """The stems by their last `depth` parts, where those are unique.

    Stems that come with their paths count with their folders: alone, `ch2/01.wav` has the stem
    `01`, and yet it is the partner of `ch2/01`.
    """

    def parts(stem: str) -> list[str]:
        if depth > 1 and isinstance(stems, Mapping) and isinstance(path := stems[stem], Path):
            return [*map(_spelt_alike, path.parent.parts), stem.rpartition("/")[2]]
        return stem.split("/")

    tails = {stem: "/".join(parts(stem)[-depth:]) for stem in stems}
    counts = Counter(tails.values())
    return {tail: stem for stem, tail in tails.items() if counts[tail] == 1}


def _match_names(first: Collection[str], second: Collection[str]) -> dict[str, str]:
    """Pair equal names or, if that pairs more, names that are equal without the speaker's prefix.

    A prefix is whole words that most of a side's names start with, such as `p225_`.
    """
    best = {stem: stem for stem in first if stem in second}
    if len(best) < min(len(first), len(second)):
        sides = _without_prefixes(first), _without_prefixes(second)
        for (our_prefix, ours), (their_prefix, theirs) in product(*sides):
            # A prefix that both sides use names a part of the corpus, not a speaker.
            if not (
                _uses(first, their_prefix, our_prefix) or _uses(second, our_prefix, their_prefix)
            ):
                matches = {stem: theirs[rest] for rest, stem in ours.items() if rest in theirs}
                best = max(best, matches, key=len)
    return best


def split(
    stems: Sequence[str],
    *,
    test: int | None,
    train_list: Sequence[str] | None = None,
    test_list: Sequence[str] | None = None,
) -> tuple[list[str], list[str]]:
    """Return the stems that training may draw on, in order, and those held out.

    Without a list, the last `test` are held out: by default a tenth, and at most 50.
    """
    if both := sorted(set(train_list or ()) & set(test_list or ())):
        raise InputError(
            f"train_list and test_list both name {listed(both)}. Remove them from one of the two."
        )
    if test_list is None:
        reserved = set(train_list or ())
        free = [stem for stem in stems if stem not in reserved]
        count = min(len(stems) // 10, MAX_DEFAULT_TEST, len(free)) if test is None else test
        if count > len(free):
            raise InputError(
                f"test: cannot hold out {count} of only {len(free)} utterances. Ask for fewer."
            )
        test_list = free[len(free) - count :]
    held_out = set(test_list)
    pool = [stem for stem in (stems if train_list is None else train_list) if stem not in held_out]
    if not pool:
        raise InputError(
            f"test: holding out {len(held_out)} of {len(stems)} utterances leaves none to train "
            "on. Ask for fewer."
        )
    return pool, sorted(held_out)


def listed(names: Sequence[str], most: int = 20) -> str:
    """Names for a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def remark(what: str, names: Sequence[str]) -> str:
    """A remark about some files. Its first line stands alone; any others list all the names."""
    every_name = "".join(f"\n  {name}" for name in names) * (len(names) > _NAMES_IN_A_REMARK)
    return f"{what}: {listed(names, _NAMES_IN_A_REMARK)}.{every_name}"


def only(files: Mapping[str, Value], stems: Iterable[str]) -> dict[str, Value]:
    return {stem: files[stem] for stem in stems if stem in files}


def distinct(names: Sequence[str]) -> list[str]:
    """Number the names that repeat, also on file systems that ignore case."""
    taken: dict[str, str] = {}
    for name in names:
        free, number = name, 1
        while free.casefold() in taken:
            free = f"{name}-{(number := number + 1)}"
        taken[free.casefold()] = free
    return list(taken.values())


def _without_prefixes(stems: Collection[str]) -> list[tuple[str, dict[str, str]]]:
    """For each ever longer prefix, from none: what is left of each stem, where that is unique."""
    rests = {stem: stem.casefold() for stem in stems}
    choices, prefix = [], ""
    while 2 * len(rests) >= max(len(stems), 1):
        counts = Counter(rests.values())
        choices.append((prefix, {rest: stem for stem, rest in rests.items() if counts[rest] == 1}))
        words = Counter(found[0] for found in map(_WORD.match, rests.values()) if found)
        if not words:
            break
        [(word, _)] = words.most_common(1)
        prefix += word
        rests = {stem: rest[len(word) :] for stem, rest in rests.items() if rest.startswith(word)}
    return choices


def _uses(stems: Collection[str], prefix: str, own_prefix: str) -> bool:
    others = (stem for stem in map(str.casefold, stems) if not stem.startswith(own_prefix))
    return bool(prefix) and any(stem.startswith(prefix) for stem in others)


def _spelt_alike(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _raise(error: OSError) -> None:
    raise error
