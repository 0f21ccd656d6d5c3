"""Refining, delivering and adapting voices that were trained on samples of a known HMM."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from known_speech import corpus_of, prompt, sample, trained, untimed
from scipy.optimize import minimize

from hmmvc_core.labels.hts import Label
from hmmvc_core.mapping.network import Network
from hmmvc_core.mapping.warping import warping_matrix
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.storage.models import load_model, save_model
from hmmvc_core.synthesis.adaptation import adapt_voice, align_speaker, mapped_refiner
from hmmvc_core.synthesis.delivery import Delivery
from hmmvc_core.synthesis.examples import Example
from hmmvc_core.synthesis.refiner import Predictor
from hmmvc_core.synthesis.settings import voice_analysis
from hmmvc_core.synthesis.transform import SpeakerTransform
from hmmvc_core.synthesis.voice import VoiceModel

ANALYSIS = voice_analysis(Analysis())
TWO_PHRASES = Label(("pau", "a", "b", "c", "pau", "c", "a", "b", "a", "b", "pau"))


@pytest.fixture(scope="module")
def voice():
    return trained(corpus_of(40, ANALYSIS), generation="refined", depth=1, iterations=2)


def unexplained(voice, features, label, ends):
    """By cepstrum, the share of a recording's variance that the refined frames miss."""
    lengths, asked = np.diff(ends.ravel(), prepend=0).reshape(ends.shape), prompt(voice, label)
    first = voice.hmm.generate(asked, lengths, voice.pulls)
    error = voice.refiner.tracks(asked.answers, lengths, first)["mcep"] - features.mcep
    return np.mean(error**2, axis=0) / features.mcep.var(axis=0)


def test_the_network_predicts_cepstra_that_the_hmm_does_not_model(voice):
    assert (voice.hmm.order, voice.analysis.order) == (24, 39)
    assert np.median(unexplained(voice, *sample(100, ANALYSIS))[25:]) < 0.5


def test_durations_pitch_and_voicing_are_those_of_the_corpus(voice):
    asked = prompt(voice, TWO_PHRASES)
    lengths, f0 = voice.lengths(asked).sum(axis=1), voice.generate(asked).f0
    np.testing.assert_allclose(lengths[~asked.silent], 20, atol=2)  # Five states of 2 to 6 frames.
    np.testing.assert_array_equal(f0 > 0, np.repeat(~asked.silent, lengths))
    np.testing.assert_allclose(f0[f0 > 0], 200, rtol=0.03)


def test_the_papers_voice_is_the_plain_mean_recursion():
    voice = trained(corpus_of(10), generation="paper", depth=1, iterations=1)
    asked, outputs = prompt(voice, TWO_PHRASES), voice.hmm.outputs["mcep"]
    frames = [outputs.regression.start]
    for leaf in np.repeat(asked.leaves["mcep"], voice.lengths(asked).ravel()):
        bias, slope = outputs.weights[leaf].T
        frames.append(bias + slope * frames[-1])
    expected = np.array(frames[1:]) * outputs.regression.scale + outputs.regression.mean
    np.testing.assert_allclose(voice.generate(asked, global_variance=False).mcep, expected)


@pytest.mark.parametrize("speed", [0.25, 0.8, 4])
def test_speed_divides_the_length(voice, speed):
    asked = prompt(voice, TWO_PHRASES)
    features = voice.generate(asked, Delivery(speed=speed))
    assert len(features) == pytest.approx(len(voice.generate(asked)) / speed, abs=3)
    np.testing.assert_allclose(np.median(features.f0[features.f0 > 0]), 200, rtol=0.03)


def test_pauses_last_as_long_as_asked(voice):
    asked = prompt(voice, TWO_PHRASES)
    spoken = voice.lengths(asked)[~asked.silent].sum()
    assert len(voice.generate(asked, Delivery(pauses_s=(0, 0.05, 1.5)))) == spoken + 10 + 300


def test_a_long_pause_is_silent_even_if_the_voice_has_never_heard_silence():
    f0, zeros = np.full(4, 100.0), np.zeros((4, 1))
    frames = Features(f0=f0, mcep=zeros, power_db=np.array([0, -5, -20, 0.0]), aperiodicity=zeros)
    paused = Delivery(pauses_s=(0.02,)).applied(frames, np.r_[1, 2, 1], np.r_[False, True, False])
    assert paused.power_db.tolist() == [0, -5, -40, -40, -40, 0]
    assert paused.f0.tolist() == [100, 100, 0, 0, 0, 100]
    np.testing.assert_allclose(np.exp(paused.mcep[:, 0]), [1, 1, 0.1, 0.1, 0.1, 1])


