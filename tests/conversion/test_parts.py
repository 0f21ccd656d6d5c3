from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from talkers import sentence

from hmmvc_core.conversion.differential import Differential
from hmmvc_core.conversion.hybrid import Hybrid
from hmmvc_core.conversion.prosody import Pitch, duration_ratio
from hmmvc_core.conversion.regression import Ridge
from hmmvc_core.conversion.renderer import Original
from hmmvc_core.conversion.variance import GlobalVariance, transport
from hmmvc_core.mapping.base import Pair
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.melcepstrum import to_mcep
from hmmvc_core.speech.world import levelled


def test_regression_equals_a_dense_ridge_fit():
    rng = np.random.default_rng(0)
    x, y = rng.normal(3, [1, 10, 100], (200, 3)), rng.normal(size=(200, 2))
    design = np.block(
        [[x, np.ones((200, 1))], [np.diag(50**0.5 * x.std(axis=0)), np.zeros((3, 1))]]
    )
    expected = design[:200] @ np.linalg.lstsq(design, np.vstack([y, np.zeros((3, 2))]))[0]
    fitted = Ridge.fit([(x[:50], y[:50]), (x[50:], y[50:])])
    np.testing.assert_allclose(fitted.predict(x), expected, atol=1e-7)
    assert not Ridge.fit([(x[:0], y[:0])]).predict(x).any()


def test_variance_is_restored_about_the_mean_but_a_held_sound_is_not_blown_up():
    frames = sentence(np.random.default_rng(0)) + 5
    natural, smooth = (
        Features.from_frames(frames),
        Features.from_frames(frames * [0.9, 0.7, 0.5, 1]),
    )
    variance = GlobalVariance.fit(natural=[natural], converted=[smooth], memorised=False)
    restored = variance.restore(smooth).cepstra
    np.testing.assert_allclose(restored.var(axis=0), frames.var(axis=0), rtol=1e-4)
    np.testing.assert_allclose(restored.mean(axis=0), smooth.cepstra.mean(axis=0), rtol=1e-4)
    assert variance.restore(Features.from_frames(0.01 * frames)).cepstra.std(axis=0).max() < 0.04


def test_a_direction_that_the_mapping_flattened_is_restored_and_the_others_are_left():
    rng = np.random.default_rng(0)
    frames, rotation = rng.normal(size=(100_000, 3)), np.linalg.qr(rng.normal(size=(3, 3)))[0]
    natural, smooth = (Features.from_frames(frames * kept @ rotation) for kept in (1, [1, 1, 0.5]))
    variance = GlobalVariance.fit(natural=[natural], converted=[smooth], memorised=False)
    assert (variance.restore(smooth).cepstra - natural.cepstra).std() < 0.02
    one_by_one = replace(variance, mixing=None)
    assert (one_by_one.restore(smooth).cepstra - natural.cepstra).std() > 0.1


@pytest.mark.parametrize("n_dims", [1, 2, 24])
def test_transport_is_the_positive_map_that_gives_the_wanted_covariance(n_dims):
    given, wanted = (x @ x.T for x in np.random.default_rng(0).normal(size=(2, n_dims, 50)))
    matrix = transport(given, wanted)
    np.testing.assert_allclose(matrix.T @ given @ matrix, wanted, atol=1e-8)
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-10)
    assert np.linalg.eigvalsh(matrix).min() > 0


def test_a_constant_mapping_stays_constant():
    natural = Features.from_frames(sentence(np.random.default_rng(0)))
    flat = Features.from_frames(np.ones_like(natural.cepstra))
    variance = GlobalVariance.fit(natural=[natural], converted=[flat], memorised=False)
    np.testing.assert_allclose(variance.restore(flat).cepstra, 1)


