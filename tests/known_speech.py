"""Samples of a known autoregressive HMM, as a labelled corpus."""

import numpy as np

from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.monophones import train_monophones
from hmmvc_core.arhmm.settings import TreeSettings, VoiceSettings
from hmmvc_core.arhmm.training import train_hmm
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import parse_questions
from hmmvc_core.parallel import serial
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.synthesis.building import build_voice

PHONES = "pau", "a", "b", "c"
QUESTIONS = parse_questions("\n".join(f"QS {p} {{{p}}}" for p in PHONES), "questions")
SLOPES, NOISE = np.array([0.2, 0.7, 0.4, -0.3]), 0.1
BIASES = np.random.default_rng(0).normal(scale=0.15, size=(4, 5, 41))
SENTENCE = Label(("pau", "a", "unseen", "c", "pau"))
ANALYSIS = Analysis()


def sample(seed, analysis=ANALYSIS, pause_frames=4, phones=None):
    """Return features, their timed label, and the (N, 5) true ends of the states."""
    rng = np.random.default_rng(seed)
    if phones is None:
        phones = np.r_[0, 1 + rng.permutation(3), 0, 1 + rng.permutation(3), 0]
    lengths = rng.integers(2, 7, (len(phones), 5))
    lengths[4, 2] = pause_frames
    n_dims = analysis.order + 1
    frames = [np.zeros(n_dims)]
    for (index, state), length in np.ndenumerate(lengths):
        for _ in range(length):
            mean = SLOPES[phones[index]] * frames[-1] + BIASES[phones[index], state, :n_dims]
            frames.append(rng.normal(mean, NOISE))
    spoken, ends = np.repeat(phones > 0, lengths.sum(axis=1)), lengths.cumsum().reshape(-1, 5)
    features = Features(
        f0=np.where(spoken, rng.normal(200, 2, len(spoken)), 0),
        mcep=np.array(frames[1:]),
        power_db=np.where(spoken, 0, -50.0),
        aperiodicity=rng.normal(-10, 1, (len(spoken), 1 if analysis.rate == 16_000 else 5)),
    )
    return features, Label(tuple(PHONES[p] for p in phones), np.append(0, ends[:, -1])), ends


def untimed(label):
    return Label(label.contexts)


def corpus_of(count, analysis=ANALYSIS, relabel=lambda label: label):
    samples = {str(seed): sample(seed, analysis) for seed in range(count)}
    labelled = {name: (features, relabel(label)) for name, (features, label, _) in samples.items()}
    return Corpus.of(labelled, QUESTIONS, analysis)


def trained(corpus, trees="autoregressive", generation="pulled", mapper=serial, **settings):
    monophones = train_monophones(corpus, VoiceSettings(**settings), mapper)
    hmm = train_hmm(corpus, monophones, TreeSettings(trees=trees), mapper)
    return build_voice(corpus, hmm, generation, mapper)


def prompt(voice, label=SENTENCE):
    return voice.prompts([label])[0]
