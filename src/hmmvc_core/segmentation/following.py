"""Following a reader through a text, in time and memory that grow linearly with the recording.

No trained model is needed. Excerpts are found in the text by what phonetics predicts of its phones,
and the speaker's own sounds are learned from them. With those, each recording is followed block by
block, through the part of the text that is near.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.segmentation.frames import FRAMES_PER_SECOND, Frames
from hmmvc_core.segmentation.search import ASTRAY, best_path
from hmmvc_core.segmentation.sounds import SILENCE, Sounds
from hmmvc_core.segmentation.words import Reading, Word

_BLOCK, _SETTLED = 20 * FRAMES_PER_SECOND, 15 * FRAMES_PER_SECOND  # A block's end may yet change.
_LOST = 3 * FRAMES_PER_SECOND  # With so much stray speech in a block, the reader is sought far off.
_EXCERPTS, _ROUNDS = 16, 3
# In states, of which a minute of speech has about 1,700.
_NEAR = 300, 1_500  # Behind the reader and ahead.
_FAR = 10_000, 50_000
_AROUND_EXCERPT = 15_000
# Costs, in units of the mean cost of a frame that is aligned with its own text.
_WORST_FRAME = 8.0
_UNMARKED_PAUSE = 4.0
_STRAY_AT_MARK, _STRAY_ELSEWHERE = 20.0, 30.0
_ASTRAY_SHARE = 0.36  # Where a stray frame's cost lies, between the right text's and a wrong one's.
_LEAST_ADVANTAGE = 1.25  # Wrong texts come to 1.1 at most, and right ones to 1.4 or more.

_Prior = Callable[[Ints], Floats]  # The costs of starting, or of ending, in each of some states.


@dataclass(frozen=True, eq=False, kw_only=True)
class _Chain:
    """A text's states: a pause before each word and after the last, and two for each phone."""

    sounds: Ints  # (S,)
    pauses: Ints  # (W + 1,) the states of the pauses.
    pausing: Floats  # (S,) as `best_path` takes them.
    straying: Floats

    @classmethod
    def of(cls, words: Sequence[Word], symbols: Sequence[str]) -> Self:
        halves = {symbol: (2 * p + 1, 2 * p + 2) for p, symbol in enumerate(symbols)}
        own = [[half for symbol in word.symbols for half in halves[symbol]] for word in words]
        sounds = np.array([SILENCE, *(sound for each in own for sound in (*each, SILENCE))])
        pauses = np.flatnonzero(sounds == SILENCE)
        at_mark = [True, *(word.ending is not None for word in words)]
        pausing, straying = np.zeros(len(sounds)), np.full(len(sounds), np.inf)
        pausing[pauses] = np.where(at_mark, 0, _UNMARKED_PAUSE)
        straying[pauses] = np.where(at_mark, _STRAY_AT_MARK, _STRAY_ELSEWHERE)
        return cls(sounds=sounds, pauses=pauses, pausing=pausing, straying=straying)

    def backwards(self) -> Self:
        """A text with the same sounds, which nobody read."""
        return type(self)(
            sounds=self.sounds[::-1],
            pauses=len(self.sounds) - 1 - self.pauses[::-1],
            pausing=self.pausing[::-1],
            straying=self.straying[::-1],
        )

    def at_an_end(self, states: Ints) -> Floats:
        """The cost of starting or ending a recording in each state: none at a punctuation mark.

        Straying costs as much as in the middle. If it were free, a first or last sentence would be
        dropped for the slightest mismatch.
        """
        marks = np.flatnonzero(self.straying == _STRAY_AT_MARK)
        # Trimming a recording's silence takes the pause, and with it a consonant's closure.
        at_mark = np.isin(states, [marks - 1, marks, marks + 1])
        skipping_words = _STRAY_AT_MARK + _STRAY_ELSEWHERE
        return np.select([states == ASTRAY, at_mark], [_STRAY_AT_MARK, 0], skipping_words)

    def path(
        self,
        costs: Floats,
        astray: Floats,
        near: slice,
        starting: _Prior = np.zeros_like,
        ending: _Prior = np.zeros_like,
    ) -> Ints:
        """The best path through some of the states; by default, from any and to any."""
        states = np.append(np.arange(*near.indices(len(self.sounds))), ASTRAY)
        path = best_path(
            costs=costs,
            astray=astray,
            sounds=self.sounds[near],
            pausing=self.pausing[near],
            straying=self.straying[near],
            starting=starting(states),
            ending=ending(states),
        )
        return np.where(path == ASTRAY, ASTRAY, path + near.start)


