"""Written forms as the words that a person says for them."""

import re
import textwrap
import threading
from collections.abc import Container
from functools import cache
from typing import Any

from hmmvc_core.labels import rewriting
from hmmvc_core.labels.layout import has_abbreviation

LANGUAGES = frozenset({"de", "en", "es", "fr", "it", "ru", "tr"})  # Those that damga covers.

_LOCK = threading.Lock()
_MAX_CHARACTERS = 1_000  # The normaliser's time and memory grow faster than a text's length.
_WRITTEN_FORM = re.compile(r"[\d$£€¥%°§&@№¼-¾⅐-⅞]|\b[A-Z]\w+ [IVXLC]+\b|\b(?:Mrs?|St) ")
_AMERICAN = re.compile("(?i)en[-_]us")
_ROMAN = re.compile(r"C{0,3}(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_CAPITALS = re.compile(r"\b[^\W\d_]{2,}(?:['\N{RIGHT SINGLE QUOTATION MARK}][^\W\d_]+)?")
_SHOUTED_RUN = re.compile(r"\b[A-Z][A-Z']*+(?: [A-Z][A-Z']*+\b)+")
_NAME_AND_PRONOUN = re.compile(r"(?<!King |Pope )(?<!Queen )\b([A-Z][a-z]+) I(?= [a-z])")


def calmed(passage: str, known: Container[str] = ()) -> str:
    """The passage without shouting, which would be spelt out. Acronyms and `known` words stay."""

    def capitalised(word: re.Match[str]) -> str:
        return word[0] if word[0] in known or _ROMAN.fullmatch(word[0]) else word[0].capitalize()

    if passage.isupper() and sum(word.isupper() for word in passage.split()) > 1:
        return _CAPITALS.sub(capitalised, passage)
    return _SHOUTED_RUN.sub(
        # A run of short words, such as "US GDP", is more likely one of acronyms.
        lambda run: calmed(run[0], known) if re.search("[A-Z]{4}", run[0]) else run[0],
        passage,
    )


def spelt_out(passage: str, language: str) -> str:
    """The passage with its numbers, money, dates and abbreviations in words, where damga can."""
    base = base_language(language)
    if base not in LANGUAGES or not (_WRITTEN_FORM.search(passage) or has_abbreviation(passage)):
        return passage
    passage = rewriting.for_any_language(passage)
    if base == "en":
        passage = rewriting.for_english(passage, american=bool(_AMERICAN.match(language)))
    pieces = textwrap.wrap(passage, _MAX_CHARACTERS, break_on_hyphens=False)
    with _LOCK:
        spoken = " ".join(map(_normaliser(base).normalize, pieces))
    if base == "en":
        for name in _NAME_AND_PRONOUN.findall(passage):  # "I told Henry I was late" names no king.
            spoken = spoken.replace(f"{name} the first ", f"{name} I ")
        spoken = re.sub(r"\ba m\b", "a-m", spoken)  # espeak-ng takes a lone "a" for the article.
        spoken = re.sub(r" (?=['\N{RIGHT SINGLE QUOTATION MARK}]s\b)", "", spoken)
    return spoken


def base_language(language: str) -> str:
    """A language's code without its region: `en` for `en-us`."""
    return re.split("[-_]", language.lower())[0]


@cache
def _normaliser(language: str) -> Any:
    from damga import TextNormalizer  # Imported here, so that plain text never pays for it.

    return TextNormalizer(lang=language)
