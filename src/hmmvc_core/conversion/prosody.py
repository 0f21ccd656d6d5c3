"""The target's pitch and speaking rate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.mapping.base import Pair
from hmmvc_core.mapping.context import Window, averaged, in_context
from hmmvc_core.speech.features import Features

_SOURCE_SHARE = 0.3  # Of the melody, which keeps a question a question whatever the speakers do.
_PRIOR_FRAMES = 2000.0  # A sentence is hundreds of frames, but only a few rises and falls.
_OUTLIER_OCTAVES, _ROBUST_ROUNDS = 0.1, 4
_MAX_GAIN = 3.0
_TEMPO_LIMITS = 0.5, 2.0


@dataclass(frozen=True, kw_only=True)
class MelodyCues:
    """The source's melody, first; then its stress, and the frame's place in its phrase."""

    pitch: tuple[Window, ...] = (0, 3), (0, 9), (-12, 15), (12, 15), (-40, 41), (40, 41), (0, 151)
    power: tuple[Window, ...] = (0, 5), (0, 21), (-15, 15), (15, 15), (-40, 41), (40, 41)
    voicing: Window = 0, 15
    phrase_frames: tuple[int, ...] = 41, 121, 301
    least_power_db: float = -30.0

    def of(self, source: Features) -> Floats:
        """Return (T, cues)."""
        melody = in_context(source.intonation(), self.pitch)
        longest = max(self.phrase_frames)
        speaking = np.pad(source.speech.astype(np.float32), longest)
        sides = [(side * (width // 2), width) for width in self.phrase_frames for side in (-1, 1)]
        return np.column_stack(
            [
                melody,
                np.maximum(melody[:, 1:4], 0),  # Speakers differ more in rises than in falls.
                in_context(np.maximum(source.power_db, self.least_power_db), self.power),
                averaged((source.f0 > 0).astype(np.float32), self.voicing),
                in_context(speaking, sides)[longest:-longest],
            ]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Pitch:
    """The target's level, and a melody that is predicted from the source's.

    The source's level is taken from each recording, so that its drift does not carry over.
    """

    level: float  # log2 Hz
    melody: Ridge  # Octaves above the level.
    cues: MelodyCues = field(default_factory=MelodyCues)
    limit_octaves: float = 1.5

    @classmethod
    def fit(cls, pairs: Sequence[Pair], natural: Sequence[Features]) -> Self | None:
        """Learn the level from the target's recordings, and the melody from pairs.

        Returns None if no frame is voiced on both sides.
        """
        examples = [_example(pair) for pair in pairs]
        examples = [(cues, melody) for cues, melody in examples if len(melody)]
        levels = [level for each in natural if (level := each.pitch_level) is not None]
        if not (examples and levels):
            return None
        fitted = _robust_fit(*map(np.concatenate, zip(*examples, strict=True)))

        def gain(contours: Sequence[Floats]) -> float:
            wanted = _range([melody for _, melody in examples])
            return min(wanted / max(_range(contours), 1e-6), _MAX_GAIN)

        # A regression is flatter than any speaker, so it is widened to the target's range.
        slopes = (
            fitted.slopes * (1 - _SOURCE_SHARE) * gain([x @ fitted.slopes for x, _ in examples])
        )
        slopes[0] += _SOURCE_SHARE * gain([cues[:, 0] for cues, _ in examples])
        slopes *= gain([cues @ slopes for cues, _ in examples])
        offset = -np.median([np.median(cues @ slopes) for cues, _ in examples])
        melody = Ridge(slopes=slopes, offset=np.array(offset))
        return cls(level=float(np.median(levels)), melody=melody)

    def convert(self, source: Features) -> Floats:
        """Return (T,) F0 in Hz for every frame, voiced or not."""
        octaves = self.melody.predict(self.cues.of(source))
        return 2 ** (self.level + octaves.clip(-self.limit_octaves, self.limit_octaves))

    def transposed(self, source: Features) -> Floats:
        """Return the source's own (T,) F0, in the octave that is nearest to the target's level."""
        level = source.pitch_level
        return source.f0 * 2.0 ** (0 if level is None else round(self.level - level))


def duration_ratio(pairs: Sequence[Pair]) -> float | None:
    """How many times longer the target takes over a sentence, from first sound to last.

    A target that was assembled frame by frame has the source's timing, and does not count.
    Returns None if all were.
    """
    paths = [pair.path for pair in pairs if not np.array_equal(*pair.path.T)]
    if not paths:
        return None
    spans = np.array([path[-1] - path[0] + 1 for path in paths])
    return float(np.clip(np.median(spans[:, 1] / spans[:, 0]), *_TEMPO_LIMITS))


def _example(pair: Pair) -> tuple[Floats, Floats]:
    i, j = pair.path.T
    voiced = (pair.source.f0[i] > 0) & (pair.target.f0[j] > 0)
    return MelodyCues().of(pair.source)[i[voiced]], pair.target.intonation()[j[voiced]]


def _robust_fit(cues: Floats, melody: Floats) -> Ridge:
    """Huber's regression, so that a few frames of creak or of mistracked pitch decide little."""
    fitted = Ridge.fit([(cues, melody)], _PRIOR_FRAMES)
    for _ in range(_ROBUST_ROUNDS):
        predicted = fitted.predict(cues)
        trimmed = melody.clip(predicted - _OUTLIER_OCTAVES, predicted + _OUTLIER_OCTAVES)
        fitted = Ridge.fit([(cues, trimmed)], _PRIOR_FRAMES)
    return fitted


def _range(contours: Sequence[Floats]) -> float:
    """The usual width of an utterance's melody, by quantiles, which octave errors barely move."""
    return float(np.mean([np.ptp(np.quantile(contour, [0.15, 0.85])) for contour in contours]))
