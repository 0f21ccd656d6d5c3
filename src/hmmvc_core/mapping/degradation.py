"""Random microphones, rooms and noise, simulated on band levels at almost no cost.

A microphone adds a curve to the levels, a room smears their power over time, and noise adds power.
"""

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.mapping.bands import BANDS, CENTRES, to_db, to_power, total_db
from hmmvc_core.mapping.context import decayed

_COLOUR_DB = 4.0
_ROOM_CHANCE, _NOISE_CHANCE = 0.45, 0.55
_REVERBERATION_S = 0.15, 0.9  # The time that it takes to fall by 60 dB.
_REVERBERATION_DB = -18.0, 2.0  # Against the direct sound.
_REVERBERATION_COLOUR_DB = 2.0
_NOISE_DB = -38.0, -8.0  # Against the speech.
_NOISE_COLOUR_DB = 6.0
_FLUTTER_DB = 3.0  # How much the measured level of a random signal varies between frames.
_INTERFERENCE_DB = 3.5  # How much two equally loud sounds add or cancel.


def coloured(levels_db: Floats, rng: np.random.Generator) -> Floats:
    """Return (T, BANDS) levels through a random microphone, or as they are, at a mean of 0 dB."""
    heard = levels_db + _curve(_COLOUR_DB * rng.integers(2), rng)
    return heard - to_db(to_power(total_db(heard)).mean())


def degraded(levels_db: Floats, frame_s: float, rng: np.random.Generator) -> Floats:
    """Return (T, BANDS) levels in a random room, in random noise, in both or in neither."""
    power = to_power(levels_db)
    if rng.random() < _ROOM_CHANCE:
        decay = 10 ** (-6 * frame_s / rng.uniform(*_REVERBERATION_S))
        gain_db = rng.uniform(*_REVERBERATION_DB) + _curve(_REVERBERATION_COLOUR_DB, rng)
        power = _added(power, decayed(power, decay) * to_power(gain_db), rng, memory=0.8)
    if rng.random() < _NOISE_CHANCE:
        # From white to as low-pitched as the speech itself.
        spectrum_db = rng.random() * levels_db.mean(axis=0) + _curve(_NOISE_COLOUR_DB, rng)
        noise = to_power(spectrum_db - total_db(spectrum_db) + rng.uniform(*_NOISE_DB))
        power = _added(power, noise, rng, memory=0.5)
    return to_db(power)


def _curve(spread_db: float, rng: np.random.Generator) -> Floats:
    """A smooth random frequency response, as (BANDS,) gains in dB."""
    ripples = np.arange(1, 7)
    weights = spread_db * rng.normal(size=len(ripples)) / ripples
    return (weights @ np.cos(np.outer(ripples, CENTRES))).astype(np.float32)


def _added(power: Floats, other: Floats, rng: np.random.Generator, *, memory: float) -> Floats:
    """The power of two sounds together, which their phases make vary about the sum."""
    total = power + other * to_power(_FLUTTER_DB * _drift(len(power), 0.5, rng))
    balance = np.sqrt(2 * power * other) / (power + other + 1e-20)
    return total * to_power(_INTERFERENCE_DB * balance * _drift(len(power), memory, rng))


def _drift(n_frames: int, memory: float, rng: np.random.Generator) -> Floats:
    """(T, BANDS) noise of unit variance, in which neighbouring frames and bands are alike."""
    white = rng.standard_normal((n_frames + 1, BANDS + 1), np.float32)
    drift = decayed(white, memory)[1:] * ((1 + memory) / (1 - memory)) ** 0.5
    return 0.9 * drift[:, 1:] + 0.45 * drift[:, :-1]
