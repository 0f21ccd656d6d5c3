"""Finding recordings that do not say what their labels say.

A recording is warped onto the mean frames of its label's states, and onto decoys: the same phones,
rotated. The right label fits much better than its decoys, and a wrong one no better. The means come
from the other recordings alone, since a model fits whatever labels it was trained on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from hmmvc_core.alignment.dtw import path_distances, warping_path
from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.settings import STATES
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.errors import InputError
from hmmvc_core.parallel import Mapper, serial

_CEPSTRA = 13  # The higher ones say little about the phone.
_FRAME_STEP = 2
_PRIOR_FRAMES = 5
_ROTATIONS = 0.25, 0.42, 0.58, 0.75  # As shares of the label.
_FEWEST_PHONES = 10  # A shorter label is too like its decoys to be judged.
_ENOUGH_PHONES = 300  # About ten sentences. From fewer, the means are too poor to judge by.
_CLEAR_ADVANTAGE = 0.04
_WRONG_BELOW = 1 / 3  # Of the usual advantage.


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelCheck:
    """How a speaker's phones sound, and by how much a right label beats its decoys."""

    phones: dict[str, int]  # Each one's row of `sums`. The last row serves unknown phones.
    sums: Floats  # (phones + 1, STATES, 1 + F) of each state's frames, with their count first.
    least_advantage: float = 0.0

    def mismatched(self, held_out: Sequence[Utterance], mapper: Mapper = serial) -> tuple[str, ...]:
        """Name the new utterances whose labels are wrong, and refuse them if all are."""
        judged = _long_enough(held_out)
        advantages = mapper(partial(self.advantage, {}), judged)
        names = _wrong(judged, advantages, self.least_advantage)
        if names and len(names) == len(held_out):
            raise InputError(
                f"No held-out recording says what its text or label says, starting with {names[0]}."
                " Correct them, or hold out others with --test or --test-list."
            )
        return names

    def advantage(self, summed: Mapping[str, Ints], utterance: Utterance) -> float:
        """By what share an utterance lies nearer to its label than to the decoys.

        `summed` has the segmentations that `sums` were made from, by name.
        """
        sums = self.sums
        if utterance.name in summed:
            sums = sums - _sums(self.phones, utterance, summed[utterance.name])
        own = sums[[self.phones.get(phone, -1) for phone in utterance.label.phones]]
        means = (own[..., 1:] / (own[..., :1] + _PRIOR_FRAMES))[~utterance.silent]
        frames = _frames(utterance)[utterance.loud][::_FRAME_STEP]
        if len(frames) == 0:
            return 0.0

        def distance(rotation: float) -> float:
            states = np.concatenate(np.roll(means, round(rotation * len(means)), axis=0))
            return float(path_distances(frames, states, warping_path(frames, states)).sum())

        return 1 - distance(0) / max(float(np.mean([*map(distance, _ROTATIONS)])), 1e-9)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segmentation:
    """A first alignment of the training utterances, with their labels checked."""

    ends: dict[str, Ints]  # By name, without the mismatched; see `Utterance`.
    curve: Floats  # Nats a frame at each E-step; empty if nothing moved.
    mismatched: tuple[str, ...]
    check: LabelCheck | None  # None if there is too little speech to judge by.

    @classmethod
    def screened(
        cls,
        utterances: Sequence[Utterance],
        alignments: Sequence[Alignment],
        mapper: Mapper,
        **fields: Any,
    ) -> Self:
        """Leave out the utterances whose labels are wrong, and refuse a corpus if most are."""
        ends = {each.name: found.ends for each, found in zip(utterances, alignments, strict=True)}
        judged = _long_enough(utterances)
        if sum(len(each.silent) for each in judged) < _ENOUGH_PHONES:
            return cls(ends=ends, mismatched=(), check=None, **fields)
        symbols = sorted({phone for each in utterances for phone in each.label.phones})
        phones = {symbol: row for row, symbol in enumerate(symbols)}
        sums = np.asarray(sum(_sums(phones, each, ends[each.name]) for each in utterances))
        check = LabelCheck(phones=phones, sums=sums)
        advantages = mapper(partial(check.advantage, ends), judged)
        # The upper quartile is a right label's advantage, unless nearly all are wrong.
        usual = float(np.quantile(advantages, 0.75))
        least = _WRONG_BELOW * usual if usual > _CLEAR_ADVANTAGE else np.inf
        mismatched = _wrong(judged, advantages, least)
        if 2 * len(mismatched) > len(judged):
            raise InputError(
                f"Most recordings, such as {mismatched[0]}, do not say what their text or label "
                "says. Check that each has its own and not a neighbour's, and that the language "
                "is right."
            )
        return cls(
            ends={name: found for name, found in ends.items() if name not in mismatched},
            mismatched=mismatched,
            check=replace(check, least_advantage=least),
            **fields,
        )


def _long_enough(utterances: Sequence[Utterance]) -> list[Utterance]:
    return [each for each in utterances if np.sum(~each.silent) >= _FEWEST_PHONES]


def _wrong(
    utterances: Sequence[Utterance], advantages: Sequence[float], least: float
) -> tuple[str, ...]:
    pairs = zip(utterances, advantages, strict=True)
    return tuple(utterance.name for utterance, advantage in pairs if advantage < least)


def _frames(utterance: Utterance) -> Floats:
    """(T, F) cepstra and their slopes, standardised so that the microphone does not matter."""
    cepstra = utterance.tracks["mcep"][:, :_CEPSTRA]
    padded = np.pad(cepstra, ((2, 2), (0, 0)), mode="edge")
    frames = np.hstack([cepstra, padded[4:] - padded[:-4]])
    speech = frames[utterance.loud] if utterance.loud.any() else frames
    return (frames - speech.mean(axis=0)) / np.sqrt(speech.std(axis=0) + 1e-3)


def _sums(phones: Mapping[str, int], utterance: Utterance, ends: Ints) -> Floats:
    alignment = Alignment.certain(ends)
    frames = _frames(utterance)[alignment.frames]
    rows = np.array([phones[phone] for phone in utterance.label.phones])
    index, state = np.divmod(alignment.states, STATES)
    sums = np.zeros((len(phones) + 1, STATES, 1 + frames.shape[1]))
    np.add.at(sums, (rows[index], state), np.column_stack([alignment.weights, frames]))
    return sums
