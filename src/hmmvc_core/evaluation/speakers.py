"""Who speech sounds like, by Resemblyzer's pretrained speaker encoder."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.pretrained import loaded_once

_SHORTEST = 4000  # Samples. The encoder's voice detector needs a few of its windows.
_RMS = 10 ** (-30 / 20)  # The level that the preprocessing raises quieter speech to.


def speaker_embedding(wave: Floats) -> Floats:
    """Map a waveform at 16 kHz to a unit vector. Long pauses are left out."""
    encoder, preprocess = _encoder()
    wave = np.pad(wave.astype(np.float32), (0, max(0, _SHORTEST - len(wave))))
    if wave.any():  # The encoder hears loudness, and its own preprocessing only ever raises that.
        wave = preprocess(wave * float(_RMS / np.sqrt(np.mean(np.square(wave, dtype=float)))))
    return encoder.embed_utterance(wave)


def cosines(embeddings: Sequence[Floats], target_embeddings: Sequence[Floats]) -> Floats:
    """Return each embedding's cosine to the mean of the target's."""
    target = np.mean(target_embeddings, axis=0)
    return np.array(embeddings) @ target / np.linalg.norm(target)


@loaded_once
def _encoder() -> tuple[Any, Any]:
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")  # By its voice detector.
    import resemblyzer

    return resemblyzer.VoiceEncoder("cpu", verbose=False), resemblyzer.preprocess_wav
