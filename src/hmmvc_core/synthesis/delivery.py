"""How a sentence is spoken: its speed, pitch, pauses and final rise."""

from dataclasses import dataclass

import numpy as np

from hmmvc_core.arrays import Bools, Floats
from hmmvc_core.speech.features import FRAMES_PER_SECOND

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

    def timed(self, durations: Floats, silent: Bools) -> Floats:
        """Change the (N, STATES) durations, in frames, of phones of which some are `silent`."""
        if self.pauses_s is None:
            return durations / self.speed
        if len(self.pauses_s) != silent.sum():
            raise ValueError(f"{len(self.pauses_s)} lengths for {silent.sum()} pauses")
        wanted, pauses = np.multiply(self.pauses_s, FRAMES_PER_SECOND), durations[silent]
        pauses *= np.minimum(wanted / pauses.sum(axis=1), 1)[:, None]
        # Only the longest state grows: the others hold the edges of the neighbouring sounds.
        pauses[np.arange(len(pauses)), pauses.argmax(axis=1)] += wanted - pauses.sum(axis=1)
        durations = durations.copy()
        durations[silent] = pauses
        return durations / self.speed

    def pitched(self, f0: Floats) -> Floats:
        """Change (T,) F0 in Hz, which is 0 where unvoiced."""
        f0, voiced = f0 * 2 ** (self.pitch_shift / 12), np.flatnonzero(f0)
        if self.rising and len(voiced):
            last = voiced[-round(_RISE_FRAMES / self.speed) :]
            peak = max(np.median(f0[voiced]) * 2 ** (_RISE_SEMITONES / 12), f0[last[-1]])
            progress = np.linspace(0, 1, len(last)) ** 1.5
            f0[last] *= (peak / f0[last]) ** progress
        return f0
