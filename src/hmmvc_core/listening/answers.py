"""Reading the results files that listeners return, in whatever state they come."""

import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jsonschema

from hmmvc_core.corpus.names import listed
from hmmvc_core.errors import InputError
from hmmvc_core.listening.design import SCORES, Key

_MAX_BYTES = 2**20
_FIELDS = {
    "test": {"type": "string"},
    "session": {"type": "string"},
    "listener": {"type": "integer", "minimum": 1},
    "revision": {"type": "integer"},
    "made_up": {"type": "boolean"},
    "answers": {"type": "object", "additionalProperties": {"enum": list(SCORES)}},
}
_FORMAT = jsonschema.Draft202012Validator(
    {"type": "object", "properties": _FIELDS, "required": list(_FIELDS)}
)


class _NotResultsError(Exception):
    """A file is damaged, or was never a results file."""


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """One results file."""

    name: str  # Without the folders above those that were named, since reports are shared.
    session: str  # Drawn at random when someone starts the test.
    listener: int
    revision: int  # Rises with every answer that is given or changed.
    made_up: bool  # Whether a program gave the answers.
    answers: dict[str, int]  # By trial.


def read_sheets(sources: Sequence[Path], key: Key) -> tuple[list[Sheet], list[str]]:
    """Return each session's latest file, and remarks on all that is amiss or was left out."""
    sheets, remarks, strangers = [], [], []
    for name, content in _returned_files(sources):
        try:
            sheets.append(_read_sheet(name, content, key))
        except _NotResultsError:
            strangers.append(name)
        except InputError as error:
            remarks.append(f"Left out {error}")
    if strangers:
        remarks.append(f"Left out as damaged, or not results files: {listed(strangers)}.")
    if not sheets:
        advice = f"{listed([str(path) for path in sources])}: no answers to this test are there."
        raise InputError("\n  ".join([f"{advice} Name the files that listeners saved.", *remarks]))

    latest: dict[str, Sheet] = {}
    for sheet in sorted(sheets, key=lambda sheet: -sheet.revision):
        if (kept := latest.setdefault(sheet.session, sheet)) is not sheet:
            remarks.append(f"Left out {sheet.name}: it is a copy or earlier save of {kept.name}.")
    sheets = sorted(latest.values(), key=lambda sheet: (sheet.listener, sheet.session))
    if made_up := [sheet.name for sheet in sheets if sheet.made_up]:
        remarks.append(f"These hold made-up answers: {listed(made_up, 5)}.")
    return sheets, remarks + _imbalances(sheets, key)


def _returned_files(sources: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    """The name and the first bytes of every file, whatever its ending, and inside ZIP files too."""
    names: dict[Path, Path] = {}
    for source in sources:
        if source.is_dir():
            inside = sorted(path.relative_to(source) for path in source.rglob("*"))
            shown = Path(source.name if len(sources) > 1 else "")
            names |= {(source / path).resolve(): shown / path for path in inside if _is_seen(path)}
        else:
            names.setdefault(source.resolve(), Path(source.name))
    for path, name in names.items():
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_MAX_BYTES)
            yield from _unpacked(path, name) or [(name.as_posix(), start)]


def _unpacked(path: Path, name: Path) -> list[tuple[str, bytes]]:
    """The members of a ZIP file. Any other file has none, and nor has a damaged or locked one."""
    members = []
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if not member.is_dir() and _is_seen(Path(member.filename)):
                    with archive.open(member) as file:
                        start = file.read(_MAX_BYTES) if member.file_size <= _MAX_BYTES else b""
                    members.append((f"{name.as_posix()}/{member.filename}", start))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError):
        return []
    return members


def _is_seen(path: Path) -> bool:
    """Whether a person would see the file. Systems leave hidden ones of their own about."""
    return not any(part.startswith(".") for part in path.parts)


def _read_sheet(name: str, content: bytes, key: Key) -> Sheet:
    try:
        saved = json.loads(content)
        _FORMAT.validate(saved)
    except (ValueError, RecursionError, jsonschema.ValidationError) as error:
        if key.test.encode() not in content or b'"session"' not in content:
            raise _NotResultsError from error
        raise InputError(
            f"{name}: it was changed after it was saved{_place(error)}. Ask for the file as the "
            "browser saved it."
        ) from error
    if saved["test"] != key.test:
        raise InputError(f"{name}: it belongs to another test.")
    listener = int(saved["listener"])
    if not saved["answers"]:
        raise InputError(f"{name}: it holds no answers.")
    if not saved["answers"].keys() <= key.trials_of(listener).keys():
        raise InputError(f"{name}: it answers questions that listener {listener} was not asked.")
    return Sheet(
        name=name,
        session=saved["session"],
        listener=listener,
        revision=saved["revision"],
        made_up=saved["made_up"],
        answers={trial: int(score) for trial, score in saved["answers"].items()},
    )


def _place(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f", at line {error.lineno}"
    if isinstance(error, jsonschema.ValidationError) and error.path:
        return f", at “{error.path[-1]}”"
    return ""


def _imbalances(sheets: Sequence[Sheet], key: Key) -> list[str]:
    n_lists, n_trials = len(key.lists), len(key.lists[0])
    remarks = [
        f"{sheet.name}: it answers only {len(sheet.answers)} of {n_trials} questions. They count."
        for sheet in sheets
        if len(sheet.answers) < n_trials
    ]
    remarks += [
        f"{count} sessions used listener number {listener}. They count as different people; "
        "if one person started again, remove the earlier file."
        for listener, count in Counter(sheet.listener for sheet in sheets).items()
        if count > 1
    ]
    taken = Counter((sheet.listener - 1) % n_lists for sheet in sheets)
    if short := [str(i + 1) for i in range(n_lists) if taken[i] < max(taken.values())]:
        remarks.append(
            f"The lists are not balanced: fewer listeners took list {listed(short)}. "
            f"Listener n takes list n, and the lists repeat after {n_lists}."
        )
    return remarks
