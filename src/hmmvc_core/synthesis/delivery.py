"""How a sentence is spoken: its speed, pitch, pauses and final rise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose

import numpy as np

from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features
from hmmvc_core.speech.tempo import with_length

_MAX_DURATION_SCALE = 1.7  # Up to this, longer states sound better than stretched frames.
_SILENCE_DB = -40.0  # Against the mean power.
_RISE_SEMITONES = 6.0  # Above the sentence's median pitch.
_RISE_FRAMES = 60  # The last voiced ones.


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """The defaults leave a voice as it was trained."""

    speed: float = 1.0  # Divides every duration, those of pauses too.
    pitch_shift: float = 0.0  # In semitones.
    pauses_s: tuple[float, ...] | None = None  # One for each pause of the label.
    rising: bool = False  # Whether the pitch ends high, as in a question.

    def __post_init__(self) -> None:
        if not self.speed > 0 or not all(seconds >= 0 for seconds in self.pauses_s or ()):
            raise ValueError(f"need a positive speed, and no negative pause; got {self}")

    @property
    def duration_scale(self) -> float:
        """How many times longer than usual the models make each sound."""
        return min(max(1 / self.speed, 1), _MAX_DURATION_SCALE)

    def applied(self, frames: Features, lengths: Ints, silent: Bools) -> Features:
        """Change the frames of N phones of these lengths, of which some are `silent`.

        The models fail on durations that are far from their training's, so time is warped here.
        """
        if self.pauses_s is not None:
            pauses_s = [seconds * self.duration_scale for seconds in self.pauses_s]
            frames = _with_pauses(frames, lengths, silent, pauses_s)
        if not isclose(rest := self.speed * self.duration_scale, 1):
            frames = with_length(frames, max(round(len(frames) / rest), 1))
        return replace(frames, f0=self._pitched(frames.f0))

    def _pitched(self, f0: Floats) -> Floats:
        """Change (T,) F0 in Hz, which is 0 where unvoiced."""
        f0, voiced = f0 * 2 ** (self.pitch_shift / 12), np.flatnonzero(f0)
        if self.rising and len(voiced):
            last = voiced[-round(_RISE_FRAMES / self.speed) :]
            peak = max(np.median(f0[voiced]) * 2 ** (_RISE_SEMITONES / 12), f0[last[-1]])
            progress = np.linspace(0, 1, len(last)) ** 1.5
            f0[last] *= (peak / f0[last]) ** progress
        return f0


def _with_pauses(
    frames: Features, lengths: Ints, silent: Bools, pauses_s: Sequence[float]
) -> Features:
    """A pause grows by holding its quietest frame, and shrinks by losing its quietest ones."""
    if len(pauses_s) != silent.sum():
        raise ValueError(f"{len(pauses_s)} lengths for {silent.sum()} pauses")
    repeats, ends = np.ones(len(frames), int), np.cumsum(lengths)
    for start, end, seconds in zip((ends - lengths)[silent], ends[silent], pauses_s, strict=True):
        quietest = start + np.argsort(frames.power_db[start:end])
        lacking = round(seconds * FRAMES_PER_SECOND) - len(quietest)
        repeats[quietest[: max(-lacking, 0)]] = 0
        repeats[quietest[:1]] += max(lacking, 0)
    # A voice whose recordings were trimmed tightly has never heard silence.
    excess_db = np.maximum(frames.power_db - _SILENCE_DB, 0) * (repeats > 1)
    mcep = frames.mcep.copy()
    mcep[:, 0] -= excess_db * np.log(10) / 20
    return Features(
        f0=np.where(repeats > 1, 0, frames.f0).repeat(repeats),
        mcep=mcep.repeat(repeats, axis=0),
        power_db=(frames.power_db - excess_db).repeat(repeats),
        aperiodicity=frames.aperiodicity.repeat(repeats, axis=0),
    )
