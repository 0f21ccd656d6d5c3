"""`convert` and `score` on recordings as people have them."""

import json
import struct

import numpy as np
import pytest
import soundfile
import soxr
from product import DEMO, hmmvc, refusal, rows

import hmmvc as api

RATE = 16_000
WAVE, _ = soundfile.read(DEMO / "ljspeech" / "demo_060.flac")
WAVE *= 0.3 / np.abs(WAVE).max()
NOISE = np.random.default_rng(0).normal(size=len(WAVE))


def at(rate):
    return soxr.resample(WAVE, RATE, rate), rate


# The file's name, what `soundfile.write` is given, and how far from the plain file's its
# conversion may be, in dB. WORLD's own noise puts any two renderings about 1.5 dB apart.
SAVED = {
    "24-bit.wav": ((WAVE, RATE, "PCM_24"), 2),
    "float.WAV": ((WAVE, RATE, "FLOAT"), 2),
    "extensible.wav": ((WAVE, RATE, "PCM_32", None, "WAVEX"), 2),
    "rf64.wav": ((WAVE, RATE, "DOUBLE", None, "RF64"), 2),
    "apple.aiff": ((WAVE, RATE), 2),
    "vorbis.ogg": (at(44_100), 3.5),
    "mpeg.mp3": (at(44_100), 3.5),
    "22k.flac": (at(22_050), 2.5),
    "48k.wav": (at(48_000), 2.5),
    "96k.wav": (at(96_000), 2.5),
    "8k.wav": (at(8000), 4.5),
    "inverted stereo.wav": ((np.column_stack([WAVE, -WAVE]), RATE), 2),
    "right only.wav": ((np.column_stack([0 * WAVE, WAVE]), RATE), 2),
    "centre of six.wav": ((np.outer(WAVE, [0, 0, 1, 0, 0, 0]), RATE), 2),
    "very quiet.wav": ((WAVE / 1000, RATE, "FLOAT"), 2),
    "very loud.wav": ((WAVE * 30_000, RATE, "FLOAT"), 2),
    "offset.wav": ((WAVE + 0.4, RATE), 2),
}
EXTREME = {
    "one sample": WAVE[9000:9001],
    "milliseconds": WAVE[9000:9050],
    "silence": np.zeros(RATE),
    "constant": np.full(RATE, 0.5),
    "noise": NOISE / 10,
    "clipped": np.clip(WAVE * 30, -1, 1),
    "in a room": WAVE + NOISE / 100,
    "long pause": np.concatenate([WAVE, np.zeros(22 * RATE), WAVE]),
    "very high": soxr.resample(WAVE, RATE, RATE // 3),
    "very low": soxr.resample(WAVE[:RATE], RATE, RATE * 4),
}


@pytest.fixture(scope="module")
def converted(trained, tmp_path_factory):
    folder, output = tmp_path_factory.mktemp("recordings"), tmp_path_factory.mktemp("converted")
    for name, (content, _) in SAVED.items():
        soundfile.write(folder / name, *content)
    for name, wave in (EXTREME | {"plain": WAVE}).items():
        soundfile.write(folder / f"{name}.wav", wave, RATE)
    plain = (folder / "plain.wav").read_bytes()
    unknown = struct.pack("<I", 2**32 - 1)  # As a program that writes to a pipe leaves the sizes.
    (folder / "piped.wav").write_bytes(plain[:4] + unknown + plain[8:40] + unknown + plain[44:])
    hmmvc("convert", trained / "model.h5", folder, "-o", output)
    return lambda name: soundfile.read(output / f"{name.partition('.')[0]}.wav")


@pytest.mark.xdist_group("recordings")
@pytest.mark.parametrize("name", [*SAVED, "piped.wav"])
def test_the_same_speech_saved_in_another_way_converts_alike(converted, name):
    limit = SAVED[name][1] if name in SAVED else 0.01
    assert api.score(converted(name), converted("plain")).mcd_db < limit
    assert len(converted(name)[0]) == pytest.approx(len(WAVE), abs=RATE / 200)


@pytest.mark.xdist_group("recordings")
@pytest.mark.parametrize("name", EXTREME)
def test_output_keeps_its_length_and_loudness_and_never_clips(converted, name):
    wave, _ = converted(name)
    assert len(wave) == len(EXTREME[name])
    assert np.abs(wave).max() < 0.99
    if name != "clipped":
        assert wave.std() == pytest.approx(EXTREME[name].std(), rel=0.1, abs=1e-4)


def test_a_long_recording_has_no_seams(trained):
    converter = api.load(trained / "model.h5")
    sentence = np.pad(WAVE, (0, -len(WAVE) % 80))
    alone = converter.convert(sentence, RATE)
    for part in converter.convert(np.tile(sentence, 10), RATE).wave.reshape(10, -1):
        assert api.score((part, RATE), alone).mcd_db < 3.5
        assert np.abs(np.diff(part)).max() < 2 * np.abs(np.diff(alone.wave)).max()


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "ogg", "mp3"])
def test_a_batch_finishes_its_good_files_and_names_a_truncated_one(trained, tmp_path, suffix):
    good, bad = tmp_path / "good.wav", tmp_path / f"bad.{suffix}"
    soundfile.write(good, WAVE[:8000], RATE)
    soundfile.write(bad, WAVE, RATE)
    bad.write_bytes(bad.read_bytes()[: bad.stat().st_size * 2 // 3])
    message = refusal("convert", trained / "model.h5", bad, good, "x.wav", "-o", tmp_path / "out")
    assert f"bad.{suffix}: it is" in message
    assert "truncated" in message
    assert "x.wav: No such file" in message
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["good.wav"]


def test_convert_and_score_agree_with_the_run(trained, tmp_path):
    source, target = trained.parent / "source", trained.parent / "target"
    hmmvc("convert", trained / "model.h5", *sorted(source.iterdir())[-2:], "-o", tmp_path)
    for path in (trained / "converted").iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()
    scores = json.loads(hmmvc("score", tmp_path, target, "--json"))
    expected = float(rows(trained / "metrics.csv")[0]["audio_mcd_db"])
    assert scores["mcd_db"] == pytest.approx(expected, abs=1e-3)
    assert scores["mcd_db"] < json.loads(hmmvc("score", source, target, "--json"))["mcd_db"] - 1


@pytest.mark.parametrize(
    ("options", "how"),
    [
        ([], {}),
        (["--renderer", "world"], {"renderer": "world"}),
        (["--keep-melody", "--pitch-shift", "2"], {"keep_melody": True, "pitch_shift": 2}),
    ],
)
def test_the_command_and_python_give_the_same_sound(trained, tmp_path, options, how):
    path = DEMO / "ljspeech" / "demo_060.flac"
    hmmvc("convert", trained, path, "-o", tmp_path / "out.wav", *options)
    written, converter = soundfile.read(tmp_path / "out.wav")[0], api.load(trained / "model.h5")
    asked = converter.convert(*soundfile.read(path), api.Rendering(**how)).wave
    np.testing.assert_allclose(written, asked, atol=2**-14)
    assert np.allclose(written, converter.convert(*soundfile.read(path)).wave, atol=0.01) != bool(
        how
    )


def test_the_workflow_hands_the_targets_fine_detail_to_the_renderer(trained):
    assert api.load(trained / "model.h5").parameters.renderers.hybrid.detail.slopes.any()


def test_the_resamplers_edge_stays_out_of_scores():
    assert api.score(at(48_000), (WAVE, RATE)).mcd_db < 0.3


def test_every_choice_of_rendering_is_an_option_of_convert():
    options = hmmvc("convert", "--help").replace("-", "_")
    assert [name for name in vars(api.Rendering()) if f"__{name}" not in options] == []
