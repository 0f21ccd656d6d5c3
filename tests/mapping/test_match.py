"""The recordings are the demo's, which are synthetic speech."""

import os
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from encoders import save_tiny_encoder
from product import DEMO
from scipy.special import softmax
from talkers import threaded

from hmmvc_core import pretrained
from hmmvc_core.conversion.any_speaker import fit_any_speaker
from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.recording import convert_recording
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.errors import InputError
from hmmvc_core.evaluation.distortion import compare
from hmmvc_core.mapping import match
from hmmvc_core.mapping.encoder import STEP, SpeechEncoder, require_extra
from hmmvc_core.mapping.match import fit_matching
from hmmvc_core.mapping.methods import DEFAULT_ENCODER
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import Analysis
from hmmvc_core.storage.models import load_model, save_model

RATE = 16_000


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@cache
def spoken(voice):
    waves = [read_audio(path, RATE).wave for path in sorted((DEMO / voice).iterdir())[:6]]
    return waves, [world.analyse(wave, Analysis(), aperiodicity_step=16) for wave in waves]


@pytest.fixture(scope="module")
def model(tiny):
    return fit_any_speaker(*spoken("john"), analysis=Analysis(), encoder=tiny)


def test_it_is_the_posterior_mean_over_the_targets_frames(model):
    mapping = replace(model.mapping, neighbours=len(model.mapping.keys))
    wave, source = (side[0] for side in spoken("ljspeech"))
    keys = mapping.projection.keys(mapping.encoder.encode(wave, RATE), source)[:20]
    bank = mapping.keys.astype(float)
    posteriors = softmax(mapping.sharpness * (keys @ bank.T - np.sum(bank**2, axis=1) / 2), axis=1)
    found = replace(mapping, reach=0).rebuilt(source, keys).cepstra[: 20 * STEP : STEP]
    np.testing.assert_allclose(found, posteriors @ mapping.frames[mapping.places, 2:], atol=1e-3)


def test_the_targets_own_utterance_finds_itself_frame_for_frame(model):
    wave, target = (side[3] for side in spoken("john"))
    found = replace(model.mapping, neighbours=1, own_share=0).restored(target, wave)
    speech = target.speech
    np.testing.assert_allclose(found.cepstra[speech], target.cepstra[speech], atol=5e-3)


def steady(model, *, power_db, voiced):
    """The model's mapping, had the target always spoken with this power and voicing."""
    frames = model.mapping.frames.copy()
    frames[:, :2] = power_db, voiced
    return replace(model.mapping, frames=frames)


