"""A followed recording as utterances of about a sentence, and the places that are left out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.labels.phrasing import SENTENCE_ENDINGS
from hmmvc_core.labels.text import excerpt
from hmmvc_core.segmentation.words import Reading, Word

LONGEST_S = 10  # A voice's flat start fails on longer utterances.
PAUSE_S = 0.1  # A shorter silence may be the closure of a consonant.

_BREATH_S = 0.25  # A silence this long is a pause even where the text has no mark.
_MARGIN_S = 0.25  # Of silence, at each end of an utterance.
_LEAST_READING_S = 1.0  # Among strays, a few words may fit by chance.
_LEAST_STRAY_S = 0.3


class Segment(NamedTuple):
    """An utterance within a recording."""

    start: float  # In seconds.
    end: float
    words: slice  # Of the text.
    times: Floats  # (N, 2) at which they start and end.


class Stray(NamedTuple):
    """A place where a recording and its text differ. It may have no length, or no words."""

    start: float
    end: float
    text: str

    def __str__(self) -> str:
        if self.end - self.start < _LEAST_STRAY_S:
            return f"at {_clock(self.start)}, {excerpt(self.text)} is not read"
        place = f"{_clock(self.start)} to {_clock(self.end)}"
        return (
            f"{place} {f'differs from {excerpt(self.text)}' if self.text else 'is not in the text'}"
        )


def cut(
    words: Sequence[Word], readings: Sequence[Reading], seconds: float
) -> tuple[list[Segment], list[Stray]]:
    """Cut a recording at the ends of its sentences, and wherever else keeps utterances short."""
    segments, strays = [], []
    time, index = 0.0, 0  # Up to which the recording and the text are accounted for.
    for reading in readings:
        if own := list(_segments(words, reading, seconds)):
            first, last = own[0], own[-1]
            start = reading.span[0] if first.words.start == reading.first else first.start
            strays.append(Stray(min(time, start), start, _text(words[index : first.words.start])))
            is_whole = last.words.stop == reading.first + len(reading.times)
            time, index = reading.span[1] if is_whole else last.end, last.words.stop
            segments += own
    strays.append(Stray(time, seconds, _text(words[index:])))
    return segments, [s for s in strays if s.text or s.end - s.start >= _LEAST_STRAY_S]


def _segments(words: Sequence[Word], reading: Reading, seconds: float) -> Iterator[Segment]:
    first, times, (start, end) = reading
    # The N + 1 places around the N words.
    before, after = np.append(start, times[:, 1]), np.append(times[:, 0], end)
    gaps = after - before
    endings = [
        words[index - 1].ending if index else "stop" for index in range(first, first + len(gaps))
    ]
    at_mark = np.array([ending is not None for ending in endings])
    ends_sentence = np.array([ending in SENTENCE_ENDINGS for ending in endings])
    is_pause = (at_mark & (gaps >= PAUSE_S)) | (ends_sentence & (gaps > 0)) | (gaps >= _BREATH_S)
    is_pause[[0, -1]] = at_mark[[0, -1]] & (is_pause | ends_sentence)[[0, -1]]
    merits = np.minimum(gaps, 2 * _BREATH_S) + _BREATH_S * (at_mark & is_pause)
    head = _trusted_from(is_pause, merits, after - start)
    tail = len(times) - _trusted_from(is_pause[::-1], merits[::-1], end - before[::-1])
    if before[tail] - after[head] < min(_LEAST_READING_S, seconds / 4):
        return
    inner = (place for place in range(head + 1, tail) if is_pause[place] and ends_sentence[place])
    margins = np.minimum(gaps / 2, _MARGIN_S)
    for sentence in pairwise([head, *inner, tail]):
        for a, b in _short_pieces(*sentence, after, merits):
            lead = margins[a] if a or start else min(gaps[a], _MARGIN_S)
            trail = margins[b] if b < len(times) or end < seconds else min(gaps[b], _MARGIN_S)
            span = float(after[a] - lead), float(min(before[b] + trail, seconds))
            yield Segment(*span, slice(first + a, first + b), times[a:b])


def _trusted_from(is_pause: Bools, merits: Floats, distances: Floats) -> int:
    """The first place to cut at. Next to a stray, a word or two may have been matched wrongly."""
    near = distances <= LONGEST_S / 2
    if (is_pause & near).any() or is_pause[0]:
        return int(is_pause.argmax())
    return int(np.argmax((1 + merits) * (near & (distances > _LEAST_READING_S)))) or len(near) - 1


def _short_pieces(first: int, end: int, times: Floats, merits: Floats) -> Iterator[tuple[int, int]]:
    """Split a run of words at its best places, so that no piece is too long, nor very short."""
    while end - first > 1 and times[end] - times[first] > LONGEST_S:
        lengths = times[first + 1 : min(end, first + 100)] - times[first]
        left = times[end] - times[first] - lengths
        fitting = (lengths <= LONGEST_S) * (1 + (np.minimum(lengths, left) >= LONGEST_S / 5))
        place = first + 1 + int(np.argmax(fitting + merits[first + 1 :][: len(lengths)]))
        yield first, place
        first = place
    yield first, end


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words[:20])  # Enough to find the place by.


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"
