"""Voices built in Python, from the demo corpus, which is synthetic speech."""

import numpy as np
import pytest
import soundfile

import hmmvc

LINES = (hmmvc.DEMO / "transcripts.tsv").read_text().splitlines()[:10]
NAMES, TEXTS = zip(*(line.split("\t") for line in LINES), strict=True)
LOW, HIGH = ([hmmvc.DEMO / who / f"{name}.flac" for name in NAMES] for who in ("john", "ljspeech"))

pytestmark = pytest.mark.xdist_group("python voice")


def octaves_apart(voice, recording):
    return abs(
        hmmvc.analyse(voice.say(TEXTS[0])).pitch_level - hmmvc.analyse(recording).pitch_level
    )


@pytest.fixture(scope="module")
def voice():
    return hmmvc.train_voice(LOW, TEXTS, generation="pulled", mdl_factor=1.0, iterations=2)


def test_a_voice_speaks_at_its_speakers_pitch_and_survives_saving(voice, tmp_path):
    assert octaves_apart(voice, LOW[0]) < 0.25
    voice.save(tmp_path / "model.h5")
    np.testing.assert_array_equal(hmmvc.load(tmp_path).say("Yes.").wave, voice.say("Yes.").wave)


def test_an_adapted_voice_takes_the_new_speakers_pitch(voice):
    assert octaves_apart(hmmvc.adapt_voice(voice, HIGH, TEXTS), HIGH[0]) < 0.25
    assert octaves_apart(voice, HIGH[0]) > 0.5


@pytest.mark.parametrize(
    ("recordings", "texts", "settings", "message"),
    [
        (LOW[:2], TEXTS[:1], {}, "a text for each of 2"),
        (LOW[:1], TEXTS[0], {}, "a list of strings"),
        (LOW[:1], ["..."], {}, r"texts\[0\]"),
        (LOW[:1], TEXTS[:1], {"depth": 99}, "a depth of"),
        (LOW[:1], TEXTS[:1], {"generation": "best"}, "a generation among"),
        ([(np.tile(soundfile.read(LOW[0])[0], 10), 16_000)], [TEXTS[0] * 10], {}, "hmmvc voice"),
    ],
)
def test_a_mistake_gets_a_message(recordings, texts, settings, message):
    with pytest.raises(hmmvc.InputError, match=message):
        hmmvc.train_voice(recordings, texts, **settings)
