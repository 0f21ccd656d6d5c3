"""The recordings are the demo's, which are synthetic speech."""

from dataclasses import replace

import numpy as np
import pytest
from product import DEMO
from talkers import parallel_pairs

from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.conversion.rendering import Rendering
from hmmvc_core.conversion.vocoder import vocode
from hmmvc_core.errors import InputError
from hmmvc_core.evaluation.distortion import compare, summarise
from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.pairing import align
from hmmvc_core.speech import world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import TARGET_APERIODICITY_STEP, Analysis
from hmmvc_core.storage.models import load_model, save_model

TARGET = Analysis()
SOURCE = TARGET.for_source()
PLAIN = Rendering()
EVERY_WAY = [PLAIN, Rendering(differential=True), Rendering(pitch_shift=-24, target_tempo=True)]


def recordings(voice):
    return [read_audio(path, TARGET.rate).wave for path in sorted((DEMO / voice).iterdir())[:11]]


@pytest.fixture(scope="module")
def waves():
    return recordings("ljspeech")


@pytest.fixture(scope="module")
def pairs(waves):
    step = TARGET_APERIODICITY_STEP
    sources = [world.analyse(wave, SOURCE) for wave in waves]
    targets = [world.analyse(wave, TARGET, aperiodicity_step=step) for wave in recordings("john")]
    return align(sources, targets).pairs(sources, targets)


@pytest.fixture(scope="module")
def converter(pairs):
    return fitted(pairs[:8])


def fitted(pairs):
    return ConversionModel.fit("lse", Training(pairs=pairs, states=4), source=SOURCE, target=TARGET)


def spoken(converter, wave, how=PLAIN):
    source = world.analyse(wave, SOURCE)
    return converter.render(wave, source, converter.mapping.convert(source), how)


def pitch(wave):
    f0 = world.analyse(wave, TARGET).f0
    return np.median(f0[f0 > 0])


def test_unseen_speech_takes_the_targets_spectrum_variance_and_pitch(converter, waves, pairs):
    heard = [world.analyse(spoken(converter, wave), TARGET) for wave in waves[8:]]
    after = summarise([compare(h, pair.target) for h, pair in zip(heard, pairs[8:], strict=True)])
    before = summarise([compare(pair.source, pair.target) for pair in pairs[8:]])
    assert after["mcd_db"] < before["mcd_db"] - 1.5
    assert after["f0_error_cent"] < before["f0_error_cent"] / 2
    assert 0.85 < after["gv_ratio"] < 1.25


def test_undoing_the_vocoders_colouring_brings_the_sound_closer_to_what_was_meant(converter, pairs):
    def gain(source):
        meant = converter.speaker.utterance(source, converter.mapping.convert(source))
        plain, undone = (
            compare(world.analyse(vocode(asked, TARGET), TARGET), meant).mcd_db
            for asked in (meant, converter.renderers.world.colouring.undone(meant))
        )
        return plain - undone

    assert np.mean([gain(pair.source) for pair in pairs]) > 0.03  # One sentence is too noisy.


def test_options_change_pitch_and_duration_as_asked(converter, waves):
    wave = waves[-1]
    plain, slow = spoken(converter, wave), spoken(converter, wave, Rendering(target_tempo=True))
    higher = spoken(converter, wave, Rendering(pitch_shift=7))
    assert abs(len(plain) - len(wave)) <= 80
    assert len(slow) / len(wave) == pytest.approx(converter.speaker.duration_ratio, abs=0.01)
    assert pitch(slow) == pytest.approx(pitch(plain), rel=0.03)
    assert pitch(higher) / pitch(plain) == pytest.approx(2 ** (7 / 12), rel=0.03)


def test_a_tempo_that_was_never_learned_is_refused(converter, waves):
    unpaired = replace(converter, speaker=replace(converter.speaker, duration_ratio=None))
    with pytest.raises(InputError, match=r"target's tempo.*both speakers read"):
        spoken(unpaired, waves[-1], Rendering(target_tempo=True))


def test_differential_filtering_changes_the_spectrum_and_keeps_the_pitch(converter, waves, pairs):
    wave, pair = spoken(converter, waves[-1], Rendering(differential=True)), pairs[-1]
    assert pitch(wave) == pytest.approx(pitch(waves[-1]), rel=0.03)
    after, before = (compare(u, pair.target) for u in (world.analyse(wave, TARGET), pair.source))
    assert after.mcd_db < before.mcd_db - 1


def test_gain_and_storage_change_nothing(converter, waves, tmp_path):
    save_model(tmp_path / "model.h5", converter)
    stored = load_model(tmp_path / "model.h5", ConversionModel)
    np.testing.assert_array_equal(spoken(stored, waves[-1] / 64), spoken(converter, waves[-1]))


@pytest.mark.parametrize("how", EVERY_WAY)
@pytest.mark.parametrize("n_samples", [1, 79, 81, 4000])
@pytest.mark.parametrize("level", [0, 1])
def test_silence_noise_and_single_frames_stay_finite(converter, how, n_samples, level):
    wave = spoken(converter, level * np.random.default_rng(0).normal(size=n_samples), how)
    assert len(wave) > 0
    assert np.isfinite(wave).all()


def test_an_unvoiced_source_is_never_voiced(converter, pairs):
    source = replace(pairs[0].source, f0=0 * pairs[0].source.f0)
    assert not converter.speaker.utterance(source, converter.mapping.convert(source)).f0.any()


def test_a_whispering_target_gives_a_whisper(pairs, waves):
    def whispered(target):
        return replace(target, f0=0 * target.f0, aperiodicity=0 * target.aperiodicity)

    converter = fitted([Pair(p.source, whispered(p.target), p.path) for p in pairs[:2]])
    assert np.isfinite(spoken(converter, waves[0])).all()
    assert converter.speaker.pitch is None


def test_features_from_elsewhere_get_a_mapping_alone():
    pairs = parallel_pairs(0, 2, n_dims=3)
    converter = fitted(pairs)
    assert converter.mapping.convert(pairs[0].source).shape == (300, 3)
    assert converter.speaker is None


@pytest.mark.parametrize(
    "options",
    [
        {"pitch_shift": 25},
        {"pitch_shift": float("nan")},
        {"differential": True, "pitch_shift": 1},
        {"differential": True, "target_tempo": True},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError, match="pitch shift"):
        Rendering(**options)
