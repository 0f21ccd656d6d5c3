"""Matching HTK wildcard patterns against many contexts, without backtracking.

In a pattern, `*` is any text, `?` is any character and all else is literal. The stars cut it into
pieces. It matches if and only if taking the earliest place of each piece in turn succeeds, so the
time is at most the pattern's length times the text's.
"""

import re
from collections.abc import Sequence

import numpy as np

from hmmvc_core.arrays import Bools, Floats, Ints

# How question files mark a number, and what each mark accepts. The bounds keep the search linear.
NUMBER_MARKS = {
    r"(\d+)": r"([0-9]{1,15}+)",
    r"([-\d]+)": r"(-?[0-9]{1,15}+)",
    r"(-?\d+)": r"(-?[0-9]{1,15}+)",
    r"([\d\.]+)": r"([0-9]{1,15}+(?:\.[0-9]{1,15}+)?+)",
    r"([\d.]+)": r"([0-9]{1,15}+(?:\.[0-9]{1,15}+)?+)",
}
ABOVE_ANY_NUMBER = 1e16

_EDGE = "\n"  # Put around contexts and patterns alike, so that anchoring is plain matching.
_SHORT_TEXT = 20_000  # A sentence or two, from which a plain search rules out most patterns.


class ContextIndex:
    """Contexts laid end to end, with the places of each character, to search them all at once."""

    def __init__(self, contexts: Sequence[str]) -> None:
        text = "".join(_EDGE + context + _EDGE for context in contexts)
        self._short_text = text if len(text) < _SHORT_TEXT else None
        self._codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        edges = np.cumsum([0, *(len(context) + 2 for context in contexts)])
        self._starts, self._ends = edges[:-1], edges[1:]
        self._places: dict[str, Ints] = {}

    def matches(self, pattern: str) -> Bools:
        """(C,) whether each context matches the whole pattern."""
        text, literals = self._short_text, pattern.replace("?", "*").split("*")
        if text and not all(literal in text for literal in literals):
            return np.zeros(len(self._starts), bool)
        cursors = self._starts
        for piece in pieces_of(pattern):
            cursors = self._after_earliest(piece, cursors)
            if not (cursors <= self._ends).any():
                break
        return cursors <= self._ends

    def _after_earliest(self, piece: str, cursors: Ints) -> Ints:
        """Where the piece first ends from each cursor on: past the context's end if it does not."""
        if not piece.strip("?"):  # It fits anywhere between the edges.
            after = np.maximum(cursors, self._starts + 1) + len(piece)
            return after + (after == self._ends)
        places = np.append(self._find(piece), len(self._codes))
        return places.take(places.searchsorted(cursors), mode="clip") + len(piece)

    def _find(self, piece: str) -> Ints:
        """Every place where the piece starts: those of its rarest character, whittled down."""
        literals = [(offset, char) for offset, char in enumerate(piece) if char != "?"]
        literals.sort(key=lambda literal: len(self._places_of(literal[1])))
        places = self._places_of(literals[0][1]) - literals[0][0]
        for offset, char in literals[1:]:
            places = places[self._codes.take(places + offset, mode="clip") == ord(char)]
            if not len(places):
                break
        # A `?` must not stand for an edge. Inside a piece, that would overrun the context's end.
        for offset in (0, len(piece) - 1):
            if piece[offset] == "?":
                places = places[self._codes.take(places + offset, mode="clip") != ord(_EDGE)]
        return places

    def _places_of(self, char: str) -> Ints:
        if char not in self._places:
            self._places[char] = np.flatnonzero(self._codes == ord(char))
        return self._places[char]


def read_numbers(pattern: str, contexts: Sequence[str]) -> Floats:
    """(C,) the number at the pattern's mark in each context, or NaN where it does not match."""
    searches = [re.compile(_expression(piece)).search for piece in pieces_of(pattern)]

    def read(context: str) -> float:
        cursor, number = 0, np.nan
        for search in searches:
            if not (match := search(context, cursor)):
                return np.nan
            cursor = match.end()
            if match.lastindex:
                number = float(match[1])
        return number

    return np.array([read(_EDGE + context + _EDGE) for context in contexts])


def pieces_of(pattern: str) -> list[str]:
    """The stretches between a pattern's stars. Each costs one search."""
    return [piece for piece in (_EDGE + pattern + _EDGE).split("*") if piece not in ("", _EDGE)]


def _expression(piece: str) -> str:
    for mark, number in NUMBER_MARKS.items():
        before, found, after = piece.partition(mark)
        if found:
            return _expression(before) + number + _expression(after)
    return ".".join(map(re.escape, piece.split("?")))
