"""Training on recordings that are not the same sentences. They are the demo's, so synthetic."""

import shutil

import numpy as np
import pytest
import soundfile
from encoders import save_tiny_encoder
from product import DEMO, QUICK, hmmvc, refusal, rows

from hmmvc_core import pretrained


def folder_of(folder, voice, numbers, names=None):
    folder.mkdir()
    for number, name in zip(numbers, names or numbers, strict=True):
        shutil.copy(DEMO / voice / f"demo_{number:03}.flac", folder / f"{name:03}.flac")
    return folder


def joined(path, voice, numbers):
    waves = [soundfile.read(DEMO / voice / f"demo_{number:03}.flac")[0] for number in numbers]
    soundfile.write(path, np.concatenate([np.pad(wave, 3000) for wave in waves]), 16_000)
    return path


def train(tmp_path, sources, targets, *options, target_names=None):
    source = folder_of(tmp_path / "source", "ljspeech", sources)
    target = folder_of(tmp_path / "target", "john", targets, target_names)
    printed = hmmvc("train", source, target, *QUICK, *options, "-o", tmp_path / "run")
    return " ".join(printed.split()), rows(tmp_path / "run/metrics.csv")[0]


def test_without_pairs_the_voice_is_scored_and_no_distortion_is_given(tmp_path):
    printed, row = train(tmp_path, range(1, 8), range(11, 17))
    assert "Trained unpaired, on 6 utterances of the source and 6 of the target." in printed
    assert (row["train_pairs"], row["mcd_db"]) == ("0", "")
    assert abs(float(row["pitch_offset_semitones"])) < 1.5
    assert 0.7 < float(row["audio_gv_ratio"]) < 1.4
    assert float(row["voice_distance"]) < 5
    assert (tmp_path / "run/converted/007.wav").exists()


def test_the_only_pairs_can_be_held_out_to_give_a_distortion(tmp_path):
    printed, row = train(tmp_path, [1, 2, 3, 4, 5, 9], [9, 11, 12, 13, 14, 15])
    assert "Trained unpaired, on 5 utterances" in printed
    assert float(row["mcd_db"]) < 7.5
    assert (tmp_path / "run/converted/009.wav").exists()


@pytest.mark.parametrize(
    ("sources", "targets", "expected"),
    [
        (
            range(1, 8),
            [1, 2, 3, 4, 11],
            "3 pairs, and unpaired on 3 utterances of the source and 1 of the target: 005, 006",
        ),
        (range(1, 5), range(1, 9), "3 pairs, and unpaired on 0 utterances of the source and 4"),
    ],
)
def test_true_pairs_and_the_rest_are_both_used(tmp_path, sources, targets, expected):
    assert expected in train(tmp_path, sources, targets)[0]


def test_names_that_agree_by_chance_are_not_trusted(tmp_path):
    printed, row = train(
        tmp_path, range(1, 10), range(21, 30), "--test", 3, target_names=range(1, 10)
    )
    assert "Not used as pairs, as the two recordings are evidently different" in printed
    assert "Trained unpaired, on 6 utterances" in printed
    assert (row["mcd_db"], row.get("audio_mcd_db", "")) == ("", "")
    assert float(row["voice_distance"]) < 5


def test_long_recordings_are_cut_and_a_piece_is_held_out(tmp_path):
    source = joined(tmp_path / "mine.wav", "ljspeech", range(1, 8))
    target = joined(tmp_path / "theirs.wav", "john", range(11, 18))
    assert "Trained unpaired" in hmmvc("train", source, target, *QUICK, "-o", tmp_path / "run")
    [converted] = (tmp_path / "run/converted").iterdir()
    assert converted.name.startswith("mine-000")
    assert 2 <= soundfile.info(converted).duration <= 7
    assert float(rows(tmp_path / "run/metrics.csv")[0]["voice_distance"]) < 5


def test_only_the_sources_utterances_can_be_held_out(tmp_path):
    source = folder_of(tmp_path / "source", "ljspeech", [1, 2])
    target = folder_of(tmp_path / "target", "john", [11, 12, 13])
    command = ["train", source, target, "-o", tmp_path / "run"]
    assert "only the source's 2 utterances" in refusal(*command, "--test", 3)
    assert "leaves none of source" in refusal(*command, "--test", 2)
    assert "only 3 of 3 are left" in refusal(*command, "--train", 4)


def test_a_target_alone_gives_a_model_for_any_speaker(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    encoder = save_tiny_encoder(tmp_path / "tiny")
    target, run = joined(tmp_path / "voice.wav", "john", range(1, 7)), tmp_path / "run"
    assert "No source was given" in hmmvc("train", target, "--encoder", encoder, "-o", run)
    assert rows(run / "metrics.csv")[0]["method"] == "match"
    assert "~/tiny" in hmmvc("info", run)
    assert str(tmp_path).encode() not in (run / "model.h5").read_bytes()
    recording = DEMO / "ljspeech/demo_020.flac"
    hmmvc("convert", run, recording, "-o", tmp_path / "out.wav")
    assert soundfile.info(tmp_path / "out.wav").frames == soundfile.info(recording).frames


def test_match_is_scored_beside_other_methods_and_its_encoder_can_be_swept(corpus, tmp_path):
    encoders = [save_tiny_encoder(tmp_path / name, seed) for seed, name in enumerate("ab")]
    options = ["--method", "lse", "match", "--encoder", *encoders, "--test", 1, "--export"]
    hmmvc("train", *corpus, *options, "-o", tmp_path / "run")
    table = rows(tmp_path / "run/metrics.csv")
    assert [row["system"] for row in table] == ["lse", "match_encoder-a", "match_encoder-b"]
    assert len({float(row["mcd_db"]) for row in table}) == 3


def test_a_target_alone_needs_match_and_match_needs_its_extra(corpus, tmp_path, monkeypatch):
    command = ["train", corpus[1], "-o", tmp_path / "run"]
    assert "lse learns from a source speaker too" in refusal(*command, "--method", "lse")
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    message = refusal(*command)
    assert "'.[neural]'" in message
    assert "hmmvc train SOURCE TARGET" in message
    assert not (tmp_path / "run/model.h5").exists()
