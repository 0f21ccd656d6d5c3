"""Letters in place of phones, for a language that espeak-ng lacks."""

import re
import unicodedata

from hmmvc_core.labels.espeak import Phone
from hmmvc_core.labels.phonetics import is_vowel

LETTERS = "letters"  # What stands for the language's code.

# Many spellings write a consonant with it, or a part of one.
_INNER_APOSTROPHE = re.compile(r"(?<=\w)['\N{RIGHT SINGLE QUOTATION MARK}](?=\w)")


def spell(text: str) -> list[list[Phone]]:
    """The letters of each word, in lower case, each with the accents that are written on it."""
    words = []
    for word in _INNER_APOSTROPHE.sub("\N{MODIFIER LETTER APOSTROPHE}", text).lower().split():
        symbols: list[str] = []
        for char in word:
            category = unicodedata.category(char)
            if category[0] == "L" or char.isdecimal() or "VOWEL SIGN" in unicodedata.name(char, ""):
                symbols.append(char)
            elif category[0] == "M" and symbols:
                symbols[-1] += char
        if symbols:
            words.append([Phone(symbol, is_vowel(symbol), stress=0) for symbol in symbols])
    return words