def test_pitch_is_shifted_and_a_question_rises(voice):
    asked = prompt(voice, TWO_PHRASES)
    plain, shifted, rising = (
        voice.generate(asked, delivery).f0
        for delivery in (Delivery(), Delivery(pitch_shift=-12), Delivery(rising=True))
    )
    np.testing.assert_allclose(shifted, plain / 2)
    semitones = 12 * np.log2(rising[plain > 0] / plain[plain > 0])
    assert not semitones[: len(semitones) // 2].any()
    assert semitones[-1] > 4
    assert np.abs(np.diff(semitones)).max() < 0.5


def test_the_transform_reaches_the_likelihood_of_a_general_optimiser():
    rng = np.random.default_rng(0)
    means, variances = rng.normal(size=(200, 2)), rng.uniform(0.1, 1, (200, 2))
    frames = rng.normal(means, variances**0.5) @ [[1, 0.5], [-0.3, 2]] + 1

    def loss(values):
        matrix, offset = values[:4].reshape(2, 2), values[4:]
        errors = (frames @ matrix.T + offset - means) ** 2 / variances
        return errors.sum() / 2 - len(frames) * np.log(abs(np.linalg.det(matrix)))

    transform = SpeakerTransform(matrix=np.eye(2), offset=np.zeros(2))
    for _ in range(4):
        transform = transform.improved(frames, means, variances)
    best = minimize(loss, [1, 0, 0, 1, 0, 0]).x
    np.testing.assert_allclose(np.append(transform.matrix, transform.offset), best, atol=1e-3)


def other_speaker(seed):
    features, label, ends = sample(seed, ANALYSIS)
    mcep = features.mcep + 0.5 * np.roll(features.mcep, 1, axis=1) + 0.3
    return replace(features, mcep=mcep, f0=features.f0 / 2), untimed(label), ends


@pytest.mark.parametrize("refined", [True, False])
def test_an_adapted_voice_speaks_and_aligns_as_the_new_speaker(voice, refined, tmp_path):
    base = voice if refined else trained(corpus_of(20), regression="non-linear", iterations=2)
    labelled = {str(seed): other_speaker(seed)[:2] for seed in range(200, 210)}
    analysis = voice_analysis(Analysis(), base.analysis)
    aligned = align_speaker(base, labelled, analysis)
    save_model(tmp_path / "voice.h5", adapt_voice(base, labelled, analysis, aligned))
    adapted = load_model(tmp_path / "voice.h5", VoiceModel)

    features, label, ends = other_speaker(300)
    asked = prompt(adapted, label)
    assert np.median(unexplained(adapted, features, label, ends)) < 0.5
    np.testing.assert_allclose(adapted.align(features, asked)[:, -1], ends[:, -1], atol=2)
    assert adapted.log_probability(features, asked) > base.log_probability(features, asked)
    f0 = adapted.generate(asked).f0
    np.testing.assert_allclose(f0[f0 > 0], 100, rtol=0.03)


def test_threads_and_the_model_file_change_nothing(tmp_path):
    corpus, settings = corpus_of(20), {"generation": "refined", "iterations": 1}
    with ThreadPoolExecutor(3) as pool:
        threaded = trained(corpus, mapper=lambda f, items: list(pool.map(f, items)), **settings)
    save_model(tmp_path / "voice.h5", threaded)
    read, expected = load_model(tmp_path / "voice.h5", VoiceModel), trained(corpus, **settings)
    np.testing.assert_array_equal(read.speak(prompt(read)), expected.speak(prompt(expected)))


def test_speaking_does_not_import_numba():
    code = "import sys, hmmvc_core.synthesis.voice; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_mapped_predictor_maps_those_outputs_and_no_others():
    rng, widths = np.random.default_rng(0), (3, 5, 4)
    size = len(Network.initial(widths, rng).parameters)
    networks = tuple(Network(widths=widths, parameters=rng.normal(size=size)) for _ in range(2))
    predictor = Predictor(networks=networks, mean=rng.normal(size=4), scale=rng.uniform(1, 3, 4))
    inputs, matrix = rng.normal(size=(6, 3)), rng.normal(size=(2, 2))
    found = predictor.mapped(slice(1, 3), matrix).predict(inputs)
    expected = predictor.predict(inputs)
    expected[:, 1:3] = (expected - predictor.mean)[:, 1:3] @ matrix + predictor.mean[1:3]
    np.testing.assert_allclose(found, expected)


def test_a_shorter_vocal_tract_carries_over_to_phones_that_the_examples_lack(voice):
    warping = warping_matrix(-0.1, ANALYSIS.order, ANALYSIS.order)

    def example(*phones):
        asked = prompt(voice, Label(phones))
        lengths = voice.lengths(asked)
        generated = voice.hmm.generate(asked, lengths, voice.pulls)
        natural = voice.refiner.tracks(asked.answers, lengths, generated)
        natural["mcep"][:, 1:] = natural["mcep"][:, 1:] @ warping
        return Example(
            prompt=asked,
            lengths=lengths,
            mean_durations=lengths,
            natural=natural,
            generated=generated,
        )

    refiner, new = mapped_refiner(voice.refiner, [example("pau", "a", "pau")]), example("b", "c")
    found = refiner.tracks(new.prompt.answers, new.lengths, new.generated)["mcep"]
    # The speaker's mean is left to the training that follows.
    np.testing.assert_allclose((found - new.natural["mcep"]).std(axis=0), 0, atol=1e-4)
