"""`say` and `Voice`: their inputs, their outputs and how they speak."""

import io
import subprocess

import numpy as np
import pytest
import soundfile
from product import COMMAND, DEMO, hmmvc, refusal

from hmmvc_core.api.voice import Voice
from hmmvc_core.api.voice_training import train_voice
from hmmvc_core.errors import InputError
from hmmvc_core.labels import phrasing
from hmmvc_core.labels.transcripts import parse_transcripts
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.pitch import track_f0

pytestmark = pytest.mark.xdist_group("voices")


@pytest.fixture(scope="module")
def voice(voiced):
    return Voice.load(voiced)


def test_text_a_file_a_folder_and_a_pipe_give_the_same_speech(voiced, tmp_path):
    text = "Good morning. It is 8:00."
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(text + "\n", "utf-16")
    hmmvc("say", voiced, "--text", text, "-o", tmp_path / "one.wav")
    hmmvc("say", voiced, tmp_path / "in/a.txt", "-o", tmp_path / "two.wav")
    hmmvc("say", voiced, tmp_path / "in", "-o", tmp_path / "out")
    command = [*COMMAND, "say", voiced, "-", "-o", "-"]
    piped = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    first, *others = (
        soundfile.read(each)[0]
        for each in (
            *(tmp_path / n for n in ("one.wav", "two.wav", "out/a.wav")),
            io.BytesIO(piped),
        )
    )
    assert all(np.array_equal(first, other) for other in others)


def test_another_text_replaces_a_file_only_when_asked(voiced, tmp_path):
    command = ["say", voiced, "-o", tmp_path / "a.wav", "--text"]
    hmmvc(*command, "Yes.")
    hmmvc(*command, "Yes.", "--speed", 2)
    assert "--overwrite" in refusal(*command, "No.")
    hmmvc(*command, "No.", "--overwrite")


def test_a_lexicon_changes_what_is_said(voiced, tmp_path):
    (tmp_path / "words.txt").write_text("Capt. captain\n")
    lexicon = "--lexicon", tmp_path / "words.txt"
    hmmvc("say", voiced, "--text", "Capt. Hook", *lexicon, "-o", tmp_path / "a.wav")
    hmmvc("say", voiced, "--text", "captain Hook", "-o", tmp_path / "b.wav")
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()


def test_a_text_that_cannot_be_read_is_named_and_leaves_no_file(voiced, tmp_path):
    (tmp_path / "a.txt").write_text("Fine so far. Then привет.")
    (tmp_path / "b.txt").write_text("\n")
    message = refusal("say", voiced, tmp_path / "a.txt", tmp_path / "b.txt", "-o", tmp_path / "out")
    assert "a.txt: 'привет' cannot be read in en-us" in message
    assert "b.txt: The text '' has nothing to say" in message
    assert not list(tmp_path.rglob("*.wav"))


def test_standard_input_is_named_as_such(voiced):
    command = [*COMMAND, "say", voiced, "-", "-o", "-"]
    failed = subprocess.run(command, input=b"\xff", capture_output=True, check=False)
    assert failed.stderr.startswith(b"Error: standard input, line 1: it is not UTF-8")


def test_speed_and_pitch_shift(voice):
    def pitch(sound):
        f0 = track_f0(resample(*sound, 16_000), Analysis())
        return np.median(f0[f0 > 0])

    text = "We will all wear yellow, one morning."
    usual = voice.say(text)
    assert len(voice.say(text, speed=2).wave) == pytest.approx(len(usual.wave) / 2, rel=0.02)
    assert pitch(voice.say(text, pitch_shift=-7)) / pitch(usual) == pytest.approx(2 / 3, rel=0.05)
    with pytest.raises(InputError, match="need a speed"):
        voice.say(text, speed=float("nan"))


def test_a_question_rises_though_the_corpus_has_none(voice):
    asked, told = (voice.generate(text).f0 for text in ("You did it?", "You did it."))
    assert asked[asked > 0][-5:].mean() > 1.25 * told[told > 0][-5:].mean()


def test_pauses_grow_from_a_comma_to_a_paragraph(voice):
    def longest_silence(text):
        loud = np.flatnonzero(voice.generate(text).power_db > -20)
        return np.diff(loud).max()

    comma, stop, paragraph = (longest_silence(f"Well{m}Mary ran.") for m in (", ", ". ", ".\n\n"))
    assert 20 < comma < stop - 40 < paragraph - 80


def test_a_chapter_starts_after_as_little_work_as_a_sentence(voice, monkeypatch):
    pronounced = []
    own = phrasing.FrontEnd.phrase
    monkeypatch.setattr(phrasing.FrontEnd, "phrase", lambda *a: pronounced.append(a[1]) or own(*a))
    first = next(voice.stream("Good morning. " + "And so it goes on. " * 5000))
    assert len(list(filter(None, pronounced))) <= 2
    assert np.array_equal(first, voice.say("Good morning.").wave)


def test_a_recording_is_aligned_with_its_text_and_is_likelier_under_it():
    texts = [*parse_transcripts((DEMO / "transcripts.tsv").read_text(), "demo").values()][:8]
    paths = sorted((DEMO / "ljspeech").iterdir())[:8]
    # On so little speech, the default trees are too small to tell phones apart.
    voice = train_voice(paths, texts, generation="paper", mdl_factor=0.1, iterations=2)
    path, text = paths[0], texts[0]
    phones = voice.align(path, text)
    assert tuple(phone.text for phone in phones) == voice.label(text).phones
    assert phones[-1].end == pytest.approx(soundfile.info(path).duration, abs=0.02)
    assert np.argmax([voice.log_probability(path, each) for each in texts]) == 0
