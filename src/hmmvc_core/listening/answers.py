"""Reading the results files that listeners return, in whatever state they come."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jsonschema

from hmmvc_core.corpus.names import listed, walk
from hmmvc_core.errors import InputError
from hmmvc_core.files import read_text
from hmmvc_core.listening.design import SCORES, Key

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


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """One results file."""

    path: Path
    session: str  # Drawn at random when someone starts the test.
    listener: int
    revision: int  # Rises with every answer that is given or changed.
    made_up: bool  # Whether a program gave the answers.
    answers: dict[str, int]  # By trial.


def read_sheets(sources: Sequence[Path], key: Key) -> tuple[list[Sheet], list[str]]:
    """Return each session's latest file, and remarks on all that is amiss or was left out."""
    found = (walk(path, {".json", ".txt"}) if path.is_dir() else [path] for path in sources)
    sheets, remarks = [], []
    for path in dict.fromkeys(path for paths in found for path in paths):
        try:
            sheets.append(_read_sheet(path, key))
        except InputError as error:
            remarks.append(f"Left out {error}")
    if not sheets:
        advice = f"{listed([str(path) for path in sources])}: no answers to this test are there."
        raise InputError("\n  ".join([f"{advice} Name the files that listeners saved.", *remarks]))

    latest: dict[str, Sheet] = {}
    for sheet in sorted(sheets, key=lambda sheet: -sheet.revision):
        if (kept := latest.setdefault(sheet.session, sheet)) is not sheet:
            remarks.append(f"Left out {sheet.path}: it is a copy or earlier save of {kept.path}.")
    sheets = sorted(latest.values(), key=lambda sheet: (sheet.listener, sheet.session))
    if made_up := [str(sheet.path) for sheet in sheets if sheet.made_up]:
        remarks.append(f"These hold made-up answers: {listed(made_up, 5)}.")
    return sheets, remarks + _imbalances(sheets, key)


def _read_sheet(path: Path, key: Key) -> Sheet:
    try:
        saved = json.loads(read_text(path, limit_mb=1))
    except (ValueError, RecursionError):
        saved = None
    if not _FORMAT.is_valid(saved):
        raise InputError(f"{path}: it is damaged, or is not a results file.")
    if saved["test"] != key.test:
        raise InputError(f"{path}: it belongs to another test.")
    listener = int(saved["listener"])
    if not saved["answers"]:
        raise InputError(f"{path}: it holds no answers.")
    if not saved["answers"].keys() <= key.trials_of(listener).keys():
        raise InputError(f"{path}: it answers questions that listener {listener} was not asked.")
    return Sheet(
        path=path,
        session=saved["session"],
        listener=listener,
        revision=saved["revision"],
        made_up=saved["made_up"],
        answers=saved["answers"],
    )


def _imbalances(sheets: Sequence[Sheet], key: Key) -> list[str]:
    n_lists, n_trials = len(key.lists), len(key.lists[0])
    remarks = [
        f"{sheet.path}: it answers only {len(sheet.answers)} of {n_trials} questions. They count."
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
