"""From a trained HMM to a voice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.training import TrainedHMM
from hmmvc_core.parallel import Item, Mapper, serial
from hmmvc_core.speech.synthesiser import Synthesiser
from hmmvc_core.synthesis.examples import Example, examples_of
from hmmvc_core.synthesis.refiner_training import train_refiner
from hmmvc_core.synthesis.settings import GENERATIONS
from hmmvc_core.synthesis.voice import VoiceModel

# Filters that were fitted to the true past rely on it. Running on their own past, they reach each
# phone's spectrum too late, unless every frame is pulled toward its leaf's mean.
_PULLS = {"mcep": 0.2, "aperiodicity": 0.2}
_VARIANCE_UTTERANCES = 40
_MAX_GAIN = 2.0
_FORMANT_GAIN = 1.12


def build_voice(
    corpus: Corpus, trained: TrainedHMM, generation: str = "refined", mapper: Mapper = serial
) -> VoiceModel:
    """Make a voice that generates its frames in one of the `GENERATIONS` ways."""
    if generation not in GENERATIONS:
        raise ValueError(f"generation must be one of {GENERATIONS}; got {generation!r}")
    hmm, pulls = trained.hmm, {} if generation == "paper" else _PULLS
    if generation == "refined":
        examples = examples_of(hmm, pulls, corpus.utterances, trained.ends)
        refiner, analysis = train_refiner(hmm, examples, None, mapper), corpus.analysis
    else:
        examples = examples_of(hmm, pulls, _sample(corpus.utterances), trained.ends)
        refiner, analysis = None, replace(corpus.analysis, order=hmm.order)
    voice = VoiceModel(
        analysis=analysis,
        hmm=hmm,
        pulls=pulls,
        refiner=refiner,
        synthesiser=Synthesiser(),
        variance_gain=np.ones(analysis.order + 1),
    )
    return calibrated(voice, examples)


def calibrated(voice: VoiceModel, examples: Sequence[Example]) -> VoiceModel:
    """Give a voice the global variance of its recordings.

    The gain is measured once, over many utterances, because a short one rightly varies less.
    """
    natural = generated = np.zeros(len(voice.variance_gain))
    for example in _sample(examples):
        if example.speech.any():
            tracks, speech = voice.tracks(example.prompt)
            natural = natural + example.natural["mcep"][example.speech, : len(natural)].var(axis=0)
            generated = generated + tracks["mcep"][speech].var(axis=0)
    gain = np.sqrt(natural / np.maximum(generated, 1e-12))
    if voice.refiner:
        # The full gain would mostly magnify the high cepstra, which are the least predictable.
        # Half of it, with all the formants sharpened alike, restores as much variance.
        gain = np.sqrt(gain)
        gain[2:] *= _FORMANT_GAIN
    gain = np.clip(gain, 1, _MAX_GAIN)
    gain[0] = 1  # Stretching the level as well would make vowels shout and consonants vanish.
    return replace(voice, variance_gain=gain)


def _sample(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: -(-len(items) // _VARIANCE_UTTERANCES)]
