"""Sentences of the demo corpus, and what everyday recording does to them."""

from functools import cache

import numpy as np
import soundfile
from product import DEMO

from hmmvc_core.speech.audio import resample

RATE = 16_000


@cache
def sentence(number=60, speaker="ljspeech"):
    wave = soundfile.read(DEMO / speaker / f"demo_{number:03}.flac")[0]
    return 0.05 * wave / wave.std()


def tone(f0, rate=RATE):
    """A held vowel that follows F0, which is given for each sample."""
    phase = 2 * np.pi * np.cumsum(f0) / rate
    return sum(np.sin(k * phase) / k**1.5 for k in range(1, int(rate / 2 / f0.max()))) / 15


def hum(length, db, hertz=50.0, harmonics=1):
    """The mains, so many dB against a `sentence`."""
    times = np.arange(length) / RATE
    wave = sum(np.sin(2 * np.pi * k * hertz * times + k**2) / k for k in range(1, harmonics + 1))
    return 0.05 * 10 ** (db / 20) * wave / wave.std()


def noise(length, db, seed=0):
    return 0.05 * 10 ** (db / 20) * np.random.default_rng(seed).normal(size=length)


def through(wave, rate, saved_at=RATE):
    """The waveform after it was once sampled at another rate."""
    return resample(resample(wave, RATE, rate), rate, saved_at)


def db(wave, reference):
    return 20 * np.log10(np.std(wave) / np.std(reference))
