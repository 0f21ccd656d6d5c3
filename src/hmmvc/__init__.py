"""Voice conversion and speech synthesis with hidden Markov models. See docs/python.md."""

from hmmvc_core.api.analysis import analyse, spectrogram, synthesise
from hmmvc_core.api.converter import Converter
from hmmvc_core.api.loading import load
from hmmvc_core.api.model import Sound
from hmmvc_core.api.scores import score
from hmmvc_core.api.training import align, fit, train, train_any_speaker
from hmmvc_core.api.voice import Voice
from hmmvc_core.api.voice_training import adapt_voice, train_voice
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.errors import InputError
from hmmvc_core.evaluation.distortion import Scores
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.pipeline.installation import ROOT as _ROOT
from hmmvc_core.speech.features import Features

DEMO = _ROOT / "demo" / "corpus"  # Synthetic speech: two voices, and their transcripts.

__all__ = [
    "DEMO",
    "Converter",
    "ErgodicHMM",
    "Features",
    "InputError",
    "Mapping",
    "Pair",
    "Rendering",
    "Scores",
    "Sound",
    "Training",
    "Voice",
    "adapt_voice",
    "align",
    "analyse",
    "fit",
    "load",
    "score",
    "spectrogram",
    "synthesise",
    "train",
    "train_any_speaker",
    "train_voice",
]
