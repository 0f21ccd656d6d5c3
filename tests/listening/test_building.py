from collections import Counter

import numpy as np
import pyloudnorm
import pytest
import soundfile
from listening.tones import build, record
from product import hmmvc

from hmmvc_core.errors import InputError
from hmmvc_core.listening.design import Key, choose_sentences, latin_square
from hmmvc_core.listening.sources import find_systems
from hmmvc_core.storage.ledger import Ledger


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("n_systems", "n_stems"), [(1, 1), (2, 7), (3, 50), (5, 3), (30, 50)])
def test_the_design_is_balanced_within_and_across_listeners(n_systems, n_stems):
    systems, stems = [f"system{i}" for i in range(n_systems)], [f"s{i}" for i in range(n_stems)]
    sentences = choose_sentences(stems, 20, n_systems, np.random.default_rng(0))
    clips = {(system, stem): f"{system}{stem}" for system in systems for stem in sentences}
    lists = latin_square(systems, sentences, clips, dict.fromkeys(sentences, "reference"))

    asked = Counter(trial.id for trials in lists for trial in trials)
    assert list(asked.values()) == [1] * 2 * len(clips)
    for trials in lists:
        assert len({(trial.question, trial.sentence) for trial in trials}) == 2 * len(sentences)
        shares = Counter((trial.question, trial.system) for trial in trials)
        assert set(shares.values()) == {max(len(sentences) // n_systems, 1)}
        assert len({trial.clip for trial in trials}) == len(trials) or n_systems == 1


def test_listeners_get_nothing_that_names_a_system(tmp_path):
    ours, peer = record(tmp_path / "ourvoice"), record(tmp_path / "peervoice", hz=300, rate=22_050)
    key = build(tmp_path / "test", ours, peer, target=record(tmp_path / "t", 9, prefix="p225_"))
    assert key.systems == ["ourvoice", "peervoice", "natural"]
    for path, content in snapshot(tmp_path / "test/page").items():
        for secret in (b"ourvoice", b"peervoice", b'"natural"', b"p225"):
            assert secret not in content + path.name.encode()
    audio = tmp_path / "test/page/audio"
    assert {soundfile.info(path).samplerate for path in audio.iterdir()} == {22_050}
    trials = [trial for trials in key.lists for trial in trials]
    rated = {(audio / f"{t.clip}.wav").read_bytes() for t in trials if t.system == "natural"}
    references = {(audio / f"{t.reference}.wav").read_bytes() for t in trials if t.reference}
    assert references
    assert not references & rated


def test_clips_are_equally_loud_and_none_clips(tmp_path):
    quiet = record(tmp_path / "quiet", 2, hz=100, gain=1e-5, seconds=1)
    loud = record(tmp_path / "loud", 2, hz=3000, gain=1.5, seconds=1)
    wave, rate = soundfile.read(quiet / "s0.wav")
    wave[100] *= 60
    soundfile.write(quiet / "s0.wav", wave, rate, "FLOAT")
    build(tmp_path / "test", quiet, loud)
    waves = [soundfile.read(path)[0] for path in (tmp_path / "test/page/audio").iterdir()]
    assert np.ptp([pyloudnorm.Meter(rate).integrated_loudness(wave) for wave in waves]) < 0.05
    assert 0.9 < np.abs(waves).max() < 0.99


def test_runs_and_folders_become_systems_with_distinct_names(tmp_path):
    folders = {
        "a/lse": "a/systems/lse/converted",
        "ml": "a/systems/ml/converted",
        "b/lse": "b/systems/lse/converted",
        "gmm": "b/systems/gmm/converted",
        "voice": "voice/synthesized",
        "c": "c/converted",
        "states=3": "states=3",
        "peer": "plain",
    }
    for folder in [*folders.values(), "a/converted", "voice/systems/only/synthesized"]:
        (tmp_path / folder).mkdir(parents=True)
    sources = [str(tmp_path / name) for name in ("a", "b", "voice", "c/converted", "states=3")]
    found = find_systems([*sources, f"peer={tmp_path / 'plain'}"])
    assert found == {name: tmp_path / folder for name, folder in folders.items()}
    with pytest.raises(InputError, match=r"is taken\. Give another, as NAME="):
        find_systems([sources[2], sources[2]])


def test_building_again_changes_nothing_and_another_test_is_refused(tmp_path):
    source, folder = record(tmp_path / "a"), tmp_path / "test"
    assert build(folder, source, n_sentences=3) == Key.of(folder)
    before = snapshot(folder)
    build(folder, source, n_sentences=3)
    with pytest.raises(InputError, match="another listening test"):
        build(folder, source, n_sentences=4)
    assert snapshot(folder) == before


def test_files_of_the_user_and_of_a_run_are_left_alone(tmp_path):
    source = record(tmp_path / "a")
    (tmp_path / "site/page").mkdir(parents=True)
    (tmp_path / "site/page/index.html").write_text("mine")
    Ledger.of(tmp_path / "run").publish([{"model.h5": b"model"}], 1, "outputs")
    before = snapshot(tmp_path)
    for folder, message in [("site", "index.html"), ("run", "holds a run")]:
        with pytest.raises(InputError, match=message):
            build(tmp_path / folder, source)
    assert snapshot(tmp_path) == before


def test_unusable_folders_are_named(tmp_path):
    source = record(tmp_path / "a")
    with pytest.raises(InputError, match=r"s\d.wav: it is silent"):
        build(tmp_path / "test", source, record(tmp_path / "silent", gain=0))
    with pytest.raises(InputError, match="other: it shares no sentence"):
        build(tmp_path / "test", source, record(tmp_path / "other", prefix="x"))
    with pytest.raises(InputError, match="absent: there is no such folder"):
        build(tmp_path / "test", source, tmp_path / "absent")


@pytest.mark.parametrize(("n_sentences", "is_warned"), [(2, True), (3, False)])
def test_fewer_sentences_than_systems_are_pointed_out(n_sentences, is_warned, tmp_path):
    folders = [record(tmp_path / f"{hz}", n_sentences, hz=hz) for hz in (200, 300, 400)]
    printed = hmmvc("listen", "build", *folders, "-o", tmp_path / "test")
    assert ("no listener rates all 3" in printed) == is_warned
