"""Taking noise and reverberation out of the source's envelope.

A mapping hears the tail of a vowel, or noise in a closure, as another sound, and says that sound
clearly. So a network learns from the source's own recordings, degraded at random, the gains that
give each band its level back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats, Ints, check_shapes
from hmmvc_core.mapping.bands import BANDS, amplified, band_levels, to_db, to_power, total_db
from hmmvc_core.mapping.context import Window, averaged, decayed, in_context, shifted, upsampled
from hmmvc_core.mapping.degradation import coloured, degraded
from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.network_training import BATCH_FRAMES, fit_network
from hmmvc_core.speech.activity import widened
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features

_HIDDEN = 128, 128
_EPOCHS = 4  # Fresh examples cost about as much to make as to learn from once.
_EXCERPT_FRAMES, _TEMPO = 400, (0.7, 1.3)
_SUNG_CHANCE, _SUNG_FRAMES, _SUNG_TEMPO = 0.25, 100, (0.01, 0.4)
_PAUSE_DB, _PAUSE_SHARE = -30.0, 0.35  # Pauses are easy, so few of their frames are examples.
_DEEPEST_DB = -25.0
_INPUT_NOISE = 0.2
_WEIGHT_DECAY = 0.1


@dataclass(frozen=True, kw_only=True)
class BandCues:
    """What shows how much of a band is noise or reverberation, whatever the microphone."""

    stride: int = 2  # Every such frame is read; the windows and lags below count those.
    near: tuple[Window, ...] = (-1, 1), (0, 1), (1, 1)
    far: tuple[Window, ...] = (-3, 3), (3, 3), (7, 3)  # These read every second band.
    decays: tuple[float, ...] = 0.7, 0.9  # Of two model rooms, whose tails a frame is set against.
    lags: tuple[int, ...] = 3, 8  # In a room, no sound falls far within these.
    floor_quantile: float = 0.08
    ceiling_quantile: float = 0.85
    fall_quantile: float = 0.05
    limit_db: float = 20.0
    # The quantiles are of the frames within this reach of loud ones, and not beside digital
    # silence, so that pauses and padding do not move them.
    loud_db: float = -10.0
    reach: int = 35
    silent_db: float = -75.0

    def of(self, levels_db: Floats, voiced: Bools) -> Floats:
        """Map (T, BANDS) levels to (T, cues)."""
        smooth, limit = averaged(levels_db, (0, 3)), self.limit_db
        counted = self._counted(total_db(levels_db))
        ceiling = _quantile(smooth[counted], self.ceiling_quantile)
        floor = np.maximum(self._floor(smooth[counted], voiced[counted]), ceiling - 3 * limit)
        relative = np.maximum(levels_db - averaged(ceiling, (0, 7)), -3 * limit)
        power = to_power(levels_db)
        tails = [to_db(decayed(power, decay)) - levels_db for decay in self.decays]
        recording = np.concatenate([(ceiling - floor)[1::2], self._falls(levels_db[counted])])
        return np.hstack(
            [
                in_context(relative, self.near),
                in_context(relative[:, 1::2], self.far),
                np.hstack([tails[0], *(tail[:, 1::2] for tail in tails[1:])]).clip(-limit, limit),
                to_power(np.minimum(floor - smooth, 3) / 2),
                np.broadcast_to(recording, (len(levels_db), len(recording))),
            ]
        )

    def _counted(self, power_db: Floats) -> Bools:
        near_speech = widened(power_db > self.loud_db, self.reach)
        counted = near_speech & ~widened(power_db < self.silent_db, 3)
        return counted if counted.any() else ~counted

    def _floor(self, levels_db: Floats, voiced: Bools) -> Floats:
        """Each band's noise. Only unvoiced frames show it, or a held note would pass for noise."""
        if voiced.all():
            return np.full(BANDS, -np.inf, np.float32)
        return _quantile(levels_db[~voiced], min(self.floor_quantile / np.mean(~voiced), 0.5))

    def _falls(self, levels_db: Floats) -> Floats:
        """How far the loud parts of the spectrum fall, at most, within each lag."""
        broad = averaged(levels_db.T, (0, 5)).T[:, 3:-3:2]
        loud = broad >= _quantile(broad, 0.6)
        falls = np.column_stack([(shifted(broad, lag) - broad)[loud] for lag in self.lags])
        return np.maximum(_quantile(falls, self.fall_quantile), -2 * self.limit_db)


