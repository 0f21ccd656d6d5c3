"""Cutting long recordings in their pauses."""

from itertools import pairwise

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.speech.activity import has_speech

LONGEST_UNCUT_S = 15  # A training recording up to this long counts as one utterance.
UTTERANCE_S = 2, 7  # The shortest and the longest piece.
_BLOCKS_PER_SECOND = 50
_PAUSE_BLOCKS = 13  # Longer than the closure of a consonant.
_BACKGROUND_DB = -25.0  # Against the recording's typical piece.
_TYPICAL_QUANTILE = 0.9  # High, since most of a recording may be silence.


def cuts(wave: Floats, rate: int, *, shortest_s: float, longest_s: float) -> list[int]:
    """Return the samples at which to cut, from 0 to the end, each in the quietest place allowed.

    `longest_s` must be at least twice `shortest_s`, so that the last piece is long enough too.
    """
    block = rate // _BLOCKS_PER_SECOND
    shortest, longest = (int(seconds * rate / block) for seconds in (shortest_s, longest_s))
    if len(wave) <= longest_s * rate:
        return [0, len(wave)]
    n_blocks = len(wave) // block
    power = np.concatenate(  # In parts, since the variance makes a copy.
        [
            part.var(axis=1)
            for part in np.array_split(wave[: n_blocks * block].reshape(-1, block), 16)
        ]
    )
    loudness = np.convolve(power, np.hanning(_PAUSE_BLOCKS + 2)[1:-1], "same")
    places = [0]
    while len(wave) - places[-1] * block > longest_s * rate:
        first, last = places[-1] + shortest, min(places[-1] + longest, n_blocks - shortest)
        places.append(first + int(loudness[first : last + 1].argmin()))
    return [*(place * block for place in places), len(wave)]


def utterance_spans(wave: Floats, rate: int) -> list[tuple[int, int]]:
    """Return the first and the end sample of each piece of about a sentence, to train on.

    Pieces that hold only the background are left out. Analysis brings every piece to one level,
    and would take their noise for speech.
    """
    if len(wave) <= LONGEST_UNCUT_S * rate:
        return [(0, len(wave))]
    shortest_s, longest_s = UTTERANCE_S
    spans = list(pairwise(cuts(wave, rate, shortest_s=shortest_s, longest_s=longest_s)))
    power = np.array([wave[start:end].var() for start, end in spans])
    loud = power >= np.quantile(power, _TYPICAL_QUANTILE) * 10 ** (_BACKGROUND_DB / 10)
    return [
        (start, end)
        for (start, end), is_loud in zip(spans, loud, strict=True)
        if is_loud and has_speech(wave[start:end], rate)
    ]
