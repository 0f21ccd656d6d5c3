"""From recordings with their texts, or with the times of their words, to labelled utterances."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.labels.phrasing import SENTENCE_ENDINGS, FrontEnd, ending_of
from hmmvc_core.labels.textgrids import TimedText
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.segmentation import segments
from hmmvc_core.segmentation.frames import Frames
from hmmvc_core.segmentation.pieces import CutUtterance
from hmmvc_core.segmentation.segments import LONGEST_S, PAUSE_S, Segment, Stray
from hmmvc_core.segmentation.words import Reading, Word, words_of

_SENTENCE_PAUSE_S = 0.5  # Aligners drop punctuation, so a pause this long stands for a full stop.
_NOISE = re.compile(r"<.*>|\[.*\]|\{.*\}|spn")  # An aligner's marks for what it could not place.


class Division(NamedTuple):
    """A recording's utterances, and the places that are left out."""

    pieces: list[CutUtterance]
    strays: list[Stray]


def divide_by_text(
    recordings: Sequence[Frames], texts: Sequence[str], front_end: FrontEnd, mapper: Mapper = serial
) -> list[Division]:
    """Find the sentences of each text in its recording. All must be of one speaker."""
    from hmmvc_core.segmentation.following import follow  # Imports numba.

    words = [words_of(front_end.phrases(text)) for text in texts]
    return [
        _division(own, *segments.cut(own, readings, frames.seconds), front_end, timed=False)
        for frames, own, readings in zip(
            recordings, words, follow(recordings, words, mapper), strict=True
        )
    ]


def divide_by_times(
    intervals: Sequence[TimedText], seconds: float, front_end: FrontEnd
) -> Division:
    """Cut a recording whose words have times, unless it is short. The labels keep those times."""
    words: list[Word] = []
    readings = []
    edges = [TimedText(0, 0, ""), *intervals, TimedText(seconds, seconds, "")]
    runs = groupby(range(1, len(edges) - 1), key=lambda i: bool(_NOISE.fullmatch(edges[i].text)))
    for run in ([*run] for is_noise, run in runs if not is_noise):
        gaps = [edges[i + 1].start - edges[i].end for i in run[:-1]] + [_SENTENCE_PAUSE_S]
        found = [
            (edges[i], _word(edges[i].text, gap, front_end))
            for i, gap in zip(run, gaps, strict=True)
        ]
        if times := [interval[:2] for interval, word in found if word.symbols]:
            span = edges[run[0] - 1].end, max(edges[run[-1] + 1].start, times[-1][1])
            readings.append(Reading(len(words), np.array(times), span))
            words += [word for _, word in found if word.symbols]
            words[-1] = words[-1]._replace(ending=words[-1].ending or "stop")
    if seconds > LONGEST_S:
        return _division(words, *segments.cut(words, readings, seconds), front_end, timed=True)
    if not readings or any(_NOISE.fullmatch(interval.text) for interval in intervals):
        return Division([], [Stray(0, seconds, " ".join(each.text for each in intervals))])
    whole = Segment(0, seconds, slice(0, len(words)), readings[0].times)
    return _division(words, [whole], [], front_end, timed=True)


def _word(text: str, gap_s: float, front_end: FrontEnd) -> Word:
    """A word that was aligned elsewhere, given the silence after it."""
    parts = words_of(front_end.phrases(text))
    marks = text[-1] + "." * (gap_s >= _SENTENCE_PAUSE_S and text[-1] not in ",;:")
    return Word(
        " ".join(part.text for part in parts),
        tuple(symbol for part in parts for symbol in part.symbols),
        ending_of(marks) if gap_s >= PAUSE_S else None,
    )


def _division(
    words: Sequence[Word],
    found: list[Segment],
    strays: list[Stray],
    front_end: FrontEnd,
    *,
    timed: bool,
) -> Division:
    pieces = []
    for segment in found:
        piece = _piece(words, segment, timed)
        try:
            front_end.check(piece.text)
            pieces.append(piece)
        except InputError:  # One foreign word should not stop a whole book.
            strays.append(Stray(piece.start, piece.end, piece.text))
    return Division(pieces, sorted(strays))


def _piece(words: Sequence[Word], segment: Segment, timed: bool) -> CutUtterance:
    own, first = words[segment.words], segment.words.start
    before = (words[first - 1].ending or "comma") if first else "stop"
    ends = [index for index, word in enumerate(own[:-1], start=1) if word.ending]
    spans = [slice(*span) for span in pairwise([0, *ends, len(own)])]
    return CutUtterance(
        start=round(segment.start, 3),
        end=round(segment.end, 3),
        phrases=[(" ".join(w.text for w in own[s]), own[s][-1].ending or "comma") for s in spans],
        follows="stop" if before in SENTENCE_ENDINGS else before,
        edges=[_phone_edges(own[span], segment.times[span]) for span in spans if timed],
    )


def _phone_edges(words: Sequence[Word], times: Floats) -> list[float]:
    """Share each word's time, and any brief silence after it, evenly among its phones."""
    counts = np.cumsum([0, *(len(word.symbols) for word in words)])
    edges = np.interp(range(counts[-1] + 1), counts, np.append(times[:, 0], times[-1, 1]))
    return edges.round(3).tolist()
