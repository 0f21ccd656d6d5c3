"""Corpora as people have them, and corpora that must be refused."""

import json
import shutil
import unicodedata

import numpy as np
import pytest
import soundfile
import soxr
from product import DEMO, QUICK, copy_corpus, hmmvc, refusal, rows

from hmmvc_core.mapping.methods import METHODS


def resave(path, rate, suffix=".wav", *, fill_band=False):
    wave, own_rate = soundfile.read(path)
    wave = 0.5 * soxr.resample(wave, own_rate, rate)
    if fill_band:  # With breath that follows the speech, as a recording at this rate would have.
        wave *= 1 + 0.05 * np.random.default_rng(0).normal(size=len(wave))
    path.unlink()
    soundfile.write(path.with_suffix(suffix), wave, rate)


def test_awkward_names_subfolders_and_strays(tmp_path):
    source, target = copy_corpus(tmp_path / "a {b} 'c' $d", 6)
    stems = ["1 one", "2.two", "3 {three}", "4 é", "=5<script>"]
    for folder, prefix, form in [(source, "p225_", "NFC"), (target, "p226_", "NFD")]:
        (folder / "sub").mkdir()
        for path, stem in zip(sorted(folder.glob("*.flac")), stems, strict=False):
            path.rename(folder / "sub" / unicodedata.normalize(form, f"{prefix}{stem}.FLAC"))
        for stray in ["notes.txt", ".DS_Store", "._p225_1 one.flac"]:
            (folder / stray).write_text("not audio")
    (target / "demo_006.flac").unlink()
    run = source.parent / "run {1}"

    printed = hmmvc("train", source, target, *QUICK, "-o", run)

    assert "without a partner: demo_006" in printed
    assert rows(run / "metrics.csv")[0]["train_pairs"] == "4"
    assert [path.name for path in (run / "converted").iterdir()] == ["p225_=5<script>.wav"]
    assert "=5<script>" not in (run / "report.html").read_text()


@pytest.mark.parametrize(
    ("rates", "fill_band", "expected"),
    [
        ([44_100, 48_000, 8000, 96_000, 48_000], True, 44_100),
        ([8000] * 5, False, 8000),
        ([96_000] * 5, True, 48_000),
        ([48_000] * 5, False, 16_000),  # The demo's sound ends at 8 kHz, however it is saved.
    ],
)
def test_the_output_has_the_usual_rate_of_the_sound(corpus, train, rates, fill_band, expected):
    for folder in corpus:
        for path, rate in zip(sorted(folder.iterdir()), rates, strict=True):
            resave(path, rate, fill_band=fill_band)
    hmmvc(*train)
    info = soundfile.info(train[-1] / "converted" / "demo_005.wav")
    assert info.samplerate == expected
    assert info.duration == pytest.approx(
        soundfile.info(corpus[0] / "demo_005.wav").duration, abs=0.005
    )
    assert float(rows(train[-1] / "metrics.csv")[0]["audio_mcd_db"]) < 9


def test_two_pairs_with_32_states_give_finite_models_and_a_remark(corpus, tmp_path):
    methods = [name for name, method in METHODS.items() if method.needs_source]
    options = ["--train", 2, "--test", 1, "--states", 32, "--method", *methods]
    printed = hmmvc("train", *corpus, *options, "-o", tmp_path / "run")
    assert "little data for 32 states" in printed
    scores = {row["method"]: row["audio_mcd_db"] for row in rows(tmp_path / "run" / "metrics.csv")}
    assert list(scores) == methods
    assert np.isfinite(np.array([*scores.values()], float)).all()


def test_nothing_need_be_held_out(corpus, tmp_path):
    hmmvc("train", *corpus, "--method", "lse", "--test", 0, "-o", tmp_path / "run")
    [row] = rows(tmp_path / "run" / "metrics.csv")
    assert (row["train_pairs"], row["mcd_db"], row["gv_ratio"]) == ("5", "", "")
    assert (tmp_path / "run" / "model.h5").exists()


