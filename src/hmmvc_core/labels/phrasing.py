"""Text as phrases of words of syllables."""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np

from hmmvc_core.errors import InputError
from hmmvc_core.labels import espeak, layout, letters, normalising
from hmmvc_core.labels.espeak import Phone
from hmmvc_core.labels.lexicon import Lexicon
from hmmvc_core.labels.scripts import foreign_words, scripts_of_language
from hmmvc_core.labels.syllables import Syllable, syllables_of
from hmmvc_core.labels.text import excerpt

# The marks that end a phrase, strongest first, under the names that contexts give them.
ENDINGS = {"question": "?؟", "exclamation": "!", "stop": ".。।॥۔։።", "colon": ";:؛", "comma": ""}
SENTENCE_ENDINGS = "question", "exclamation", "stop"

# Western marks count only before a space, so that 3.5, 1,000 and 10:30 stay whole.
_BREAK = re.compile(
    r"""(?<![.,;:!?])[.,;:!?]++["'”’»)\]]*+(?=\s|\Z)|(?<=[^\W\d]{2})[,;:!?](?=[^\W\d]{2})"""
    r"|[。、।॥۔،؛؟։።—()]|\.{3}|--|\s[-–]\s"
)
_SHORT_FORM_DOT = re.compile(r"^\.(?=[,;:])")  # As in "the U.S., and".
_QUOTES = "\"'“”‘’«»„[]{}.,;:!?¿¡"
_WORD = re.compile(r"\S{1,50}")
_MAX_PHRASE_WORDS = 100  # Text without punctuation gets a pause after so many.
# Languages that write "3rd" as "3.", and in which nothing spells that out beforehand.
_DOTTED_ORDINALS = "bs cs da et fi hr hu is lv nb pl sk sl sr".split()  # noqa: SIM905


class Spelling(NamedTuple):
    """A word as it is written, and how many of its phrase's phones it has."""

    text: str
    length: int


class Phrase(NamedTuple):
    """Words between two pauses."""

    words: tuple[tuple[Syllable, ...], ...]  # espeak-ng makes one word of some, such as "of the".
    spellings: tuple[Spelling, ...]
    ending: str  # One of `ENDINGS`.
    ends_paragraph: bool = False

    @property
    def symbols(self) -> list[str]:
        return [symbol for word in self.words for part in word for symbol in part.symbols]


