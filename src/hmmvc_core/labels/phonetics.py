"""What IPA symbols sound like, as features that fit in a context and classes to ask about."""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import unicodedata
from functools import cache
from itertools import product
from typing import NamedTuple


class PhoneticFeatures(NamedTuple):
    """One character a feature, so that a pattern can pick any of them by position."""

    # Vowel, Plosive, Affricate, Fricative, Nasal, Lateral, Rhotic, Tap or trill, Glide, Silence.
    manner: str = "_"
    place: str = "_"  # One of `_PLACES`, or for vowels Front, Central or Back.
    voiced: str = "0"
    height: str = "_"  # 1 (close) to 5 (open).
    rounded: str = "0"
    offglide: str = "_"  # Where a diphthong ends: Front or Back.
    long: str = "0"
    colour: str = "_"  # Nasalised, Rhotacised, Aspirated or Palatalised.
    stress: str = "_"  # Of the syllable: 0, 1 (secondary) or 2 (primary).


SILENCE = PhoneticFeatures(manner="S")
NO_PHONE = PhoneticFeatures()

# Bilabial, labiodental, dental, alveolar, postalveolar, retroflex, palatal, velar, uvular, glottal.
_PLACES = "bfdasrpvug"
# The IPA chart, with a column for each place. Voiceless symbols stand before the slash.
_CONSONANT_CHART = {
    "P": "p/bɓ  /    /    t/dɗ  /      ʈ/ɖ  c/ɟʄ  k/ɡgɠ  q/ɢ  ʔʡ/",
    "A": "/     /    /    ʦ/ʣ   ʧʨ/ʤʥ  /    /     /      /    /",
    "F": "ɸʍ/β  f/v  θ/ð  sɬ/zɮ ʃɕ/ʒʑ  ʂ/ʐ  ç/ʝ   xɧ/ɣ   χ/ʁ  hħ/ɦʕ",
    "N": "/m    /ɱ   /    /n    /      /ɳ   /ɲ    /ŋ     /ɴ   /",
    "L": "/     /    /    /lɫ   /      /ɭ   /ʎ    /ʟ     /    /",
    "R": "/     /    /    /ɹ    /      /ɻ   /     /      /    /",
    "T": "/ʙ    /ⱱ   /    /rɾɺ  /      /ɽ   /     /      /ʀ   /",
    "G": "/w    /ʋ   /    /     /      /    /jɥ   /ɰ     /    /",
}
# Front, central and back vowels by height. Unrounded symbols stand before the slash.
_VOWEL_CHART = {
    "1": "i/y    ɨ/ʉ     ɯ/u",
    "2": "ɪ/ʏ    ᵻ/ᵿ     /ʊ",
    "3": "e/ø    əɘɚ/ɵ   ɤ/o",
    "4": "ɛε/œ   ɜɝɐ/ɞ   ʌ/ɔ",
    "5": "æ/ɶ    a/      ɑ/ɒ",
}
_COLOURS = {"\N{COMBINING TILDE}": "N", "ɚ": "R", "ɝ": "R", "˞": "R", "ʰ": "A", "ʲ": "P"}

_LETTERS = {
    letter: PhoneticFeatures(manner, place, voiced=str(voiced))
    for manner, row in _CONSONANT_CHART.items()
    for place, cell in zip(_PLACES, row.split(), strict=True)
    for voiced, letters in enumerate(cell.split("/"))
    for letter in letters
} | {
    letter: PhoneticFeatures("V", place, voiced="1", height=height, rounded=str(rounded))
    for height, row in _VOWEL_CHART.items()
    for place, cell in zip("FCB", row.split(), strict=True)
    for rounded, letters in enumerate(cell.split("/"))
    for letter in letters
}


@cache
def features_of(symbol: str) -> PhoneticFeatures:
    """The features of one phone: a letter, affricate or diphthong, with any diacritics."""
    letters = [found for char in symbol if (found := _letter(char))]
    if not letters:
        return PhoneticFeatures(manner="U")
    first, last = letters[0], letters[-1]
    if (first.manner, last.manner) == ("P", "F"):
        first = last._replace(manner="A")
    elif first.manner == "V" and last != first:
        first = first._replace(offglide=last.place)
    colour = next((_COLOURS[char] for char in symbol if char in _COLOURS), "_")
    return first._replace(long=str(int("ː" in symbol)), colour=colour)