def test_words_keep_their_stress_and_sounds_take_the_targets_power(model):
    wave, source = (side[0] for side in spoken("ljspeech"))
    frames = np.arange(len(source))
    power_db = np.where(frames < len(source) // 2, -5.0, 5.0) + 3 * (-1) ** frames
    mapping = steady(model, power_db=0, voiced=1)
    found = mapping.restored(replace(source, power_db=power_db), wave).power_db
    assert found[[100, -100]] == pytest.approx([-5, 5], abs=0.6)
    assert np.abs(np.diff(found)).max() < 0.5


def test_where_the_target_has_no_such_sound_the_coarse_spectrum_still_follows_the_words(model):
    wave, source = (side[0] for side in spoken("ljspeech"))
    one_sound = replace(model.mapping, frames=np.ones_like(model.mapping.frames))
    found = one_sound.restored(source, wave).cepstra[source.speech]
    assert found.mean(axis=0) == pytest.approx(1, abs=0.01)
    assert np.corrcoef(found[:, 0], source.cepstra[source.speech, 0])[0, 1] > 0.9
    assert found[:, -1].std() < found[:, 0].std() / 100


def test_a_wrong_match_cannot_fill_a_pause(model):
    wave = np.pad(spoken("ljspeech")[0][0], (0, RATE))
    found = steady(model, power_db=0, voiced=1).restored(world.analyse(wave, Analysis()), wave)
    assert found.power_db[-150:].max() < -60


def test_the_matched_frames_say_what_is_voiced_but_a_whisper_stays_one(model):
    wave, source = (side[0] for side in spoken("ljspeech"))
    always, never = (steady(model, power_db=0, voiced=voiced) for voiced in (1, 0))
    f0 = always.restored(source, wave).f0
    assert f0.all()
    np.testing.assert_array_equal(f0[source.f0 > 0], source.f0[source.f0 > 0])
    assert not never.restored(source, wave).f0.any()
    assert not always.restored(replace(source, f0=0 * source.f0), wave).f0.any()


def test_an_utterance_is_rehearsed_without_its_own_frames(tiny):
    waves, targets = (side[:2] for side in spoken("john"))
    marked = [replace(target, mcep=0 * target.mcep + mark) for mark, target in enumerate(targets)]
    _, pairs = fit_matching(waves, marked, rate=RATE, encoder=tiny)
    assert [np.median(pair.source.cepstra) for pair in pairs] == pytest.approx([1, 0], abs=1e-3)


def test_a_stored_model_converts_alike_and_at_the_targets_pitch(model, tmp_path):
    save_model(tmp_path / "model.h5", model)
    audio = read_audio(DEMO / "ljspeech" / "demo_010.flac", RATE)
    first, second = (
        np.concatenate(list(convert_recording(each, audio, Rendering())))
        for each in (model, load_model(tmp_path / "model.h5", ConversionModel))
    )
    np.testing.assert_array_equal(first, second)
    level = np.median([target.pitch_level for target in spoken("john")[1]])
    assert world.analyse(first, Analysis()).pitch_level == pytest.approx(level, abs=2 / 12)


@pytest.mark.parametrize("n_samples", [1, 319, 320, 5000])
@pytest.mark.parametrize("level", [0, 1])
def test_the_shortest_and_the_silent_recordings_are_converted(model, n_samples, level):
    wave = level * np.random.default_rng(0).normal(size=n_samples)
    source = world.analyse(wave, Analysis())
    cepstra = model.mapping.restored(source, wave).cepstra
    assert cepstra.shape == source.cepstra.shape
    assert np.isfinite(cepstra).all()
    assert cepstra.any(axis=1).all()


def test_only_a_bounded_sample_of_a_large_corpus_is_read_and_kept(tiny, monkeypatch):
    waves, targets = spoken("john")
    monkeypatch.setattr(match, "MAX_MINUTES", 0.45 * sum(map(len, waves)) / RATE / 60)
    sample = dict(list(enumerate(waves))[::2])
    mapping, _ = fit_matching(sample, targets, rate=RATE, encoder=tiny)
    assert len(mapping.frames) == sum(map(len, targets[::2]))


def test_threads_change_nothing(model, tiny):
    mapping, _ = fit_matching(*spoken("john"), rate=RATE, encoder=tiny, mapper=threaded)
    np.testing.assert_array_equal(mapping.keys, model.mapping.keys)


@pytest.mark.parametrize("family", ["Hubert", "WavLM"])
def test_other_encoders_of_the_family_are_run(family, tmp_path):
    encoder = SpeechEncoder.named(save_tiny_encoder(tmp_path, family=family))
    assert encoder.encode(np.arange(48_000.0), 48_000).shape == (51, 32)


def test_a_long_recording_is_encoded_in_parts_without_losing_a_step(model):
    wave = np.random.default_rng(0).normal(size=61 * RATE + 5)
    assert len(model.mapping.encoder.encode(wave, RATE)) == 61 * 50 + 1


def test_other_weights_under_the_recorded_name_are_refused(model, tmp_path):
    changed = replace(model.mapping.encoder, name=save_tiny_encoder(tmp_path, seed=1))
    with pytest.raises(InputError, match=r"not the encoder that the model was trained.*again"):
        changed.encode(np.ones(RATE), RATE)


def test_an_encoder_that_lacks_weights_is_refused(tmp_path):
    folder = save_tiny_encoder(tmp_path)
    network = pytest.importorskip("transformers").AutoModel.from_pretrained(folder)
    weights = {name: each for name, each in network.state_dict().items() if "k_proj" not in name}
    network.save_pretrained(folder, state_dict=weights)
    with pytest.raises(InputError, match=r"lack 2 of its weights.*k_proj.*Download"):
        SpeechEncoder.named(folder)


def test_the_target_is_encoded_without_its_hum(model, tiny):
    waves, targets = spoken("john")
    hum = [0.3 * w.std() * np.sin(2 * np.pi * 50 * np.arange(len(w)) / RATE) for w in waves]
    humming = list(map(np.add, waves, hum))

    def change(analysis):
        keys = fit_any_speaker(humming, targets, analysis=analysis, encoder=tiny).mapping.keys
        return np.abs(keys - model.mapping.keys).mean(dtype=float)

    assert change(Analysis()) < change(Analysis(cleans=False)) / 2


def test_a_folder_without_an_encoder_is_named(tmp_path):
    transformers = pytest.importorskip("transformers")
    with pytest.raises(InputError, match=rf"{tmp_path.name}: the encoder did not load.*folder"):
        SpeechEncoder.named(os.fspath(tmp_path))
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"type bert cannot be the encoder.*wav2vec"):
        SpeechEncoder.named(os.fspath(tmp_path))


def test_features_without_their_audio_are_refused(model):
    with pytest.raises(InputError, match="converts audio, not features"):
        model.mapping.restored(spoken("ljspeech")[1][0])


def test_without_the_extra_the_message_offers_both_ways_out(monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"torch.*\[neural\].*hmmvc train SOURCE TARGET"):
        require_extra()


def test_the_real_encoder_finds_the_targets_sounds_in_another_voice():
    pytest.importorskip("transformers")
    waves, targets = spoken("john")
    mapping, _ = fit_matching(waves[1:], targets[1:], rate=RATE, encoder=DEFAULT_ENCODER)
    wave, source = (side[0] for side in spoken("ljspeech"))
    before, after = (
        compare(u, targets[0]).mcd_db for u in (source, mapping.restored(source, wave))
    )
    assert after < before - 2