@dataclass(frozen=True)
class FrontEnd:
    """Reads text in one of espeak-ng's languages or, if `language` is "letters", by its letters."""

    language: str = "en-us"
    lexicon: Lexicon = field(default_factory=Lexicon)

    def check_language(self) -> None:
        """Refuse a language that cannot be read."""
        if self.language != letters.LETTERS:
            espeak.check_language(self.language)

    def check(self, text: str, scripts: Collection[str] | None = None) -> None:
        """Refuse a text with words that cannot be read. Letters may be limited to some scripts."""
        if self.language == letters.LETTERS:
            unread = re.findall(r"\S*\d\S*", self.lexicon.respelt(text))
            unread += foreign_words(self.lexicon.respelt(text), scripts) if scripts else []
        else:
            unread = foreign_words(self.lexicon.respelt(text), scripts_of_language(self._base))
        if unread := [word for word in unread if not self._given_phones(word)]:
            how = "by its letters" if self.language == letters.LETTERS else f"in {self.language}"
            raise InputError(
                f"{excerpt(' '.join(unread))} cannot be read {how}. Write it as it is said in "
                "the voice's language, or put it in a lexicon."
            )

    def phrases(self, text: str) -> Iterator[Phrase]:
        """Pronounce a text bit by bit, with a break at each mark of punctuation."""
        for paragraph in layout.paragraphs(text):
            last = None  # Held back, since a later mark may still end its sentence or paragraph.
            for passage in layout.passages(paragraph):
                for words, marks in self._stretches(self.spoken_form(passage)):
                    ending = ending_of(_SHORT_FORM_DOT.sub("", marks))
                    if phrase := self.phrase(words, ending):
                        yield from [last] if last else []
                        last = phrase
                    elif last and last.ending not in SENTENCE_ENDINGS:
                        last = last._replace(ending=min(ending, last.ending, key=[*ENDINGS].index))
            if last:
                yield last._replace(ends_paragraph=True)

    def spoken_form(self, passage: str) -> str:
        """A sentence or so, with its respellings, and with its written forms as words."""
        calm = normalising.calmed(self.lexicon.respelt(passage), self.lexicon.entries)
        return normalising.spelt_out(calm, self.language)

    def phrase(self, text: str, ending: str) -> Phrase | None:
        """Pronounce words that are in their spoken form already, if they have any sound."""
        spoken = _pronounce(text, self.language)
        written = [word.strip(_QUOTES) for word in text.split()]
        alone = [[p for part in _pronounce(word, self.language) for p in part] for word in written]
        if not spoken or not any(alone):
            return None
        # Each phone, after the index of its spoken word.
        phones = [(index, phone) for index, word in enumerate(spoken) for phone in word]
        runs = []
        for word, (start, end) in zip(written, pairwise(_word_edges(spoken, alone)), strict=True):
            given = self._given_phones(word) if start < end else None
            runs.append([(phones[start][0], p) for p in given] if given else phones[start:end])
        words = groupby((each for run in runs for each in run), key=lambda each: each[0])
        return Phrase(
            tuple(syllables_of([phone for _, phone in word]) for _, word in words),
            tuple(Spelling(word, len(run)) for word, run in zip(written, runs, strict=True) if run),
            ending,
        )

    @property
    def _base(self) -> str:
        return normalising.base_language(self.language)

    def _given_phones(self, word: str) -> list[Phone] | None:
        return self.lexicon.phones(word, english=self._base == "en")

    def _stretches(self, passage: str) -> Iterator[tuple[str, str]]:
        """Each stretch of words with the marks after it. A passage ends with a full stop."""
        start, dotted = 0, self._base in _DOTTED_ORDINALS
        breaks = [
            (match.start(), match.end(), match[0])
            for match in _BREAK.finditer(passage)
            if match[0] != "."
            or layout.ends_sentence(passage, match.start(), dotted_ordinals=dotted)
        ]
        for end, following, marks in [*breaks, (len(passage), len(passage), ".")]:
            words, start = _WORD.findall(passage, start, end), following
            for first in range(0, len(words) or 1, _MAX_PHRASE_WORDS):
                last = first + _MAX_PHRASE_WORDS
                yield " ".join(words[first:last]), marks if last >= len(words) else ","


def ending_of(marks: str) -> str:
    """The strongest of the `ENDINGS` among some marks."""
    return next((name for name, own in ENDINGS.items() if set(own) & set(marks)), "comma")


@lru_cache(maxsize=2**14)  # Most single words come again.
def _pronounce(text: str, language: str) -> list[list[Phone]]:
    return letters.spell(text) if language == letters.LETTERS else espeak.pronounce(text, language)


def _word_edges(spoken: list[list[Phone]], alone: list[list[Phone]]) -> list[int]:
    """Where each written word starts among the phones, and the last ends, given each word alone.

    espeak-ng joins some words and splits others, and a word sounds a little different in company.
    """
    if len(spoken) == len(alone) and all(
        abs(len(ours) - len(own)) <= 1 for ours, own in zip(spoken, alone, strict=True)
    ):
        return [0, *accumulate(map(len, spoken))]
    apart, joined = ([p.symbol for word in words for p in word] for words in (alone, spoken))
    steps = SequenceMatcher(None, apart, joined, autojunk=False).get_opcodes()
    before, after = np.array([(0, 0), *((step[2], step[4]) for step in steps)]).T
    edges = np.interp([*accumulate(map(len, alone))][:-1], before, after)
    return [0, *np.rint(edges).astype(int).tolist(), len(joined)]
