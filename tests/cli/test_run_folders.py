"""Nothing of the user's, and no result of other inputs, is replaced without --overwrite."""

import json
import shutil

import pytest
from product import DEMO, QUICK, hmmvc, outputs, refusal

from hmmvc_core.storage.origins import origins_in, replaced_kinds


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@pytest.fixture
def speakers(trained):
    return trained.parent / "source", trained.parent / "target"


def test_another_experiments_folder_is_refused_without_overwrite(run, speakers):
    before, (source, target) = outputs(run), speakers
    voice = ["voice", source, "--transcripts", DEMO / "transcripts.tsv", "-o", run]
    backwards = ["train", target, source, *QUICK, "--train", 3, "-o", run]
    for command in (voice, backwards):
        assert "another experiment's converter" in refusal(*command)
    assert outputs(run) == before
    hmmvc(*backwards, "--overwrite")
    assert outputs(run)["model.h5"] != before["model.h5"]


def test_two_speakers_who_read_the_same_texts_are_two_experiments():
    def origins(recording):
        config = {"conversion": None, "voice": {"audio": "me"}}
        return origins_in({"config": config, "inputs": {"me/1.txt": "a", "me/1.WAV": recording}})

    assert replaced_kinds(origins("b"), origins("c")) == ["voice"]
    assert replaced_kinds(origins("b"), origins("b")) == []


def test_clean_after_a_dry_run_keeps_what_the_outputs_came_from(run, speakers, tmp_path):
    config, before = tmp_path / "other.yaml", sorted(run.glob(".hmmvc/*/*.h5"))
    config.write_text(f"conversion: {{source: {speakers[0]}, target: {speakers[1]}, test: 3}}")
    hmmvc("run", config, "-o", run, "--", "-n", "-p")
    hmmvc("clean", run)
    assert sorted(run.glob(".hmmvc/*/*.h5")) == before


def test_an_edited_output_is_noticed_and_kept(run, speakers):
    command = ["train", *speakers, "--test", 2, "-o", run]
    before = outputs(run)
    (run / "model.h5").write_text("x")
    assert "model.h5: hmmvc did not make this file, or it was edited" in refusal(*command)
    assert (run / "model.h5").read_text() == "x"
    hmmvc(*command, "--overwrite")
    assert outputs(run) == before


def test_outputs_never_go_among_the_inputs(corpus, tmp_path):
    source, target = corpus
    inside = source.rename(tmp_path / "converted")
    assert "among the inputs" in refusal("train", inside, target, "-o", tmp_path)
    for link in ("a/converted", "b/systems/lse/converted"):
        (tmp_path / link).parent.mkdir(parents=True)
        (tmp_path / link).symlink_to(target)
        assert "among the inputs" in refusal("train", inside, target, "-o", tmp_path / link[0])


def test_a_damaged_ledger_is_refused_with_the_way_out(run, speakers):
    (run / ".hmmvc" / "ledger.json").write_text("")
    assert "is damaged. Delete it" in refusal("train", *speakers, "-o", run)


def test_a_folder_of_the_first_release_is_known_and_runs_again(corpus, tmp_path):
    """That release kept absolute paths in run.json, and no origins in its ledger."""
    run, (source, target) = tmp_path / "run", corpus
    (run / ".hmmvc" / "fit").mkdir(parents=True)
    conversion = {"source": str(source), "target": str(target), "speakers": None}
    inputs = {str(folder / name): h for folder in corpus for name, h in outputs(folder).items()}
    config = {"conversion": conversion, "voice": None}
    (run / "run.json").write_text(json.dumps({"config": config, "inputs": inputs}))
    for name in ("model.h5", ".hmmvc/fit/0123456789abcdef0123.h5"):
        shutil.copy(DEMO.parents[1] / "tests/fixtures/format-1/converter.h5", run / name)
    hashes = {name: [sha256] for name, sha256 in outputs(run).items()}
    ledger = {"purpose": "a run", "edition": 1, "complete_for": "0123", "hashes": hashes}
    (run / ".hmmvc" / "ledger.json").write_text(json.dumps(ledger))
    (run / ".hmmvc" / "plan.json").write_text('{"workers": {}, "jobs": []}')

    assert "another experiment's converter" in refusal("train", target, source, "-o", run)
    hmmvc("train", source, target, *QUICK, "-o", run)
    assert len(list(run.glob(".hmmvc/fit/*"))) == 1


def test_stray_snakemake_profiles_change_nothing(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("default", "profiles/default", "mine"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "config.yaml").write_text("dry-run: true\n")
    monkeypatch.setenv("SNAKEMAKE_PROFILE", str(tmp_path / "mine"))
    hmmvc(*train)
    assert (train[-1] / "model.h5").exists()
