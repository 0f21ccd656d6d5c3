"""Pronunciations from espeak-ng."""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from hmmvc_core.errors import InputError
from hmmvc_core.labels.phonetics import features_of, is_vowel
from hmmvc_core.labels.text import excerpt, printable

_LOCK = threading.Lock()  # espeak-ng keeps its state in global variables.
_STRESSES = {"ˈ": 2, "ˌ": 1}
_SYLLABIC = "\N{COMBINING VERTICAL LINE BELOW}"
_LANGUAGE_SWITCH = re.compile(r"\([a-zA-Z0-9-]+\)")
_LONG_WORD = re.compile(r"\S{32}(?=\S)")  # Up to 128 bytes.
_FEW_DOTS = re.compile(r"(?=.)(?:[^.]*+\.){0,6}[^.]*+")
_NO_DICTIONARY = frozenset({"fo", "kaa", "xex"})  # espeak-ng lists them, but says nothing in them.
_ROMAN = re.compile("ɹ_ˌ[oə]ʊ_m_ə_n_ ")  # The word that it says before the "two" of "Rocky II".
_TONAL_LANGUAGES = frozenset({"cmn", "hak", "my", "shn", "th", "vi", "yue"})
# Where espeak-ng has no IPA for a sound, it writes these marks of its own.
_ASCII_MARKS = str.maketrans({":": "ː", ".": "˞", "S": "ʃ", "Z": "ʒ", "N": "ŋ", "X": "χ", "A": "ɑ"})
_TYPED_MARKS = str.maketrans(
    {"'": "ˈ", ":": "ː", "g": "ɡ", "\N{COMBINING DOUBLE INVERTED BREVE}": ""}
)


class Phone(NamedTuple):
    """An IPA phone, and what it tells of its syllable."""

    symbol: str
    is_nucleus: bool
    stress: int  # 0, 1 (secondary) or 2 (primary).
    tone: int = 0  # 0 if there is none.
    contour: int = 0  # A Mandarin tone's pitches from 1 to 5, such as 51 for the falling one.


def pronounce(text: str, language: str) -> list[list[Phone]]:
    """The phones of each word. Some runs of short words, such as "of the", come as one."""
    pieces = _safe_pieces(text)
    with _LOCK:
        engine = _engine(language)
        spoken = " ".join(map(engine.text_to_phonemes, pieces))
        base = engine.voice.language.partition("-")[0]
        contours = iter(_contours(pieces, engine.voice.identifier) if base == "cmn" else [])
    if base in _TONAL_LANGUAGES:
        spoken = re.sub(r"(?<=[^\s_ˈˌ])ɜ", "3", spoken)  # Its IPA mistakes tone 3 for a vowel.
    words = _LANGUAGE_SWITCH.sub("", _ROMAN.sub("", spoken)).translate(_ASCII_MARKS).split()
    phones = (
        [phone for unit in word.split("_") for phone in _phones(unit, contours)] for word in words
    )
    return [word for word in phones if word]


def parse_ipa(word: str) -> list[Phone]:
    """The phones of a word as a dictionary writes it. A stress mark is for the next vowel."""
    phones, stress = [], 0
    for unit in re.split(r"[\s./]+|(?=[ˈˌ])", word.translate(_TYPED_MARKS)):
        stress = _STRESSES.get(unit[:1], stress)
        for phone in _phones(unit, iter([])):
            is_nucleus = is_vowel(phone.symbol)
            phones.append(phone._replace(is_nucleus=is_nucleus, stress=stress * is_nucleus))
            stress *= not is_nucleus
    if not any(phone.stress for phone in phones):  # Dictionaries leave one syllable unmarked.
        first = next((phone for phone in phones if phone.is_nucleus), None)
        return [phone._replace(stress=2) if phone is first else phone for phone in phones]
    return phones


def check_language(language: str) -> None:
    """Refuse a language that espeak-ng does not speak."""
    with _LOCK:
        _engine(language)


@cache
def _engine(language: str) -> Any:
    # Imported here, so that voices made from label files never pay for it.
    import espeakng_loader
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
    engine = EspeakWrapper()
    voices = engine.available_voices()
    codes = {v.language.lower(): v.language for v in voices if v.language not in _NO_DICTIONARY}
    wanted = language.lower().replace("_", "-")
    if wanted not in codes:
        near = [code for code in codes if code.partition("-")[0] == wanted.partition("-")[0]]
        near += [voice.language for voice in voices if wanted in voice.name.lower().split()]
        near = [code for code in near if code not in _NO_DICTIONARY] or [
            "en-us",
            "de",
            "es",
            "fr-fr",
        ]
        raise InputError(
            f"espeak-ng has no language {excerpt(language)}. "
            f"Use one of its codes, such as {', '.join(sorted(set(near))[:10])}, "
            "or `letters` to build the voice on letters."
        )
    engine.set_voice(codes[wanted])
    return engine


def _contours(pieces: list[str], voice: str) -> list[int]:
    """The tones of a Mandarin text. The IPA keeps only their first pitch, which two tones share."""
    library, mnemonics = _mnemonic_engine(voice), b""
    for piece in pieces:
        rest = ctypes.pointer(ctypes.c_char_p(piece.encode()))
        while rest.contents.value is not None:
            mnemonics += library.text_to_phonemes(rest, 1, ord("_") << 8) or b""  # 1 is UTF-8.
    return [int(digits) for digits in re.findall(rb"(?<![_\s',])[1-5]{2,3}", mnemonics)]


@cache
def _mnemonic_engine(voice: str) -> Any:
    """espeak-ng's own interface, since phonemizer's wrapper asks it for IPA alone."""
    import espeakng_loader
    from phonemizer.backend.espeak.api import EspeakAPI

    library = EspeakAPI(espeakng_loader.get_library_path(), espeakng_loader.get_data_path())
    library.set_voice_by_name(voice.encode())
    return library


def _safe_pieces(text: str) -> list[str]:
    """The text as espeak-ng can take it. Ordinary phrases stay whole.

    It reads control characters as commands, and overruns a buffer of 160 bytes when it gathers
    a long abbreviation, such as `a.b.c.`, together with the word after it.
    """
    return _FEW_DOTS.findall(_LONG_WORD.sub(r"\g<0> ", printable(text)))


def _phones(unit: str, contours: Iterator[int]) -> list[Phone]:
    """Split one of espeak-ng's units, such as `ɔːɹ`, so that its rare ones share common phones."""
    stress = max((level for mark, level in _STRESSES.items() if mark in unit), default=0)
    tone = next((int(char) for char in unit if char in "123456789"), 0)
    symbols: list[str] = []
    for char in unit:
        category = unicodedata.category(char)
        if char == _SYLLABIC and symbols:
            symbols.insert(-1, "ə")
        elif char in _STRESSES:
            continue
        elif category in ("Ll", "Lu", "Lo") and not (symbols and _continues(symbols[-1], char)):
            symbols.append(char)
        elif symbols and (category[0] in "LM" or char == "˞"):
            symbols[-1] += char
    nucleus = next((index for index, symbol in enumerate(symbols) if is_vowel(symbol)), None)
    contour = next(contours, 0) if tone else 0
    return [Phone(symbol, i == nucleus, stress, tone, contour) for i, symbol in enumerate(symbols)]


def _continues(symbol: str, letter: str) -> bool:
    """Whether the letter completes an affricate or a closing diphthong."""
    first, second = features_of(symbol), features_of(letter)
    if first.manner == "V":
        return first.offglide == "_" and second.height in "12" and first.height >= second.height
    return (first.manner, second.manner) == ("P", "F")
