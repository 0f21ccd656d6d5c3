import numpy as np
import pytest
import soxr
from product import DEMO
from scipy import signal

from hmmvc_core.speech import cleaning
from hmmvc_core.speech.audio import Audio, read_audio
from hmmvc_core.speech.cleaning import cleaned, denoised
from hmmvc_core.speech.features import SCORING, Analysis
from hmmvc_core.speech.pieces import divide
from hmmvc_core.speech.recordings import analyse_recording

RATE = 16_000
FILES = sorted(min(path for path in DEMO.iterdir() if path.is_dir()).iterdir())
SPEECH = np.concatenate([read_audio(path, RATE).wave for path in FILES[:3]])


def error_db(wave, wanted):
    return 10 * np.log10(np.var(wave - wanted) / np.var(wanted))


def in_noise(wave):
    return wave + 0.2 * wave.std() * np.random.default_rng(0).normal(size=len(wave))


def late_reverberation(wave, rate):
    tail = np.random.default_rng(0).normal(size=rate // 2) * np.logspace(0, -3, rate // 2)
    tail[: rate // 25] = 0
    return signal.fftconvolve(wave, 0.4 * tail / np.linalg.norm(tail))[: len(wave)]


@pytest.mark.parametrize("wave", [SPEECH, SPEECH[:1], SPEECH[:4000], np.zeros(RATE)], ids=len)
def test_what_is_clean_or_too_short_to_judge_is_not_touched(wave):
    assert cleaned(wave, RATE) is wave


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100])
def test_a_filter_that_may_remove_nothing_returns_its_input(rate):
    wave = np.random.default_rng(0).normal(size=rate // 2 + 7)
    np.testing.assert_allclose(denoised(wave, rate, 0), wave, atol=1e-5)


@pytest.mark.parametrize("recorded_rate", [RATE, 48_000])
@pytest.mark.parametrize("lowest", [-0.3, -1], ids=["both sides", "one side"])
def test_clipped_peaks_are_restored(recorded_rate, lowest):
    wave = soxr.resample(SPEECH / np.abs(SPEECH).max(), RATE, recorded_rate)
    clipped = soxr.resample(wave.clip(lowest, 0.3), recorded_rate, RATE)
    restored = cleaned(clipped, RATE)
    before, after = (error_db(x / x.std(), SPEECH / SPEECH.std()) for x in (clipped, restored))
    assert after < before - 2
    assert restored.std() == pytest.approx(clipped.std(), rel=0.05)


@pytest.mark.parametrize("harmonics", [1, 3, 20])
def test_a_steady_note_is_not_taken_for_a_clipped_one(harmonics):
    note = sum(np.sin(k * np.arange(2 * RATE) / 10) / k**1.5 for k in range(1, harmonics + 1))
    assert cleaning.declipped(note, RATE) is note


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_reverberation_is_reduced(rate):
    speech = soxr.resample(SPEECH, RATE, rate)
    heard = speech + late_reverberation(speech, rate)
    assert error_db(cleaned(heard, rate), speech) < error_db(heard, speech) - 3


@pytest.mark.parametrize("padding", [0, 3 * RATE])
def test_noise_is_reduced_whatever_silence_surrounds_it(padding):
    heard = in_noise(SPEECH)
    result = cleaned(np.pad(heard, padding), RATE)[padding:][: len(heard)]
    assert error_db(result, SPEECH) < error_db(heard, SPEECH) - 3


@pytest.mark.parametrize("semitones", [[0], [0, 2, 4, 5, 7, 9, 11, 12]])
def test_held_notes_are_neither_echo_nor_noise(semitones):
    f0 = np.repeat(220 * 2 ** (np.array(semitones) / 12), 4 * RATE // len(semitones))
    song = sum(np.sin(2 * np.pi * k * np.cumsum(f0) / RATE) / k for k in range(1, 15))
    assert error_db(cleaned(song, RATE) + 1e-9 * song, song) < -20


@pytest.mark.parametrize("vibrato_cents", [0, 10, 50])
@pytest.mark.parametrize("seed", [0, 3])
def test_a_dry_legato_tune_is_left_alone(seed, vibrato_cents):
    rng = np.random.default_rng(seed)
    notes = np.repeat(rng.choice([0, 2, 4, 5, 7, 9], 12), int(0.6 * RATE))
    seconds = np.arange(len(notes)) / RATE
    glides = signal.lfilter([0.003], [1, -0.997], notes - notes[0]) + notes[0]
    f0 = 196 * 2 ** (glides / 12 + vibrato_cents / 1200 * np.sin(2 * np.pi * 5.5 * seconds))
    song = sum(np.sin(2 * np.pi * k * np.cumsum(f0) / RATE) / k**1.3 for k in range(1, 20))
    song = 0.1 * song * (1 + 0.2 * np.sin(3 * seconds)) + 1e-3 * rng.normal(size=len(song))
    assert cleaned(song, RATE) is song


def test_a_word_without_pauses_is_left_alone():
    for word in np.split(SPEECH[: 6 * RATE], 6):
        assert cleaned(word, RATE) is word


def test_speech_in_heavy_noise_is_not_taken_for_song():
    heard = SPEECH + 0.56 * SPEECH.std() * np.random.default_rng(0).normal(size=len(SPEECH))
    assert error_db(cleaned(heard, RATE), SPEECH) < error_db(heard, SPEECH) - 3


def test_a_recording_is_cleaned_for_training_and_conversion_but_not_for_scoring():
    heard = Audio(in_noise(SPEECH).astype(np.float32), RATE, RATE)

    def floor_db(features):
        return np.quantile(features.power_db, 0.05)

    scored = floor_db(analyse_recording(heard, SCORING))
    assert floor_db(analyse_recording(heard, Analysis())) < scored - 5
    assert floor_db(divide(heard, Analysis())[0].features(Analysis())) < scored - 5


def test_segments_join_without_a_seam(monkeypatch):
    monkeypatch.setattr(cleaning, "_cleaned_segment", lambda wave, rate: wave / 2)
    wave = np.random.default_rng(0).normal(size=45 * RATE + 1)
    np.testing.assert_allclose(cleaned(wave, RATE), wave / 2, atol=1e-12)
