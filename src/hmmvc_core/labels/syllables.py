"""A word's phones as syllables."""

import re
from itertools import pairwise
from typing import NamedTuple

from hmmvc_core.labels.espeak import Phone
from hmmvc_core.labels.phonetics import features_of


class Syllable(NamedTuple):
    """Phones around one vowel."""

    symbols: tuple[str, ...]
    nucleus: int  # The vowel's index.
    stress: int
    tone: int
    contour: int


def syllables_of(phones: list[Phone]) -> tuple[Syllable, ...]:
    """Give each vowel the consonants around it."""
    symbols = tuple(phone.symbol for phone in phones)
    nuclei = [index for index, phone in enumerate(phones) if phone.is_nucleus] or [0]
    starts = [last - _onset_length(symbols[first + 1 : last]) for first, last in pairwise(nuclei)]
    spans = pairwise([0, *starts, len(phones)])
    return tuple(
        Syllable(
            symbols[start:end],
            nucleus - start,
            phones[nucleus].stress,
            max(phone.tone for phone in phones[start:end]),
            max(phone.contour for phone in phones[start:end]),
        )
        for nucleus, (start, end) in zip(nuclei, spans, strict=True)
    )


def _onset_length(consonants: tuple[str, ...]) -> int:
    """How many of the consonants between two vowels go with the second: as many as can."""
    manners = "".join(features_of(symbol).manner for symbol in consonants[-2:])
    if manners.endswith("V"):  # The tail of the first syllable's vowel.
        return 0
    is_cluster = re.fullmatch("[PF][LRTG]", manners) is not None
    length = 2 if is_cluster else min(len(consonants), 1)
    follows_s = consonants[-length - 1 : -length] == ("s",)
    return length + (follows_s and features_of(consonants[-length]).manner == "P")