@dataclass(frozen=True, eq=False, kw_only=True)
class Enhancer:
    """Predicts the gain that would give each band of each frame its clean level."""

    cues: BandCues
    mean: Floats  # (cues,)
    scale: Floats  # (cues,)
    network: Network
    unit_db: float = 5.0  # Of the network's outputs.

    def __post_init__(self) -> None:
        check_shapes(self, {"I": self.network.widths[0]}, mean="I", scale="I")

    @classmethod
    def fit(cls, utterances: Sequence[Features], *, steps: int, rng: np.random.Generator) -> Self:
        """Learn from one speaker's utterances, which are taken to be clean."""
        cues, examples, count = BandCues(), [], 0
        for index in cycle(rng.permutation(len(utterances))):
            examples.append(_examples(utterances[index], cues, rng))
            count += max(len(examples[-1][0]), BATCH_FRAMES // 4)
            if count * _EPOCHS >= steps * BATCH_FRAMES:
                break
        inputs, gains_db = map(np.concatenate, zip(*examples, strict=True))
        mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
        inputs -= mean
        inputs /= scale
        network = fit_network(
            inputs,
            gains_db / cls.unit_db,
            noise=_INPUT_NOISE * rng.standard_normal((8 * BATCH_FRAMES, len(mean)), np.float32),
            hidden=_HIDDEN,
            steps=steps,
            weight_decay=_WEIGHT_DECAY,
            rng=rng,
        )
        return cls(cues=cues, mean=mean, scale=scale, network=network)

    def enhanced(self, utterance: Features) -> Features:
        """Return an utterance as it would have been in a quiet, dry room."""
        stride = self.cues.stride
        cues = self.cues.of(band_levels(utterance)[::stride], utterance.f0[::stride] > 0)
        gains_db = self.unit_db * self.network.predict((cues - self.mean) / self.scale)
        return amplified(utterance, upsampled(gains_db, stride, len(utterance)))


def _examples(
    utterance: Features, cues: BandCues, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Degrade an excerpt, and return its cues and the gains that undo that."""
    frames = _excerpt(utterance, cues.stride, rng)
    clean = coloured(band_levels(utterance)[frames], rng)
    voiced = utterance.f0[frames] > 0
    # Unbroken voice shows neither noise nor a room, so the network must learn to leave it alone.
    heard = clean if voiced.all() else degraded(clean, cues.stride / FRAMES_PER_SECOND, rng)
    kept = (total_db(clean) > _PAUSE_DB) | (rng.random(len(frames)) < _PAUSE_SHARE)
    gains_db = np.maximum(clean - heard, _DEEPEST_DB)
    return cues.of(heard, voiced)[kept], gains_db[kept]


def _excerpt(utterance: Features, stride: int, rng: np.random.Generator) -> Ints:
    """Frames at another tempo. Some are drawn out as in song, which must not pass for a room."""
    frames, tempo, length = np.arange(len(utterance)), rng.uniform(*_TEMPO), _EXCERPT_FRAMES
    if rng.random() < _SUNG_CHANCE and utterance.f0.any():
        tempo, length = np.exp(rng.uniform(*np.log(_SUNG_TEMPO))), _SUNG_FRAMES
        frames = np.flatnonzero(utterance.f0) if rng.integers(2) else frames
    positions = np.arange(0, len(frames), stride * tempo).astype(int)
    start = rng.integers(max(len(positions) - length, 0) + 1)
    return frames[positions[start : start + length]]


def _quantile(rows: Floats, share: float) -> Floats:
    """Each column's quantile. On so few rows, sorting is several times quicker than NumPy's own."""
    return np.sort(rows, axis=0)[round(share * (len(rows) - 1))]
