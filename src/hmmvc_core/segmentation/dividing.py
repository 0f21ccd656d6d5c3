"""From recordings with their texts, or with the times of their words, to labelled utterances."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.labels.frontend import label_phrases
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.phrasing import Reader, ending_of
from hmmvc_core.labels.textgrids import Interval
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.segmentation import segments
from hmmvc_core.segmentation.frames import Frames
from hmmvc_core.segmentation.segments import LONGEST_S, PAUSE_S, Segment, Stray
from hmmvc_core.segmentation.words import Reading, Word, words_of
from hmmvc_core.speech.features import FRAMES_PER_SECOND

_SENTENCE_PAUSE_S = 0.5  # Aligners drop punctuation, so a pause this long stands for a full stop.
_NOISE = re.compile(r"<.*>|\[.*\]|\{.*\}|spn")  # An aligner's marks for what it could not place.
_MARKS = {"question": "?", "exclamation": "!", "stop": ".", "colon": ";", "comma": ",", None: ""}


class Piece(NamedTuple):
    """An utterance of a recording."""

    start: float  # In seconds.
    end: float
    text: str  # In its spoken form.
    label: Label  # Its times, if it has any, count from `start`.


class Division(NamedTuple):
    """A recording's utterances, and the places that are left out."""

    pieces: list[Piece]
    strays: list[Stray]


def divide_by_text(
    recordings: Sequence[Frames], texts: Sequence[str], reader: Reader, mapper: Mapper = serial
) -> list[Division]:
    """Find the sentences of each text in its recording. All must be of one speaker."""
    from hmmvc_core.segmentation.following import follow  # Imports numba.

    words = [words_of(reader.phrases(text)) for text in texts]
    return [
        _division(own, *segments.cut(own, readings, frames.seconds), reader, timed=False)
        for frames, own, readings in zip(
            recordings, words, follow(recordings, words, mapper), strict=True
        )
    ]


def divide_by_times(intervals: Sequence[Interval], seconds: float, reader: Reader) -> Division:
    """Cut a recording whose words have times, unless it is short. The labels keep those times."""
    words: list[Word] = []
    readings = []
    edges = [Interval(0, 0, ""), *intervals, Interval(seconds, seconds, "")]
    runs = groupby(range(1, len(edges) - 1), key=lambda i: bool(_NOISE.fullmatch(edges[i].text)))
    for run in ([*run] for is_noise, run in runs if not is_noise):
        gaps = [edges[i + 1].start - edges[i].end for i in run[:-1]] + [_SENTENCE_PAUSE_S]
        found = [
            (edges[i], _word(edges[i].text, gap, reader)) for i, gap in zip(run, gaps, strict=True)
        ]
        if times := [interval[:2] for interval, word in found if word.symbols]:
            span = edges[run[0] - 1].end, max(edges[run[-1] + 1].start, times[-1][1])
            readings.append(Reading(len(words), np.array(times), span))
            words += [word for _, word in found if word.symbols]
            words[-1] = words[-1]._replace(ending=words[-1].ending or "stop")
    if seconds > LONGEST_S:
        return _division(words, *segments.cut(words, readings, seconds), reader, timed=True)
    if not readings or any(_NOISE.fullmatch(interval.text) for interval in intervals):
        return Division([], [Stray(0, seconds, " ".join(each.text for each in intervals))])
    whole = Segment(0, seconds, slice(0, len(words)), readings[0].times)
    return _division(words, [whole], [], reader, timed=True)


def _word(text: str, gap_s: float, reader: Reader) -> Word:
    """A word that was aligned elsewhere, given the silence after it."""
    parts = words_of(reader.phrases(text))
    marks = text[-1] + "." * (gap_s >= _SENTENCE_PAUSE_S and text[-1] not in ",;:")
    return Word(
        " ".join(part.text for part in parts),
        tuple(symbol for part in parts for symbol in part.symbols),
        ending_of(marks) if gap_s >= PAUSE_S else None,
    )


def _division(
    words: Sequence[Word], found: list[Segment], strays: list[Stray], reader: Reader, *, timed: bool
) -> Division:
    pieces = []
    for segment in found:
        own, first = words[segment.words], segment.words.start
        text = " ".join(word.text + _MARKS[word.ending] for word in own)
        try:
            reader.check(text)
        except InputError:  # One foreign word should not stop a whole book.
            strays.append(Stray(segment.start, segment.end, text))
            continue
        follows = (words[first - 1].ending or "comma") if first else "stop"
        label = _label(own, follows, reader, segment if timed else None)
        pieces.append(Piece(segment.start, segment.end, text, label))
    return Division(pieces, sorted(strays))


def _label(words: Sequence[Word], follows: str, reader: Reader, timed: Segment | None) -> Label:
    ends = [index for index, word in enumerate(words[:-1], start=1) if word.ending]
    phrases, times = [], []
    for first, end in pairwise([0, *ends, len(words)]):
        text = " ".join(word.text for word in words[first:end])
        if phrase := reader.phrase(text, words[end - 1].ending or "comma"):
            phrases.append(phrase)
            if timed:
                times += [
                    *_phone_edges(words[first:end], timed.times[first:end], len(phrase.symbols))
                ]
    label = label_phrases(phrases, follows)
    if not timed:
        return label
    seconds = np.clip([timed.start, *times, timed.end], timed.start, timed.end) - timed.start
    return replace(label, boundaries=np.rint(seconds * FRAMES_PER_SECOND).astype(np.int64))


def _phone_edges(words: Sequence[Word], times: Floats, n_phones: int) -> Floats:
    """Share each word's time evenly among its phones, of which a phrase may have a few less."""
    counts = np.cumsum([0, *(len(word.symbols) for word in words)])
    edges = np.append(times[:, 0], times[-1, 1])
    return np.interp(np.linspace(0, counts[-1], n_phones + 1), counts, edges)
