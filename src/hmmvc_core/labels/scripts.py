"""Which writing systems a language is read in. espeak-ng would name the letters of any other."""

import re
import unicodedata
from collections.abc import Collection

# By the first word of their letters' names in Unicode. Every language reads Latin letters too.
_LANGUAGES = {
    "ARABIC": "ar fa sd ug ur", "ARMENIAN": "hy hyw", "BENGALI": "as bn bpy", "CHEROKEE": "chr",
    "CJK": "cmn hak yue", "CYRILLIC": "ba be bg bs cv kk ky mk nog ru sr tt uk uz",
    "DEVANAGARI": "hi kok mr ne", "ETHIOPIC": "am ti", "GEORGIAN": "ka", "GREEK": "el grc",
    "GUJARATI": "gu", "GURMUKHI": "pa", "HANGUL": "ko", "HEBREW": "he", "HIRAGANA": "ja",
    "KANNADA": "kn", "KATAKANA": "ja", "MALAYALAM": "ml", "MYANMAR": "my shn", "ORIYA": "or",
    "SINHALA": "si", "TAMIL": "ta", "TELUGU": "te", "THAI": "th",
}  # fmt: skip


def scripts_of_language(language: str) -> set[str]:
    """The scripts of a language, given its code without a region."""
    return {"LATIN"} | {name for name, codes in _LANGUAGES.items() if language in codes.split()}


def scripts_in(text: str) -> set[str]:
    """The scripts of a text's letters."""
    letters = unicodedata.normalize("NFKC", "".join(set(text)))
    names = (unicodedata.name(char, "") for char in letters if _is_letter(char))
    return {name.partition(" ")[0] for name in names}


def foreign_words(text: str, scripts: Collection[str]) -> list[str]:
    """The words in other scripts. A lone Greek letter is a symbol, and its name is its reading."""
    if scripts_in(text) <= {*scripts}:
        return []
    return [
        word
        for word in dict.fromkeys(re.findall(r"[^\s!-/:-@\[-`{-~\d]+", text))
        if (foreign := scripts_in(word) - {*scripts})
        and (foreign != {"GREEK"} or re.search("[\\u0370-\\u03ff\\u1f00-\\u1fff]{2}", word))
    ]


def _is_letter(char: str) -> bool:
    return unicodedata.category(char) in ("Ll", "Lu", "Lo")