class _Excerpt(NamedTuple):
    frames: Frames
    chain: _Chain
    near: slice  # Where in the text it would be, at an even pace.


class _Speaker(NamedTuple):
    sounds: Sounds
    usual_cost: float

    def costs(self, frames: Frames) -> Floats:
        # The limit keeps one cough, or one word that espeak-ng has wrong, from deciding a path.
        return np.minimum(self.sounds.costs(frames) / self.usual_cost, _WORST_FRAME)


def follow(
    recordings: Sequence[Frames], texts: Sequence[Sequence[Word]], mapper: Mapper = serial
) -> list[list[Reading]]:
    """For each of one speaker's recordings, the stretches in which its text is read on."""
    symbols = sorted({symbol for words in texts for word in words for symbol in word.symbols})
    pairs = [(f, _Chain.of(words, symbols)) for f, words in zip(recordings, texts, strict=True)]
    excerpts = _excerpts(pairs)
    # Training makes any text seem to fit, so a text that nobody read is trained on for comparison.
    unread = [excerpt._replace(chain=excerpt.chain.backwards()) for excerpt in excerpts]
    speaker = _learn(excerpts, symbols, mapper)
    contrast = _contrast(speaker, excerpts, unread, mapper)
    by_chance = _contrast(_learn(unread, symbols, mapper), unread, excerpts, mapper)
    if contrast < _LEAST_ADVANTAGE * by_chance:
        return [[] for _ in pairs]
    return mapper(partial(_follow_one, speaker, 1 + _ASTRAY_SHARE * (contrast - 1)), pairs)


