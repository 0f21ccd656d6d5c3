"""Spelling, numbering and listing the names of files."""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

Value = TypeVar("Value")

_NAMES_IN_A_REMARK = 8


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


def spelt_alike(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