def test_a_pair_of_different_sentences_is_named_and_left_out(tmp_path):
    source, target = copy_corpus(tmp_path, 12)
    (target / "demo_011.flac").replace(target / "demo_004.flac")
    printed = hmmvc("train", source, target, *QUICK, "-o", tmp_path / "run")
    assert "different sentences: demo_004." in printed
    assert rows(tmp_path / "run" / "metrics.csv")[0]["train_pairs"] == "9"


def test_a_copy_of_a_test_recording_stays_out_of_training(corpus, train):
    shutil.copy(corpus[1] / "demo_005.flac", corpus[1] / "demo_000.flac")
    soundfile.write(corpus[0] / "demo_000.wav", *soundfile.read(corpus[0] / "demo_005.flac"))
    assert "copies or takes of test recordings: demo_000." in hmmvc(*train)
    assert rows(train[-1] / "metrics.csv")[0]["train_pairs"] == "4"


def test_a_copy_among_the_first_few_does_not_make_them_too_few(corpus, train):
    for folder in corpus:
        shutil.copy(folder / "demo_005.flac", folder / "demo_000.flac")
    assert "takes of test recordings: demo_000." in hmmvc(*train, "--train", 3)


def test_files_that_a_bulk_rename_numbered_are_not_takes(corpus, train):
    for folder in corpus:
        for number, path in enumerate(sorted(folder.iterdir()), 1):
            path.rename(folder / f"talk1 ({number}).flac")
    assert "takes of test" not in hmmvc(*train)


def test_takes_of_a_test_recording_stay_out_of_training_by_name_or_by_sound(corpus, train):
    for folder in corpus:
        wave, rate = soundfile.read(folder / "demo_005.flac")
        soundfile.write(folder / "demo_000.wav", np.convolve(wave, [0.3, -0.1], "same"), rate)
        (folder / "demo_005.flac").rename(folder / "demo_005_mic2.flac")
        (folder / "demo_004.flac").rename(folder / "demo_005_mic1.flac")
    assert "takes of test recordings: demo_000, demo_005_mic1." in hmmvc(*train)
    assert rows(train[-1] / "metrics.csv")[0]["train_pairs"] == "3"


def test_held_out_pairs_that_are_wrong_or_silent_are_named_and_not_scored(tmp_path):
    source, target = copy_corpus(tmp_path, 9)
    shutil.copy(DEMO / "john" / "demo_020.flac", target / "demo_008.flac")
    soundfile.write(target / "demo_009.flac", np.zeros(32_000), 16_000)
    printed = hmmvc("train", source, target, *QUICK, "--test", 4, "-o", tmp_path / "run")
    assert "different sentences: demo_008." in printed
    assert "is silent: demo_009." in printed
    scored = (tmp_path / "run" / "scores.csv").read_text()
    assert [f"demo_00{n}" in scored for n in (6, 7, 8, 9)] == [True, True, False, False]


def test_outputs_mirror_folders_and_a_rival_takes_its_given_name(corpus, train):
    for folder in corpus:
        for chapter, path in enumerate(sorted(folder.iterdir())):
            (folder / f"ch{chapter}").mkdir()
            path.rename(folder / f"ch{chapter}" / "01.flac")
    rivals = train[-1].parent / "rival"
    shutil.copytree(corpus[0], rivals)
    hmmvc(*train, "--compare", f"theirs={rivals}")
    assert (train[-1] / "converted" / "ch4" / "01.wav").exists()
    assert [row["method"] for row in rows(train[-1] / "metrics.csv")] == ["lse", "theirs"]