def _excerpts(pairs: Sequence[tuple[Frames, _Chain]]) -> list[_Excerpt]:
    """Blocks from all over the recordings."""
    excerpts = []
    for frames, chain in pairs:
        count = max(len(frames) // _BLOCK, 1)
        for index in range(count):
            start, end = (len(frames) * i // count for i in (index, index + 1))
            near = _around(len(chain.sounds) * index // count, (_AROUND_EXCERPT, _AROUND_EXCERPT))
            excerpts.append(_Excerpt(frames[start:end], chain, near))
    step = -(-len(excerpts) // _EXCERPTS)
    return excerpts[step // 2 :: step]


def _learn(excerpts: Sequence[_Excerpt], symbols: Sequence[str], mapper: Mapper) -> _Speaker:
    """Viterbi training, on the excerpts that fit their text best."""
    speaker = _Speaker(Sounds.predicted(symbols), 1.0)
    for _ in range(_ROUNDS):
        heard, costs = zip(*mapper(partial(_locate, speaker), excerpts), strict=True)
        trusted = np.flatnonzero(costs <= np.quantile(costs, 0.75, method="higher")).tolist()
        cepstra = np.concatenate([excerpts[index].frames.cepstra for index in trusted])
        aligned = np.concatenate([heard[index] for index in trusted])
        sounds = Sounds.fit(symbols, cepstra, aligned)
        own = np.concatenate([_along(sounds.costs(excerpts[i].frames), heard[i]) for i in trusted])
        speaker = _Speaker(sounds, max(float(own.mean()), 0.1))
    return speaker


def _contrast(
    speaker: _Speaker, learned: Sequence[_Excerpt], other: Sequence[_Excerpt], mapper: Mapper
) -> float:
    """How many times more a frame costs in another text than in the one that was learned from."""
    right, wrong = (
        np.median([cost for _, cost in mapper(partial(_locate, speaker), excerpts)])
        for excerpts in (learned, other)
    )
    return float(wrong / max(right, 0.1))


def _locate(speaker: _Speaker, excerpt: _Excerpt) -> tuple[Ints, float]:
    """Return the sound of each frame, and the mean cost of the speech."""
    costs, chain = speaker.costs(excerpt.frames), excerpt.chain
    # Straying lets the path jump over text that was not read, but is too dear to go on with.
    path = chain.path(costs, np.full(len(costs), _WORST_FRAME + 1), excerpt.near)
    heard = np.where(path == ASTRAY, SILENCE, chain.sounds[path])
    return heard, float(_along(costs, heard).mean())


def _along(costs: Floats, heard: Ints) -> Floats:
    """The cost of each frame of speech as the sound that it was aligned with."""
    frames = np.flatnonzero((heard != SILENCE) | (costs[:, SILENCE] > 0))
    return costs[frames, heard[frames]] if len(frames) else np.array([_WORST_FRAME])


def _follow_one(
    speaker: _Speaker, astray_cost: float, pair: tuple[Frames, _Chain]
) -> list[Reading]:
    frames, chain = pair
    path, is_speech = np.empty(len(frames), np.int64), np.empty(len(frames), bool)
    starting: _Prior = chain.at_an_end
    place = 0
    for start in range(0, len(frames), _SETTLED):
        costs = speaker.costs(frames[start : start + _BLOCK])
        is_speech[start : start + _BLOCK] = speech = costs[:, SILENCE] > 1
        astray = np.minimum(costs[:, SILENCE], astray_cost)
        ending = chain.at_an_end if start + _BLOCK >= len(frames) else np.zeros_like
        block = chain.path(costs, astray, _around(place, _NEAR), starting, ending)
        if np.sum((block == ASTRAY) & speech) > _LOST:
            block = chain.path(costs, astray, _around(place, _FAR), starting, ending)
        path[start : start + _SETTLED] = settled = block[:_SETTLED]
        starting = partial(_only_in, settled[-1])
        place = np.append(place, settled[settled != ASTRAY])[-1]
    readings = _readings(path, is_speech, chain.pauses)
    # Where most of the speech and most of the text are both left over, the rest fits by chance.
    heard = np.sum(is_speech & (path != ASTRAY)) / max(is_speech.sum(), 1)
    read = sum(len(reading.times) for reading in readings) / len(chain.pauses)
    return readings if max(heard, read) > 0.5 else []


def _only_in(state: int, states: Ints) -> Floats:
    return np.where(states == state, 0, np.inf)


def _around(state: int, reach: tuple[int, int]) -> slice:
    return slice(max(state - reach[0], 0), state + reach[1])


def _readings(path: Ints, is_speech: Bools, pauses: Ints) -> list[Reading]:
    """Each run of whole words between two strays."""
    edges = np.flatnonzero(np.diff(path == ASTRAY, prepend=True, append=True))
    spoken = np.concatenate([[-1], np.flatnonzero(is_speech), [len(path)]])
    readings = []
    for start, end in edges.reshape(-1, 2):
        states = path[start:end]
        first = int(np.searchsorted(pauses, states[0] - 2))  # Its first half phone may be trimmed.
        last = int(np.searchsorted(pauses, states[-1] + 1, "right")) - 1
        if first < last:
            starts = np.searchsorted(states, pauses[first:last], "right")
            ends = np.searchsorted(states, pauses[first + 1 : last + 1])
            times = (start + np.column_stack([starts, ends])) / FRAMES_PER_SECOND
            # The silence on each side counts, even where the path took it for a stray's.
            before, after = np.searchsorted(spoken, [start, end])
            span = (spoken[before - 1] + 1) / FRAMES_PER_SECOND, spoken[after] / FRAMES_PER_SECOND
            readings.append(Reading(first=first, times=times, span=span))
    return readings
