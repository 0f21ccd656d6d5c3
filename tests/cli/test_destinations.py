"""Where `convert` writes, and what it may replace."""

import io
import shutil
import subprocess
import time

import numpy as np
import pytest
import soundfile
from product import COMMAND, DEMO, ROOT, hmmvc, refusal

from hmmvc_core.speech.audio import read_audio
from hmmvc_core.storage.output_folder import RECORD, OutputFolder

MODELS = ROOT / "tests" / "fixtures" / "format-1"
CONVERT = "convert", MODELS / "converter.h5"
WAVE, RATE = soundfile.read(DEMO / "ljspeech" / "demo_060.flac")


@pytest.fixture(autouse=True)
def _two_days(tmp_path, monkeypatch):
    """Work in a folder where mon/001.flac and tue/001.flac are different recordings."""
    monkeypatch.chdir(tmp_path)
    for day, start in ("mon", 0), ("tue", 8000):
        (tmp_path / day).mkdir()
        soundfile.write(f"{day}/001.flac", WAVE[start : start + 8000], RATE)


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_only_the_same_recordings_output_is_replaced(tmp_path):
    output = tmp_path / "out/001.wav"
    hmmvc(*CONVERT, "mon", "-o", "out")
    first = output.read_bytes()
    hmmvc(*CONVERT, "mon", "-o", "out", "--pitch-shift", 3)
    monday = output.read_bytes()
    assert monday != first
    assert "output of another input" in refusal(*CONVERT, "tue", "-o", "out")
    shutil.copy("tue/001.flac", "mon")
    assert "--overwrite" in refusal(*CONVERT, "mon", "-o", "out")
    assert output.read_bytes() == monday
    hmmvc(*CONVERT, "tue", "-o", "out", "--overwrite")
    assert output.read_bytes() not in (first, monday)


def test_features_are_replaced_by_the_same_rule():
    convert = "convert", MODELS / "features-lse.h5", "a.npy", "-o", "out"
    frames = np.load(MODELS / "expected.npz")["frames"]
    np.save("a.npy", frames)
    hmmvc(*convert)
    hmmvc(*convert)
    np.save("a.npy", frames[::-1])
    assert "output of another input" in refusal(*convert)


def test_an_edited_output_is_kept(tmp_path):
    hmmvc(*CONVERT, "mon", "-o", "out")
    output = tmp_path / "out/001.wav"
    output.write_bytes(edited := output.read_bytes()[:-200] + bytes(200))
    assert "edited since" in refusal(*CONVERT, "mon", "-o", "out")
    assert output.read_bytes() == edited


def test_no_option_writes_over_an_input_or_among_a_runs_results(tmp_path):
    (tmp_path / "run/.hmmvc").mkdir(parents=True)
    (tmp_path / "run/.hmmvc/ledger.json").write_text("{}")
    convert = *CONVERT, "--overwrite"
    assert "one of the inputs" in refusal(*convert, "mon/001.flac", "-o", "mon/001.flac")
    assert "inside the input" in refusal(*convert, "mon", "-o", "mon/new")
    assert "results of the run" in refusal(*convert, "mon", "-o", "run/converted")
    assert "results of the run" in refusal(*convert, "mon", "-o", "run/systems/lse/a.wav")
    assert "can be written to" in refusal(*convert, "mon", "-o", "tue/001.flac/out")
    hmmvc(*convert, "mon", "-o", "run/mine")


def test_files_of_one_name_keep_their_folders(tmp_path):
    hmmvc(*CONVERT, "mon", "tue", "-o", "out")
    assert names(tmp_path / "out") == [RECORD, "mon", "mon/001.wav", "tue", "tue/001.wav"]
    assert "takes one output" in refusal(*CONVERT, "mon", "tue", "-o", "both.wav")


@pytest.mark.parametrize(
    ("name", "mark"),
    [("a.wav", b"WAVE"), ("a.FLAC", b"fLaC"), ("a.mp3", b"ID3"), ("a.opus", b"OpusHead")],
)
def test_the_names_ending_chooses_the_format(tmp_path, name, mark):
    hmmvc(*CONVERT, "mon", "-o", name)
    assert mark in (tmp_path / name).read_bytes()[:40]
    assert len(read_audio(tmp_path / name, RATE).wave) == 8000


def test_an_ending_that_cannot_be_written_is_no_folders_name():
    assert ".flac" in refusal(*CONVERT, "mon", "-o", "a.wma")


def test_a_pipe_gives_what_files_give(tmp_path):
    hmmvc(*CONVERT, "mon", "-o", "a.wav")
    recording = (tmp_path / "mon/001.flac").read_bytes()
    command = [*COMMAND, *CONVERT, "-", "-o", "-"]
    piped = subprocess.run(command, input=recording, capture_output=True, check=True).stdout
    np.testing.assert_array_equal(read_audio(io.BytesIO(piped)).wave, soundfile.read("a.wav")[0])


def test_the_next_run_removes_what_a_killed_one_left(tmp_path):
    soundfile.write("long.flac", np.tile(WAVE, 200), RATE)
    with subprocess.Popen([*COMMAND, *CONVERT, "long.flac", "-o", "out"]) as process:
        while not any(tmp_path.glob("out/*.part/lock")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    hmmvc(*CONVERT, "mon", "-o", "out")
    assert names(tmp_path / "out") == [RECORD, "001.wav"]


def test_commands_can_share_a_folder(tmp_path):
    with OutputFolder.opened(tmp_path / "out", overwrite=False) as other:

        def write(path):
            path.parent.mkdir()
            path.write_text("whole")
            hmmvc(*CONVERT, "mon", "-o", "out")

        other.put("other.wav", "a text", write)
    assert names(tmp_path / "out") == [RECORD, "001.wav", "other.wav"]
    hmmvc(*CONVERT, "mon", "-o", "out")
