"""Praat's TextGrids, as the Montreal Forced Aligner writes them."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.labels.hts import SILENCES, Label
from hmmvc_core.labels.text import split_lines

_WORD_TIER = re.compile(r"(?i)(.* - )?words?|ORT-MAU")  # "ann - words" names the speaker.
# Praat writes a very small time as 6.25e-05, which praatio cannot read.
_EXPONENT = re.compile(r"(?m)^([ \t]*xm(?:in|ax) ?= ?)([\d.]+[eE][-+]?\d+)")
_NO_WORDS = SILENCES | {"", "<eps>", "<sil>", "<p:>"}


class TimedText(NamedTuple):
    """A word or a phone, and the seconds at which it starts and ends."""

    start: float
    end: float
    text: str


def parse_words(text: str, name: str, seconds: float | None = None) -> list[TimedText]:
    """Read the words of a TextGrid, which must fit a recording of so many seconds."""
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    try:
        lines = "\n".join([*split_lines(text, name), ""])
        grid = parseTextgridStr(_EXPONENT.sub(lambda m: f"{m[1]}{float(m[2]):.9f}", lines), True)
        tiers = [tier for tier in grid["tiers"] if tier["class"] == "IntervalTier"]
        tiers = [tier for tier in tiers if _WORD_TIER.fullmatch(tier["name"])]
        every = [
            TimedText(float(a), float(b), c.strip()) for t in tiers for a, b, c in t["entries"]
        ]
    except (PraatioException, ValueError, LookupError, AttributeError, TypeError) as error:
        raise InputError(f"{name}: it is damaged, or no TextGrid. Save it again.") from error
    if len(tiers) != 1:
        raise InputError(
            f"{name}: it has {len(tiers)} tiers of words. Give it one interval tier called `words`."
        )
    edges = [0.0, *(time for word in every for time in word[:2])]
    is_whole = abs(edges[-1] - float(tiers[0]["xmax"])) < 0.01
    if not (is_whole and all(earlier <= later + 1e-6 for earlier, later in pairwise(edges))):
        raise InputError(f"{name}: its words are out of order, or cut off. Save it again.")
    if not (words := [word for word in every if word.text not in _NO_WORDS]):
        raise InputError(f"{name}: its tier of words is empty. Align it again, or remove it.")
    if seconds is not None and words[-1].end > seconds + 0.25:
        raise InputError(
            f"{name}: its last word ends at {words[-1].end:.2f} s, but its recording lasts "
            f"{seconds:.2f} s. Check that both belong to the same utterance."
        )
    return words


def tiers_of(label: Label, times: Floats) -> dict[str, list[TimedText]]:
    """The words and the phones of a label, given the (N, 2) seconds of each phone."""
    starts, ends = times.T.tolist()
    phones = map(TimedText, starts, ends, label.phones)
    return {
        "words": [
            TimedText(starts[first], ends[end - 1], word) for word, first, end in label.words
        ],
        "phones": [phone for phone in phones if phone.text not in SILENCES],
    }


def format_textgrid(tiers: Mapping[str, Sequence[TimedText]], seconds: float) -> str:
    """Write a TextGrid of the tiers that are not empty. Pauses are intervals without a text."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    def entries(intervals: Sequence[TimedText]) -> list[TimedText]:
        rounded = (TimedText(round(a, 4), min(round(b, 4), seconds), c) for a, b, c in intervals)
        return sorted(each for each in rounded if each.start < each.end)

    span = {"xmin": 0, "xmax": seconds}
    filled = [
        {"class": "IntervalTier", "name": name, "entries": entries(intervals), **span}
        for name, intervals in tiers.items()
        if intervals
    ]
    return getTextgridAsStr({"tiers": filled, **span}, "long_textgrid", includeBlankSpaces=True)