def test_every_problem_is_listed_at_once_before_any_work(tmp_path):
    source, target = copy_corpus(tmp_path, 10)
    (source / "demo_001.flac").write_bytes(b"")
    (source / "demo_002.flac").write_text("not audio")
    (target / "demo_002.flac").write_bytes((target / "demo_002.flac").read_bytes()[:9000])
    soundfile.write(target / "demo_003.flac", np.zeros(32_000), 16_000)
    soundfile.write(
        target / "demo_004.flac", np.random.default_rng(0).normal(0, 0.01, 32_000), 16_000
    )
    (source / "demo_005.flac").unlink()
    soundfile.write(source / "demo_005.wav", np.full(9000, np.nan), 16_000, "FLOAT")
    shutil.copy(source / "demo_006.flac", source / "demo_006.ogg")
    (source / "demo_007.flac").unlink()
    (source / "demo_007.flac").symlink_to("nowhere")

    message = refusal("train", source, target, *QUICK, "-o", tmp_path / "run")

    for expected in [
        "8 problems",
        "source/demo_001.flac: it is empty",
        "source/demo_002.flac: it is damaged",
        "target/demo_002.flac: it is damaged, truncated",
        "demo_003.flac: it holds no speech",
        "demo_004.flac: it holds no speech",
        "demo_005.wav: it holds NaN",
        "have the same stem, demo_006",
        "demo_007.flac: No such file",
    ]:
        assert expected in message
    assert not list((tmp_path / "run").rglob("*.h5"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--test", 5], "leaves none to train on"),
        (["--test", 6], "cannot hold out 6 of only 5"),
        (["--train", 5, "--test", 1], "only 4 of 5 are left"),
        (["--method", "lse", "virtebi"], "Did you mean viterbi?"),
        (["--states", 0], "at least 1"),
        (["--states", 10**9], "at most 256"),
        (["--pitch-shift", "nan"], "pitch_shift"),
    ],
)
def test_impossible_options_are_refused(corpus, tmp_path, options, expected):
    assert expected in refusal("train", *corpus, *options, "-o", tmp_path / "run")


def test_folders_that_cannot_be_used_are_refused(corpus, tmp_path):
    source = corpus[0]
    assert "no such folder" in refusal("train", source, tmp_path / "x", "-o", tmp_path / "run")
    assert "inside the input folder" in refusal("train", *corpus, "-o", source / "run")
    assert len(list(source.iterdir())) == 5
    (tmp_path / "file").touch()
    assert "Not a directory" in refusal("train", *corpus, "-o", tmp_path / "file" / "run")
    assert "neither a folder nor a recording" in refusal(
        "train", source, tmp_path / "file", "-o", tmp_path / "run"
    )


def test_own_features_stand_in_for_audio(tmp_path):
    rng = np.random.default_rng(0)
    for folder in ("source", "target"):
        (tmp_path / folder).mkdir()
    for index in range(6):
        frames = np.cumsum(rng.normal(size=(200, 5)), axis=0).astype(np.float32) / 20
        np.save(tmp_path / "source" / f"{index}.npy", frames)
        np.repeat(frames + 1, 2, axis=0).tofile(tmp_path / "target" / f"{index}.mgc")
    conversion = {"source": "source", "target": "target", "method": "lse", "states": 1, "test": 1}
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"conversion": conversion}))
    assert "Set features.columns" in refusal("run", config, "-o", tmp_path / "run")

    conversion["features"] = {"columns": 5, "energy_column": True}
    config.write_text(json.dumps({"conversion": conversion, "export": True}))
    hmmvc("run", config, "-o", tmp_path / "run")
    hmmvc("convert", tmp_path / "run/model.h5", tmp_path / "source/5.npy", "-o", tmp_path / "out")

    converted = np.load(tmp_path / "run" / "converted" / "5.npy")
    np.testing.assert_allclose(converted, frames + np.array([0, 1, 1, 1, 1]), atol=0.02)
    np.testing.assert_array_equal(np.load(tmp_path / "out" / "5.npy"), converted)
    path = np.load(tmp_path / "run" / "exported" / "paths" / "0.npy")
    assert np.mean(path[:, 0] == path[:, 1] // 2) > 0.95