def is_vowel(symbol: str) -> bool:
    """Whether the phone can carry a syllable."""
    return features_of(symbol).manner == "V"


def _letter(char: str) -> PhoneticFeatures | None:
    bare = unicodedata.normalize("NFD", char)[0].lower()
    return _LETTERS.get(char) or _LETTERS.get(bare) or _LETTERS.get(_sound_of_name(char))


def _sound_of_name(char: str) -> str:
    """For a letter of another script, the sound that its name suggests: b for the Cyrillic BE."""
    script, *words = unicodedata.name(char, "").lower().split() or [""]
    if script in ("latin", "modifier", "combining") or not {"letter", "vowel"} & {*words}:
        return ""
    consonants = words[-1].removeprefix("y").strip("aeiou")
    return consonants[:1] or words[-1][-1]


def _having(**choices: str) -> tuple[str, ...]:
    """Patterns for the phones whose every named feature is one of the given characters."""
    columns = [choices.get(feature, "?") for feature in PhoneticFeatures._fields]
    return tuple("".join(code).rstrip("?") for code in product(*columns))


_MANNERS = {
    "vowel": "V", "plosive": "P", "affricate": "A", "fricative": "F", "nasal": "N",
    "lateral": "L", "rhotic": "R", "tap": "T", "glide": "G", "silence": "S", "nothing": "_",
    "consonant": "PAFNLRTG", "obstruent": "PAF", "stop": "PA", "closure": "PANT",
    "frication": "AF", "sonorant_consonant": "NLRTG", "liquid": "LRT", "approximant": "LRG",
    "vocoid": "VLRG", "quiet": "SP_",
}  # fmt: skip
_REGIONS = {
    "labial": "bf", "bilabial": "b", "labiodental": "f", "dental": "d", "alveolar": "a",
    "postalveolar": "sr", "retroflex": "r", "palatal": "p", "velar": "v", "uvular": "u",
    "glottal": "g", "coronal": "dasr", "anterior": "bfda", "dorsal": "pvu", "diffuse": "bfd",
    "front": "F", "central": "C", "back": "B", "front_or_palatal": "Fps", "back_or_labial": "Bb",
}  # fmt: skip
_HEIGHTS = {
    "close": "1", "near_close": "2", "high": "12", "close_mid": "3", "open_mid": "4",
    "mid": "34", "low": "45", "open": "5",
}  # fmt: skip

# Each class as patterns for the start of a phone's joined features.
CLASSES: dict[str, tuple[str, ...]] = {
    **{name: _having(manner=manner) for name, manner in _MANNERS.items()},
    **{name: _having(place=place) for name, place in _REGIONS.items()},
    **{name: _having(height=height) for name, height in _HEIGHTS.items()},
    **{
        f"{voicing}_{name}": _having(manner=_MANNERS[name], voiced=str(voiced))
        for name in ("consonant", "obstruent", "plosive", "fricative")
        for voiced, voicing in enumerate(("voiceless", "voiced"))
    },
    **{
        f"{region}_{name}": _having(manner=_MANNERS[name], place=_REGIONS[region])
        for name in ("plosive", "fricative")
        for region in ("labial", "alveolar", "dorsal")
    },
    **{
        f"{height}_{region}": _having(height=_HEIGHTS[height], place=_REGIONS[region])
        for height in ("high", "mid", "low")
        for region in ("front", "central", "back")
    },
    "voiced": _having(voiced="1"),
    "sibilant": _having(manner="AF", place="asr"),
    "rounded": _having(rounded="1") + _having(manner="G", place="b"),
    "diphthong": _having(offglide="FCB"),
    "ends_front": _having(offglide="F") + _having(place="F", height="12", offglide="_"),
    "ends_back": _having(offglide="B") + _having(place="B", height="12", offglide="_"),
    "long": _having(long="1"),
    "tense": _having(long="1") + _having(offglide="FCB"),
    "reduced": _having(place="C", height="234", long="0", stress="0"),
    "nasalised": _having(colour="N") + _having(manner="N"),
    # espeak-ng writes the vowel of an American "bird" without its hook.
    "r_coloured": _having(colour="R")
    + _having(manner="R")
    + _having(place="C", height="4", long="1"),
    "aspirated": _having(colour="A"),
    "palatalised": _having(colour="P"),
    "stressed": _having(stress="12"),
    "primary": _having(stress="2"),
    "stressed_vowel": _having(manner="V", stress="12"),
    "unstressed_vowel": _having(manner="V", stress="0"),
}
