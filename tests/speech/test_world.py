import numpy as np
import pysptk
import pytest
from product import DEMO

from hmmvc_core.speech import pitch, world
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import F0_METHODS, Analysis
from hmmvc_core.speech.libraries import pyworld
from hmmvc_core.speech.melcepstrum import to_log_spectrum, to_mcep
from hmmvc_core.speech.wav import PEAK, limited


def buzz(f0, rate, seconds=1.0):
    phase = 2 * np.pi * f0 * np.arange(int(seconds * rate)) / rate
    harmonics = sum(np.sin(k * phase) / k for k in range(1, int(rate / 2 / f0)))
    return harmonics / 4 + 1e-3 * np.random.default_rng(0).normal(size=len(phase))


@pytest.mark.parametrize(
    ("rate", "bins"), [(16_000, 129), (16_000, 513), (22_050, 257), (32_000, 257), (48_000, 513)]
)
def test_the_matrices_equal_pysptks_functions(rate, bins):
    analysis, log_spectrum = Analysis(rate=rate), np.random.default_rng(0).normal(size=(3, bins))
    mcep = pysptk.sp2mc(np.exp(log_spectrum), analysis.order, analysis.alpha)
    np.testing.assert_allclose(to_mcep(log_spectrum, analysis), mcep, atol=1e-10)
    expected = np.log(pysptk.mc2sp(mcep, analysis.alpha, 2 * (bins - 1)))
    np.testing.assert_allclose(to_log_spectrum(mcep, analysis, bins), expected, atol=1e-10)


@pytest.mark.parametrize("f0", [50, 94, 97, 189, 193, 300])
def test_the_envelope_is_that_of_plain_cheaptrick_whatever_fft_a_frame_takes(f0):
    wave = world.levelled(buzz(f0, 16_000))
    features = world.analyse(wave, Analysis())
    times = np.arange(len(features)) / 200
    spectrum = pyworld.cheaptrick(wave, features.f0.astype(float), times, 16_000, f0_floor=40)
    assert np.abs(features.mcep - pysptk.sp2mc(spectrum, 24, 0.42)).mean() < 0.005


@pytest.mark.parametrize("rate", [16_000, 22_050, 48_000])
def test_the_envelope_of_speech_is_that_of_worlds_cheaptrick(rate):
    wave = world.levelled(read_audio(DEMO / "john" / "demo_001.flac", rate).wave[:rate], rate)
    wave += 1e-4 * np.random.default_rng(0).normal(size=rate)
    features = world.analyse(wave, Analysis(rate=rate))
    times, f0 = np.arange(len(features)) / 200, features.f0.astype(float)
    spectrum = pyworld.cheaptrick(wave, f0, times, rate, f0_floor=45)
    assert np.abs(features.mcep - to_mcep(np.log(spectrum), Analysis(rate=rate))).mean() < 0.005
    assert np.std(features.power_db - 10 * np.log10(spectrum.mean(axis=1))) < 0.1


@pytest.mark.parametrize("f0", [50, 120, 447, 1000])
@pytest.mark.parametrize("method", F0_METHODS)
def test_any_voice_is_tracked_without_being_told_its_range(f0, method):
    track = pitch.track_f0(buzz(f0, 16_000, 0.6), Analysis(f0_method=method))
    assert np.median(track) == pytest.approx(f0, rel=0.01)


def test_harvest_in_pieces_keeps_its_frames_in_place(monkeypatch):
    wave = np.concatenate([buzz(f0, 16_000, 0.8) for f0 in (100, 130, 170)])
    whole = pitch.track_f0(wave, Analysis(f0_method="harvest"))
    monkeypatch.setattr(pitch, "_HARVEST_PIECE_S", 1)
    pieces = pitch.track_f0(wave, Analysis(f0_method="harvest"))
    assert np.mean(np.abs(pieces - whole) < 1) > 0.97


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100, 48_000])
@pytest.mark.parametrize("n_samples", [1, 50, 7001])
def test_resynthesis_keeps_the_length_to_a_frame(rate, n_samples):
    wave, analysis = buzz(150, rate)[:n_samples], Analysis(rate=rate)
    features = world.analyse(wave, analysis, aperiodicity_step=1)
    again = world.synthesise(
        f0=features.f0, mcep=features.mcep, aperiodicity=features.aperiodicity, analysis=analysis
    )
    assert 0 <= len(again) - n_samples <= rate / 200
    assert np.isfinite(again).all()


def test_gain_and_offset_change_no_feature():
    wave = buzz(150, 16_000)
    plain, altered = (world.analyse(each, Analysis()) for each in (wave, 1e-4 * wave + 0.3))
    np.testing.assert_allclose(altered.mcep, plain.mcep, atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_the_limiter_leaves_no_peak_and_touches_nothing_far_from_one(seed):
    rng = np.random.default_rng(seed)
    wave = 0.1 * rng.normal(size=16_000)
    wave[rng.integers(0, 4000, 5)] = rng.uniform(-9, 9, 5)
    wave[0] = 3
    result = limited(wave, 16_000)
    assert np.abs(result).max() == pytest.approx(PEAK)
    np.testing.assert_array_equal(result[6000:], wave[6000:])
