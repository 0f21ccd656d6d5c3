"""A user's own pronunciations: words with a respelling, or with IPA phones between slashes."""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from hmmvc_core.errors import InputError
from hmmvc_core.labels.espeak import Phone, parse_ipa
from hmmvc_core.labels.phonetics import features_of
from hmmvc_core.labels.tables import separator_of, split_rows, table_lines
from hmmvc_core.labels.text import excerpt, line_error

MAX_ENTRY_LENGTH = 200

_WRITTEN = re.compile(r"\w++(?:[-'’.&+/]\w++)*+[.+#]*+")  # As long as "R2-D2", "C++" or "Capt.".
_WORD = re.compile(r"\w++(?:['’](?!s\b)\w++)*+")  # "Sean" of "Sean's", but not "won" of "won't".
_LETTERS = re.compile(r"[^\W\d]++(?:[-'’][^\W\d]++)*+")
_HEADER = re.compile("(?i)words? (respelling|pronunciation|phones|reading|ipa)s?")
_PHONES = re.compile(r"/.+/")
_TWO_NAMES = re.compile(r"(\w++) (\w++) ++(?=[a-z/])")
_BARE_IPA = re.compile(r"(?!.*/)(?:.*[ˈˌː].*|(?=.*[ɐ-ʯ])(?:\S{1,3} )+\S{1,3})")
_ARPABET = re.compile(r"([A-Z]{1,2}\d? )*[A-Z]{2}[012]( .*)?")


@dataclass(frozen=True)
class Lexicon:
    """An entry in lower case serves a word in any case; one with capitals, only that spelling."""

    entries: Mapping[str, str] = field(default_factory=dict)

    def respelt(self, text: str) -> str:
        """The text with its words' respellings in their place."""
        return _WRITTEN.sub(self._respelt_form, text) if self.entries else text

    def phones(self, word: str, *, english: bool) -> list[Phone] | None:
        """The phones that are given for a word, if there are any."""
        if (entry := self._entry(word)) and _PHONES.fullmatch(entry):
            # Dictionaries of English write r for its approximant.
            return parse_ipa(entry.replace("r", "ɹ") if english else entry)
        if english and word.endswith(("'s", "’s")):
            phones = self.phones(word[:-2], english=True)
            return phones and phones + _possessive_ending(phones[-1].symbol)
        return None

    def _respelt_form(self, form: re.Match[str]) -> str:
        bare = form[0].rstrip(".")
        if respelling := self._respelling(form[0]):
            is_last = form[0] != bare and form.end() == len(form.string)
            return respelling + "." * is_last  # That full stop ends the sentence too.
        parts = _WORD.sub(lambda word: self._respelling(word[0]) or word[0], bare)
        return (self._respelling(bare) or parts) + form[0][len(bare) :]

    def _respelling(self, word: str) -> str | None:
        entry = self._entry(word)
        return None if entry and _PHONES.fullmatch(entry) else entry

    def _entry(self, word: str) -> str | None:
        word = word.replace("’", "'")
        return self.entries.get(word) or self.entries.get(word.lower())


def parse_lexicon(text: str, name: str) -> dict[str, str]:
    """Read a word and then its respelling, or its phones between slashes, from each line."""
    entries: dict[str, str] = {}
    for number, line in table_lines(unicodedata.normalize("NFC", text), name):
        line = re.sub(r"^([^=\t,;|]+?)\s*=\s*", r"\1\t", line.strip()[: 2 * MAX_ENTRY_LENGTH])
        if (pair := _TWO_NAMES.match(line)) and pair[1].istitle() and pair[2].istitle():
            line = f"{pair[1]} {pair[2]}\t{line[pair.end() :]}"  # So "New York" is refused.
        [(_, cells)] = split_rows([(number, line)], separator_of(line))
        cells = [" ".join(cell.split()) for cell in cells]
        cells[1:] = map(_marked, cells[1:])
        if problem := _problem(cells):
            raise line_error(name, number, problem)
        word = cells[0].replace("’", "'")
        if entries.setdefault(word, cells[1]) != cells[1]:
            raise line_error(name, number, f"{excerpt(word)} has another entry. Remove one.")
    entries = {word: e for word, e in entries.items() if not _HEADER.fullmatch(f"{word} {e}")}
    if not entries:
        raise InputError(f"{name}: it holds no words. Write a word and its respelling a line.")
    return entries


def checked_entries(entries: Mapping[str, str]) -> dict[str, str]:
    """Entries that come from a program, held to the rules of a file's."""
    entries = {word: _marked(entry) for word, entry in entries.items()}
    for word, entry in entries.items():
        if problem := _problem([word, entry] if entry.strip() else [word]):
            raise InputError(f"the lexicon's {excerpt(word)}: {problem}")
    return entries


def _marked(entry: str) -> str:
    """An entry between slashes, if it can only be IPA. Aligners' dictionaries have none."""
    return f"/{entry}/" if _BARE_IPA.fullmatch(entry) else entry


def _problem(cells: list[str]) -> str | None:
    if len(cells) != 2 or not _WRITTEN.fullmatch(cells[0]):
        return "it is not one word and then its reading. Write them as in `Sean shawn`."
    word, entry = cells
    if len(word) + len(entry) > MAX_ENTRY_LENGTH:
        return f"it is over the limit of {MAX_ENTRY_LENGTH} characters. Shorten it."
    if not _PHONES.fullmatch(entry):
        looks_like_phones = "/" in (entry[0], entry[-1]) or _ARPABET.fullmatch(entry)
        advice = "Write them in IPA between slashes, as in `Sean /ʃˈɔːn/`."
        return f"{excerpt(entry)} looks like phones. {advice}" if looks_like_phones else None
    if not _LETTERS.fullmatch(word):
        return f"phones are for words of letters alone. Give {excerpt(word)} a respelling."
    manners = {features_of(phone.symbol).manner for phone in parse_ipa(entry)}
    if not manners or "U" in manners or re.search(r"[A-Z0-9@]", entry):
        return f"{excerpt(entry)} is not IPA. Write its phones in IPA, or give a respelling."
    return None


def _possessive_ending(last: str) -> list[Phone]:
    features = features_of(last)
    is_sibilant = features.manner in "AF" and features.place in "as"
    return parse_ipa("ᵻz" if is_sibilant else "z" if features.voiced == "1" else "s")
