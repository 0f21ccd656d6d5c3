"""The steps of conversion, one by one, on the demo corpus, which is synthetic speech."""

import json
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile
from product import DEMO, ROOT
from product import hmmvc as command

import hmmvc

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
SOURCES, TARGETS = (sorted((DEMO / name).iterdir())[:6] for name in ("ljspeech", "john"))


@pytest.fixture(scope="module")
def converter():
    arrays = [soundfile.read(path) for path in TARGETS[:5]]
    return hmmvc.train(SOURCES[:5], arrays, method="lse", states=4)


def test_edited_features_are_heard_as_edited():
    features = hmmvc.analyse(TARGETS[0])
    heard = hmmvc.analyse(hmmvc.synthesise(replace(features, f0=1.5 * features.f0)))
    assert heard.pitch_level - features.pitch_level == pytest.approx(np.log2(1.5), abs=0.03)


def test_the_spectrogram_peaks_where_the_sound_does():
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=16_000))
    spectrum[900:1100] *= 30  # A second of sound has a bin for each hertz.
    envelope = hmmvc.spectrogram(hmmvc.analyse((np.fft.irfft(spectrum) / 50, 16_000)), bins=81)
    assert envelope.mean(axis=0).argmax() * 100 == 1000


def test_alignment_finds_a_delay():
    wave, rate = soundfile.read(TARGETS[0])
    delayed = np.concatenate([np.zeros(rate // 10), wave]), rate
    [pair] = hmmvc.align([hmmvc.analyse((wave, rate))], [hmmvc.analyse(delayed)])
    assert np.median(np.diff(pair.path)) == 20


def test_training_in_memory_gives_the_workflows_mapping(converter, train):
    run = train[-1]
    command(*train, "--test", 0)
    features = converter.analyse(SOURCES[5])
    np.testing.assert_allclose(hmmvc.load(run).map(features), converter.map(features), atol=1e-4)


def test_two_long_recordings_of_other_sentences_train_a_converter():
    def joined(speaker, first):
        paths = sorted((DEMO / speaker).iterdir())[first : first + 8]
        return np.concatenate([soundfile.read(path)[0] for path in paths]), 16_000

    recordings = [joined("ljspeech", 10)], [joined("john", 20)]
    converter = hmmvc.train(*recordings, paired=False, method="lse", states=4)
    converted = converter.convert(*soundfile.read(SOURCES[5]))
    assert hmmvc.score(converted, TARGETS[5]).mcd_db < hmmvc.score(SOURCES[5], TARGETS[5]).mcd_db


@pytest.mark.skipif(not find_spec("transformers"), reason="the neural extra is not installed")
def test_the_target_alone_trains_a_converter_from_any_speaker():
    converted = hmmvc.train_any_speaker(TARGETS[:5]).convert(*soundfile.read(SOURCES[5]))
    assert hmmvc.score(converted, TARGETS[5]).mcd_db < hmmvc.score(SOURCES[5], TARGETS[5]).mcd_db


def test_posteriors_are_hmmlearns(converter):
    features = converter.analyse(SOURCES[5])
    expected = converter.hmm.predict_proba(features.cepstra)
    np.testing.assert_allclose(converter.posteriors(features), expected, atol=5e-3)


def test_scores_take_paths_and_arrays_alike(converter):
    converted = converter.convert(*soundfile.read(SOURCES[5]))
    distortion = hmmvc.score(converted, str(TARGETS[5])).mcd_db
    assert distortion == pytest.approx(hmmvc.score(converted, soundfile.read(TARGETS[5])).mcd_db)
    assert distortion < hmmvc.score(SOURCES[5], TARGETS[5]).mcd_db


SOUND, SILENCE = soundfile.read(SOURCES[0]), (np.zeros(16_000), 16_000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hmmvc.score("a.wav", "b.wav"), "a.wav: there is no such file"),
        (lambda: hmmvc.score(SOUND[0], SOUND), r"converted: .* \(wave, rate\) pair"),
        (lambda: hmmvc.score(SOUND, SOUND[::-1]), r"target: .* \(wave, rate\) pair"),
        (lambda: hmmvc.fit([SOUND], [SOUND]), "use `hmmvc.train`"),
        (lambda: hmmvc.fit(SOURCES, TARGETS), "use `hmmvc.train`"),
        (lambda: hmmvc.fit([[[1, 2], [3]]], [[[1, 2]]]), r"sources\[0\]"),
        (lambda: hmmvc.train(SOUND, SOUND), "give a list of recordings"),
        (lambda: hmmvc.train([SOUND], [SILENCE]), r"targets\[0\]: it holds no speech"),
        (lambda: hmmvc.train([SOUND], [SOUND], method="none"), "no method 'none'"),
        (lambda: hmmvc.train([SOUND], [SOUND], states=2.5), "states must be"),
        (lambda: hmmvc.train([SOUND], [SOUND], method="match"), "train_any_speaker"),
        (lambda: hmmvc.align([SOUND], [SOUND]), "lists of features"),
        (lambda: hmmvc.analyse(SOUND, rate=100), "rate must be"),
        (lambda: hmmvc.synthesise(SOUND), "need features"),
        (lambda: hmmvc.synthesise(hmmvc.analyse(SOUND), 48_000), "at the same rate"),
        (lambda: hmmvc.load("nothing.h5"), "no such file"),
        (lambda: hmmvc.load(FIXTURES / "converter.h5").convert(SOUND, 16_000), "audio"),
        (lambda: hmmvc.load(FIXTURES / "converter.h5").posteriors(SOUND), "need features"),
        (lambda: hmmvc.load(FIXTURES / "features-gmm.h5").posteriors(np.eye(3)), "has no HMM"),
    ],
)
def test_a_mistake_gets_a_message(call, message):
    with pytest.raises(hmmvc.InputError, match=message):
        call()


def test_models_and_sounds_say_what_they_are(converter):
    assert repr(converter).startswith("<Converter method='lse', rate_hz=16000")
    assert "reads='en-us text'" in repr(hmmvc.load(FIXTURES / "voice.h5"))
    assert repr(hmmvc.Sound(*SILENCE)) == "<Sound 1.00 s at 16000 Hz>"


def test_info_lists_a_runs_steps_in_the_order_that_they_were_taken(trained):
    steps = [line.split()[0] for line in command("info", trained).split("steps:\n")[1].splitlines()]
    assert steps.index("features") < steps.index("align") < steps.index("fit")


def test_info_tells_what_made_a_model(converter, tmp_path):
    converter.save(tmp_path / "model.h5")
    assert "states=4, seed=0" in command("info", tmp_path)
    assert "hmmvc 0.1.0" in command("info", FIXTURES / "voice.h5")
    facts = json.loads(command("info", FIXTURES / "features-lse.h5", "--json"))
    assert (facts["method"], facts["converts"], facts["format"]) == ("lse", "features", 1)
