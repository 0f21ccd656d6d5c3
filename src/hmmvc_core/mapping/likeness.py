"""Which frames of two speakers sound alike, given each voice converted into the other.

Frames are compared with their surroundings, and in both voices. The frames of both speakers choose
partners, so that no sound of either is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.alignment.neighbours import Matches, nearest
from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.mapping.context import averaged
from hmmvc_core.mapping.pairing import AUDIBLE_DB
from hmmvc_core.parallel import Mapper, serial
from hmmvc_core.speech.features import Features

CHOOSER_STEP = 3  # Neighbouring frames are nearly alike, so only every such frame chooses partners.
_NEIGHBOURS = 10

# How a frame is described: its first cepstra, power and voicing, averaged around each offset.
_CEPSTRA = 14
_LIFTER = 0.3  # As a power of the coefficient's number.
_POWER_WEIGHT, _VOICING_WEIGHT = 0.025, 0.3
_QUIETEST_DB = -35.0
_CONTEXT = {-12: 0.6, -6: 0.8, 0: 1.0, 6: 0.8, 12: 0.6}
_AVERAGED_FRAMES = 5
_DIMENSIONS = 48  # The principal components that are searched.


@dataclass(frozen=True, eq=False, kw_only=True)
class SpeakerFrames:
    """Utterances of one speaker, end to end."""

    utterances: Sequence[Features]
    prosody: Floats  # (T, 2) weighted power and voicing.
    cepstra: Floats  # (T, D)
    audible: Ints  # The frames that take part.

    @classmethod
    def of(cls, utterances: Sequence[Features]) -> Self:
        power_db = np.concatenate([each.power_db for each in utterances])
        voiced = np.concatenate([each.f0 > 0 for each in utterances])
        prosody = [_POWER_WEIGHT * np.maximum(power_db, _QUIETEST_DB), _VOICING_WEIGHT * voiced]
        return cls(
            utterances=utterances,
            prosody=np.column_stack(prosody).astype(np.float32),
            cepstra=np.concatenate([each.cepstra for each in utterances], dtype=np.float32),
            audible=np.flatnonzero(power_db > AUDIBLE_DB),
        )

    def choosers(self, limit: int, rng: np.random.Generator) -> Ints:
        """At most `limit` evenly spaced audible frames, from a random start."""
        step = min(max(CHOOSER_STEP, len(self.audible) / limit), len(self.audible))
        places = np.arange(int(len(self.audible) / step)) + rng.random()
        return self.audible[(step * places).astype(int)]


def match_frames(
    voices: Sequence[SpeakerFrames],
    converted: Sequence[Floats],
    choosers: Sequence[Ints],
    mapper: Mapper = serial,
) -> Matches:
    """Let the given frames of both voices choose partners among each other."""
    x, y = _descriptions(voices, converted, choosers)
    (ahead, ahead_weights), (back, back_weights) = mapper(_choose, [(x, y), (y, x)])
    # Each voice has half of the say, however much speech it has.
    return Matches.joined(
        [
            Matches.from_rows(choosers[0], choosers[1][ahead], ahead_weights / 2),
            Matches.from_rows(
                choosers[1], choosers[0][back], back_weights * len(x) / len(y) / 2
            ).reversed(),
        ]
    )


def mean_distance(
    voices: Sequence[SpeakerFrames], converted: Sequence[Floats], choosers: Sequence[Ints]
) -> float:
    """How far the given frames of both voices are from their nearest in the other."""
    x, y = _descriptions(voices, converted, choosers)
    return float(nearest(x, y, 1)[1].mean() + nearest(y, x, 1)[1].mean())


def _choose(descriptions: tuple[Floats, Floats]) -> tuple[Ints, Floats]:
    """Return each query's nearest rows of the bank, and weights for them that add up to one."""
    rows, distances = nearest(*descriptions, _NEIGHBOURS)
    further = distances - distances[:, :1]
    weights = np.exp(-further / max(further[:, -1].mean(), 1e-12))
    return rows, weights / weights.sum(axis=1, keepdims=True)


def _descriptions(
    voices: Sequence[SpeakerFrames], converted: Sequence[Floats], choosers: Sequence[Ints]
) -> list[Floats]:
    """Describe frames of both speakers as they sound in the source's voice and in the target's."""
    source, target = voices
    lifters = np.concatenate([_lifter(voice) for voice in voices])
    versions = (source.cepstra, converted[0]), (converted[1], target.cepstra)
    described = []
    for voice, both, frames in zip(voices, versions, choosers, strict=True):
        cepstra = np.hstack([version[:, :_CEPSTRA] for version in both])
        # Standardising gives converted cepstra back the variance that regression took.
        deviation = np.maximum(cepstra[voice.audible].std(axis=0), 1e-9)
        sound = np.hstack(
            [np.sqrt(2, dtype=np.float32) * voice.prosody, cepstra * (lifters / deviation)]
        )
        sound = averaged(sound - sound[voice.audible].mean(axis=0), (0, _AVERAGED_FRAMES))
        context = [
            weight * sound.take(frames + offset, axis=0, mode="clip")
            for offset, weight in _CONTEXT.items()
        ]
        described.append(np.hstack(context))
    _, axes = np.linalg.eigh(sum(each.T @ each / len(each) for each in described))
    return [each @ axes[:, -_DIMENSIONS:] for each in described]


def _lifter(voice: SpeakerFrames) -> Floats:
    """How much each of a voice's first cepstra counts, once it is standardised."""
    deviation = voice.cepstra[voice.audible, :_CEPSTRA].std(axis=0)
    weights = deviation * np.arange(1, len(deviation) + 1, dtype=np.float32) ** _LIFTER
    return weights / max(np.linalg.norm(weights), 1e-9)