def test_pitch_takes_the_targets_level_and_range_whatever_the_sources_drift():
    rng = np.random.default_rng(0)

    def pair():
        melody = 0.1 * sentence(rng, n_dims=1)[:, 0]
        melody -= np.median(melody)
        blank = Features.from_frames(np.zeros((len(melody), 1)))
        source = replace(blank, f0=rng.uniform(150, 260) * 2**melody)
        target = replace(blank, f0=100 * 2 ** (2 * melody))
        return Pair(source, target, np.column_stack([np.arange(len(melody))] * 2))

    pairs, unseen = [pair() for _ in range(20)], pair()
    pitch = Pitch.fit(pairs, [each.target for each in pairs])
    cents = 1200 * np.log2(pitch.convert(unseen.source) / unseen.target.f0)
    assert np.abs(cents).mean() < 25


def test_tempo_ignores_the_silence_around_a_sentence():
    blank = Features.from_frames(np.zeros((500, 1)))
    assert duration_ratio([Pair(blank, blank, np.array([[200, 0], [299, 149]]))]) == 1.5


def test_tempo_comes_from_true_pairs_alone():
    blank = Features.from_frames(np.zeros((500, 1)))
    assembled = Pair(blank, blank, np.column_stack([np.arange(100)] * 2))
    true = Pair(blank, blank, np.array([[0, 0], [99, 119]]))
    assert duration_ratio([assembled, assembled, true]) == 1.2
    assert duration_ratio([assembled]) is None


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100])
@pytest.mark.parametrize("zero", [0.0, 0.5])
def test_differential_filtering_equals_a_known_filter(rate, zero):
    analysis, wave = Analysis(rate=rate), np.random.default_rng(0).normal(size=rate // 5 + 7)
    wave -= wave.mean()
    taps = np.array([1, -zero]) / np.hypot(1, zero)
    mcep = to_mcep(np.log(np.abs(np.fft.rfft(taps, 1024)) ** 2)[None], analysis)
    source = Features.from_frames(np.zeros((41, analysis.order)))
    converted = replace(source, mcep=np.tile(mcep, (41, 1)), power_db=source.power_db + 20)
    expected = 10 * lfilter(taps, 1, levelled(wave, rate))
    original = Original(wave=wave, features=source, analysis=analysis)
    filtered = Differential().render(converted, analysis, original)
    np.testing.assert_allclose(filtered, expected, atol=0.01)


@pytest.mark.parametrize("n_frames", [160, 260])
def test_the_hybrid_keeps_the_recording_at_another_tempo_too(n_frames):
    """The features are flat, so the burst can only come from the waveform."""
    analysis, wave = Analysis(), np.zeros(16_000)
    wave[12_000:12_400] = np.random.default_rng(0).normal(size=400)
    source, stretched = (Features.from_frames(np.zeros((n, 24))) for n in (201, n_frames))
    utterance = replace(stretched, aperiodicity=np.zeros((n_frames, 1)))
    original = Original(wave=wave, features=source, analysis=analysis)
    power = Hybrid().render(utterance, analysis, original) ** 2
    middle = np.average(np.arange(len(power)), weights=power)
    assert middle == pytest.approx(12_200 * n_frames / 201, abs=80)


@pytest.mark.parametrize("rate", [16_000, 22_050])
def test_the_hybrid_keeps_the_recording_where_it_is_unvoiced_and_nowhere_else(rate):
    analysis, wave = Analysis(rate=rate), np.random.default_rng(0).normal(size=rate)
    source = Features.from_frames(np.zeros((201, analysis.order)))
    f0 = np.where(np.arange(201) < 100, 0, 200.0)
    utterance = replace(source, f0=f0, aperiodicity=np.full((201, 1), -60.0))
    original = Original(wave=wave, features=replace(source, f0=f0 / 2), analysis=analysis)
    heard = Hybrid().render(utterance, analysis, original)
    first, second = slice(rate // 100, rate * 2 // 5), slice(rate * 3 // 5, rate * 9 // 10)
    np.testing.assert_allclose(heard[first], levelled(wave, rate)[first], atol=1e-4)
    np.testing.assert_allclose(
        heard[second], Hybrid().render(utterance, analysis, None)[second], atol=1e-4
    )
