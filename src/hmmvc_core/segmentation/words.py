"""A text as a row of words, and the times at which they were read."""

from collections.abc import Iterable
from typing import NamedTuple

from hmmvc_core.arrays import Floats
from hmmvc_core.labels.phrasing import Phrase


class Word(NamedTuple):
    """A word in its spoken form."""

    text: str
    symbols: tuple[str, ...]
    ending: str | None  # Of its phrase, if it is the last word there.


class Reading(NamedTuple):
    """N words that were read one after another."""

    first: int  # The index of the first in the text.
    times: Floats  # (N, 2) the second at which each starts and ends.
    span: tuple[float, float]  # Of all, with the silence around them.


def words_of(phrases: Iterable[Phrase]) -> list[Word]:
    """The words of a text's phrases."""
    words = []
    for phrase in phrases:
        symbols = iter(phrase.symbols)
        for text, length in phrase.spellings:
            words.append(Word(text, tuple(next(symbols) for _ in range(length)), None))
        words[-1] = words[-1]._replace(ending=phrase.ending)
    return words
