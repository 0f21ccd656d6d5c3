"""Analysis finds the speech, whatever else a recording holds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal
from sounds import RATE, db, hum, noise, sentence, through, tone

from hmmvc_core.corpus.speaker_remarks import speaker_remarks
from hmmvc_core.evaluation.distortion import DB_PER_UNIT, compare, compare_audio
from hmmvc_core.speech import correlation, world
from hmmvc_core.speech.audio import as_audio, resample
from hmmvc_core.speech.features import MAX_RATE, Analysis
from hmmvc_core.speech.hum import without_hum
from hmmvc_core.speech.inspection import inspect_recording, remarks
from hmmvc_core.speech.pieces import divide
from hmmvc_core.speech.recordings import analyse_recording

WAVE = sentence()
PASSAGE = np.concatenate([sentence(number) for number in (58, 59, 60)])
PADDED = np.pad(PASSAGE, RATE)
ANALYSIS = Analysis()


def analysed(wave, analysis=ANALYSIS):
    return analyse_recording(as_audio(wave, RATE), analysis)


def inspected(wave, rate=RATE):
    return inspect_recording(as_audio(wave, rate))


def test_a_melody_of_three_octaves_is_followed():
    f0 = np.repeat([110.0, 123, 131, 110, 147, 440, 880, 110, 123, 131], RATE // 4)
    track = correlation.track(tone(f0) + noise(len(f0), -30), RATE)
    np.testing.assert_allclose(track[25::50], f0[2000::4000], rtol=0.01)


def test_a_missing_fundamental_is_still_the_pitch():
    high_pass = signal.ellip(6, 0.5, 60, 300, "highpass", fs=RATE, output="sos")
    track = correlation.track(signal.sosfilt(high_pass, tone(np.full(RATE, 90.0))), RATE)
    assert np.median(track) == pytest.approx(90, rel=0.01)


@pytest.mark.parametrize(
    ("method", "level", "hertz", "harmonics"),
    [
        ("correlation", -50, 50, 1),
        ("correlation", -38, 50, 1),
        ("correlation", -25, 83, 5),
        ("dio", -50, 50, 1),
        ("dio", -38, 50, 1),
    ],
)
def test_hum_that_is_left_in_has_no_pitch(method, level, hertz, harmonics):
    analysis = Analysis(f0_method=method, cleans=False)
    found = analysed(PADDED + hum(len(PADDED), level, hertz, harmonics), analysis)
    assert not found.f0[:170].any()
    assert found.pitch_level == pytest.approx(analysed(PADDED, analysis).pitch_level, abs=0.03)


@pytest.mark.parametrize(("hertz", "harmonics"), [(50, 1), (60, 12), (50.07, 12), (59.9, 5)])
@pytest.mark.parametrize("level", [-10, -25])
def test_hum_is_taken_out(level, hertz, harmonics):
    speech = np.tile(np.pad(WAVE, 4000), 4)
    mains = hum(len(speech), level, hertz, harmonics)
    assert db(without_hum(speech + mains, RATE) - speech, mains) < -18


def test_rumble_is_taken_out():
    rumble = hum(len(WAVE), 0, 17)
    assert db(without_hum(WAVE + rumble, RATE) - WAVE, rumble) < -18


def test_a_call_is_scored_at_its_pitch_though_it_lacks_the_fundamental():
    band = signal.ellip(6, 0.5, 60, [300, 3400], "bandpass", fs=RATE, output="sos")
    wave = sentence(60, "john")
    scores = compare_audio(as_audio(signal.sosfilt(band, wave), RATE), as_audio(wave, RATE))
    assert scores.f0_error_cent < 30


def test_an_offset_is_taken_out():
    np.testing.assert_allclose(without_hum(WAVE + 0.3, RATE), WAVE, atol=1e-3)


@pytest.mark.parametrize(
    "wave", [WAVE, tone(np.full(3 * RATE, 100.0)), PADDED + noise(len(PADDED), -10), WAVE[:1]]
)
def test_what_has_no_hum_is_left_alone(wave):
    assert without_hum(wave, RATE) is wave


def test_pauses_change_neither_level_nor_power():
    plain, padded = analysed(np.pad(WAVE, RATE // 2)), analysed(np.pad(WAVE, 10 * RATE))
    same = slice(1900, 1900 + len(plain))
    np.testing.assert_allclose(
        padded.power_db[same][plain.speech], plain.power_db[plain.speech], atol=0.1
    )
    np.testing.assert_allclose(padded.mcep[same][plain.speech], plain.mcep[plain.speech], atol=0.02)


@pytest.mark.parametrize("saved_at", [16_000, 44_100, 48_000])
@pytest.mark.parametrize("rate", [8000, 11_025])
def test_bandwidth_comes_from_the_sound(rate, saved_at):
    found = inspected(through(WAVE, rate, saved_at), saved_at)
    assert found.rate == rate
    assert found.bandwidth_hz == pytest.approx(0.45 * rate)


@pytest.mark.parametrize("speaker", ["john", "ljspeech"])
def test_clean_speech_keeps_its_band_and_gets_no_remark(speaker):
    for number in range(1, 21):
        found = inspected(sentence(number, speaker))
        assert (found.has_speech, found.rate, found.flaws) == (True, RATE, ())
    assert analysed(sentence(1, speaker)).bandwidth_hz == MAX_RATE


def test_scores_stay_within_the_band_that_both_sides_have():
    call, plain = as_audio(through(WAVE, 8000), RATE), as_audio(WAVE, RATE)
    labelled = as_audio(resample(WAVE, RATE, 8000), 8000, RATE)
    expected = pytest.approx(compare_audio(labelled, plain).mcd_db, abs=0.01)
    assert compare_audio(call, plain).mcd_db == expected
    assert compare_audio(plain, call).mcd_db < 1


def test_a_band_that_a_codec_dropped_counts_for_less_in_a_source():
    gap = signal.sosfiltfilt(
        signal.ellip(8, 0.1, 80, [4200, 4900], "stop", fs=RATE, output="sos"), WAVE
    )

    def distortion(analysis):
        plain = analysed(WAVE, analysis)
        misses = (analysed(gap, analysis).cepstra - plain.cepstra)[plain.speech]
        return DB_PER_UNIT * np.linalg.norm(misses, axis=1).mean()

    source = ANALYSIS.for_source()
    assert distortion(source) < 0.7 * distortion(replace(source, fills_holes=False))


def test_the_melodies_correlation_ignores_their_level_and_range():
    plain = analysed(WAVE)
    voiced = plain.f0 > 0
    f0 = np.where(voiced, plain.f0, 1)
    assert compare(replace(plain, f0=voiced * f0**1.2), plain).f0_correlation == pytest.approx(1)
    assert compare(replace(plain, f0=voiced * 4e4 / f0), plain).f0_correlation == pytest.approx(-1)
    assert np.isnan(compare(replace(plain, f0=voiced * 100.0), plain).f0_correlation)


@pytest.mark.parametrize(
    "wave",
    [
        np.zeros(RATE),
        noise(60 * RATE, 0),
        np.pad(signal.lfilter([1], [1, -0.98], noise(20 * RATE, -20)), RATE),
        hum(5 * RATE, 0, 60, 12),
        WAVE[8000:10_000],
    ],
)
def test_silence_noise_and_hum_are_no_speech(wave):
    assert not inspected(wave).has_speech


def in_a_hall(wave):
    response = noise(RATE // 2, 0) * np.geomspace(0.7, 7e-4, RATE // 2)
    response[0] = 1
    return signal.fftconvolve(wave, response)[: len(wave)] / 2


@pytest.mark.parametrize(
    ("flaw", "wave"),
    [
        ("noisy", WAVE + noise(len(WAVE), -5)),
        ("clipped", WAVE.clip(-0.1, 0.1)),
        ("clipped", WAVE.clip(*np.quantile(WAVE, [0.0015, 0.9985]))),
        ("reverberant", in_a_hall(WAVE)),
        ("narrow", through(WAVE, 8000)),
    ],
)
def test_a_flawed_recording_is_speech_with_a_remark(flaw, wave):
    found = inspected(wave)
    assert (found.has_speech, found.flaws) == (True, (flaw,))
    [remark] = remarks("anna", {"bad": found.flaws, "good": ()})
    assert remark.startswith("anna: 1 of 2 recordings (bad) is ")


def test_another_speakers_recordings_are_named():
    own = {f"own{n}": analysed(sentence(n)) for n in range(1, 17)}
    assert speaker_remarks("anna", own) == []
    others = {f"other{n}": analysed(sentence(n, "john")) for n in range(11, 15)}
    mixed = speaker_remarks("anna", dict(list(own.items())[:6]) | others)[-1]
    assert mixed.endswith(": other11, other12, other13, other14.")
    assert "too little" in speaker_remarks("anna", others)[0]


@pytest.mark.parametrize("rate", [16_000, 22_050])
def test_pieces_cover_a_recording_and_share_its_pitch_level(rate):
    parts = [
        np.tile(PASSAGE, 4),
        np.zeros(RATE),
        WAVE / 30,
        np.zeros(30 * RATE),
        sentence(1, "john"),
    ]
    audio = as_audio(np.concatenate(parts), RATE, rate)
    pieces = divide(audio, Analysis(rate=rate))
    own = [p.audio.wave[p.margins[0] : len(p.audio.wave) - p.margins[1]] for p in pieces]
    np.testing.assert_array_equal(np.concatenate(own), audio.wave)
    assert max(map(len, own)) <= 20 * rate
    [level] = {piece.recording_level for piece in pieces}
    assert level == pytest.approx(world.analyse(PASSAGE, ANALYSIS).pitch_level, abs=0.05)
