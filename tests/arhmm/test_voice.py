"""Whole voices, trained on samples of a known autoregressive HMM."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from hmmvc_core.arhmm.alignment import Alignment
from hmmvc_core.arhmm.corpus import Corpus
from hmmvc_core.arhmm.em import Estimator, Tying
from hmmvc_core.arhmm.models import leaves_of
from hmmvc_core.arhmm.settings import TreeSettings, VoiceSettings
from hmmvc_core.arhmm.training import output_stream, train_monophones, train_voice
from hmmvc_core.arhmm.utterances import Utterance
from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.questions import parse_questions
from hmmvc_core.parallel import serial
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.storage import store

PHONES = "pau", "a", "b", "c"
QUESTIONS = parse_questions("\n".join(f"QS {p} {{{p}}}" for p in PHONES), "questions")
SLOPES, NOISE = np.array([0.2, 0.7, 0.4, -0.3]), 0.1
BIASES = np.random.default_rng(0).normal(scale=0.15, size=(4, 5, 41))
SENTENCE = Label(("pau", "a", "unseen", "c", "pau"))


def sample(seed, analysis, pause_frames=4):
    """Return features, their timed label, and the (N, 5) true ends of the states."""
    rng = np.random.default_rng(seed)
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


def corpus_of(count, rate=16_000, relabel=lambda label: label):
    analysis = Analysis(rate=rate)
    features, labels, _ = zip(*(sample(seed, analysis) for seed in range(count)), strict=True)
    return Corpus.of(features, list(map(relabel, labels)), QUESTIONS, analysis)


def trained(corpus, trees="autoregressive", mapper=serial, **settings):
    monophones = train_monophones(corpus, VoiceSettings(**settings), mapper)
    return train_voice(corpus, monophones, TreeSettings(trees=trees), mapper)


def untimed(label):
    return Label(label.contexts)


@pytest.fixture(scope="module")
def voice():
    return trained(corpus_of(40, relabel=untimed), depth=1, shrink=False, iterations=8)


def test_a_known_model_is_recovered_from_a_flat_start(voice):
    outputs = voice.outputs["mcep"]
    leaves = leaves_of(voice.trees["mcep"], voice.questions.answer(PHONES))
    deviation = np.sqrt(outputs.variance[leaves]) * outputs.regression.scale
    slopes = outputs.weights[leaves][..., 1]
    np.testing.assert_allclose(np.median(slopes, axis=(1, 2)), SLOPES, atol=0.05)
    np.testing.assert_allclose(np.median(deviation, axis=(1, 2)), NOISE, rtol=0.05)
    features, label, ends = sample(100, voice.analysis)
    assert np.mean(voice.align(features, untimed(label)) == ends) > 0.9
    f0 = voice.generate(untimed(label)).f0
    np.testing.assert_allclose(f0[f0 > 0], 200, rtol=0.03)


def test_a_pause_that_the_label_lacks_does_not_move_the_phones_after_it(voice):
    features, label, ends = sample(101, voice.analysis, pause_frames=60)
    found = voice.align(features, Label(label.contexts[:4] + label.contexts[5:]))
    np.testing.assert_allclose(found[4:, -1], ends[5:, -1], atol=2)


def test_plain_em_never_lowers_the_likelihood():
    corpus = corpus_of(6)
    phones = np.array([PHONES.index(p) for label in corpus.labels for p in label.phones])
    _, curve = Estimator(
        utterances=corpus.utterances,
        stream=output_stream(corpus, "mcep", VoiceSettings()),
        output_tying=Tying.by_phone(phones, 5, 0),
        duration_tying=Tying.by_phone(phones, 1, 0),
        mapper=serial,
    ).iterate([Alignment.certain(each.ends) for each in corpus.utterances], [500] * 8)
    assert curve[-1] > curve[0] + 0.1
    assert np.diff(curve).min() > -1e-6


@pytest.mark.parametrize(
    ("corpus", "settings"),
    [
        ({"count": 1}, {"shrink": False}),
        ({"count": 3, "rate": 48_000}, {"regression": "non-linear"}),
        ({"count": 3}, {"trees": "standard-small", "depth": 0}),
        ({"count": 3}, {"alignment": "fixed"}),
        ({"count": 3, "relabel": lambda label: Label(label.contexts * 8)}, {"shrink": False}),
        ({"count": 3, "relabel": lambda label: Label(("pau",))}, {}),
    ],
)
def test_awkward_corpora_give_finite_voices(corpus, settings):
    voice = trained(corpus_of(**corpus), iterations=2, **settings)
    assert np.isfinite(voice.speak(SENTENCE)).all()
    features, label, _ = sample(100, voice.analysis)
    nats, frames = voice.log_probability(features, label)
    assert np.isfinite([nats, voice.train_logprob]).all()
    assert frames == len(features)


def test_unstable_filters_generate_bounded_frames(voice):
    wild = replace(voice.outputs["mcep"], weights=voice.outputs["mcep"].weights * 20)
    features = replace(voice, outputs=voice.outputs | {"mcep": wild}).generate(SENTENCE)
    assert np.abs(features.mcep).max() < 10


def test_threads_and_the_store_change_nothing(tmp_path):
    corpus = corpus_of(20)
    with ThreadPoolExecutor(3) as pool:
        threaded = trained(corpus, mapper=lambda f, items: list(pool.map(f, items)), iterations=1)
    store.write(tmp_path / "voice.h5", threaded)
    read, expected = store.read(tmp_path / "voice.h5", VoiceModel), trained(corpus, iterations=1)
    np.testing.assert_array_equal(read.speak(SENTENCE), expected.speak(SENTENCE))


def test_speaking_does_not_import_numba():
    code = "import sys, hmmvc_core.arhmm.voice; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("f0", "expected"),
    [
        ([0, 90, 90, 90, 90, 0, 0, 90], [0, -2, -2, -3, -4, 0, 0, -4]),
        ([0, 90, 0, 0, 0, 0, 0, 0], [0] * 8),
    ],
)
def test_sampled_aperiodicity_is_filled_in_from_voiced_frames_alone(f0, expected):
    features = replace(
        Features.from_frames(np.zeros((8, 2))),
        f0=np.array(f0, float),
        aperiodicity=np.array([[0], [-2], [-4], [0.0]]),
        aperiodicity_step=2,
    )
    assert Utterance.of(features, Label(("a",))).tracks["aperiodicity"][:, 0].tolist() == expected
