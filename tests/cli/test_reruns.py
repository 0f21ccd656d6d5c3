"""Content decides what runs again, and nothing decides the result but the inputs."""

import hashlib
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import soundfile
from product import COMMAND, DEMO, ROOT, copy_corpus, hmmvc, outputs, refusal, rows, spawn

import hmmvc as api


def configured(folder, **settings):
    conversion = {"source": "source", "target": "target", "method": "lse", "states": 4, "test": 1}
    workers = settings.pop("workers", {})
    config = folder / "config.yaml"
    config.write_text(json.dumps({"conversion": conversion | settings, "workers": workers}))
    return ["run", config, "-o", folder / "run"]


def would_run(command):
    """The first word of each job that a dry run names."""
    return [line.split()[0] for line in hmmvc(*command, "--", "-n").splitlines()]


def test_touching_files_reruns_nothing(corpus, tmp_path):
    command = configured(tmp_path)
    hmmvc(*command)
    for path in tmp_path.rglob("*"):
        os.utime(path, (2e9,) * 2)
    assert would_run(command) == ["Nothing"]
    assert "Nothing to be done" in spawn(*command, "--", "--cores", 1).stderr


def test_a_setting_reruns_its_stage_and_what_follows(corpus, tmp_path):
    hmmvc(*configured(tmp_path))
    after_converting = ["Convert", "Score", "Write", "Write"]
    assert would_run(configured(tmp_path, pitch_shift=2)) == after_converting
    assert would_run(configured(tmp_path, method="ml")) == ["Fit", *after_converting]
    assert would_run(configured(tmp_path, states=5)) == ["Train", "Fit", *after_converting]
    assert "new value of states" in hmmvc(*configured(tmp_path, states=5), "--", "-n")


def test_reinstalling_reruns_nothing_and_new_code_reruns_its_stage(corpus, tmp_path):
    command, install = configured(tmp_path), tmp_path / "install"
    hmmvc(*command)
    for folder in ("src", "workflow"):
        shutil.copytree(ROOT / folder, install / folder, copy_function=shutil.copy)
    environment = os.environ | {"PYTHONPATH": str(install / "src")}
    assert "Nothing to do" in spawn(*command, "--", "-n", env=environment).stdout

    with (install / "src/hmmvc_core/evaluation/distortion.py").open("a") as file:
        file.write("EDITED = True\n")
    lines = spawn(*command, "--", "-n", env=environment).stdout.splitlines()
    assert lines[0] == "Score lse: its code or a library changed"
    assert not any(line.startswith(("Analyse", "Align", "Fit")) for line in lines)


def test_an_older_file_is_noticed_and_analysed_alone_with_the_bytes_of_a_fresh_run(tmp_path):
    source, _ = copy_corpus(tmp_path, 6)
    command = configured(tmp_path, workers={"shard_size": 2})
    hmmvc(*command)
    recording, status = source / "demo_003.flac", (source / "demo_003.flac").stat()
    soundfile.write(recording, *soundfile.read(recording, start=900))
    os.utime(recording, ns=(status.st_atime_ns, status.st_mtime_ns - 10**15))
    assert "changed demo_003" in hmmvc(*command, "--", "-n")

    progress = spawn(*command, "--cores", 1).stderr

    assert progress.count("(1 analysed, 1 reused)") == 1
    assert progress.count("analysed") - progress.count("(0 analysed") == 1
    hmmvc(*command[:-1], tmp_path / "fresh", "--cores", 3)
    assert outputs(tmp_path / "run") == outputs(tmp_path / "fresh")


@pytest.mark.xdist_group("dask")
def test_cores_shards_and_schedulers_change_no_byte(tmp_path):
    copy_corpus(tmp_path, 12)
    found = []
    for cores, workers in [
        (1, {}),
        (3, {"shard_size": 5}),
        (2, {"scheduler": "local", "count": 2}),
    ]:
        command = configured(tmp_path, method=["best", "ml"], workers=workers)
        run = tmp_path / f"run-{cores}"
        hmmvc(*command[:-1], run, "--cores", cores)
        # A model records the shards that it was made from.
        found.append({k: v for k, v in outputs(run).items() if not k.endswith(".h5")})
    assert found[0] == found[1] == found[2]


def test_removed_inputs_and_systems_leave_nothing_stale(corpus, tmp_path):
    run = tmp_path / "run"
    hmmvc(*configured(tmp_path, method=["lse", "viterbi"]))
    (run / "converted" / "notes.txt").write_text("mine")
    for folder in corpus:
        (folder / "demo_005.flac").unlink()
    hmmvc(*configured(tmp_path))
    assert {path.name for path in run.rglob("*.wav")} == {"demo_004.wav"}
    assert [path.name for path in (run / "systems").iterdir()] == ["lse"]
    assert "demo_005" not in (run / "scores.csv").read_text() + (run / "run.json").read_text()
    assert len(rows(run / "metrics.csv")) == 1
    assert not any(b"demo_005" in path.read_bytes() for path in run.glob(".hmmvc/*/*.h5"))
    assert (run / "converted" / "notes.txt").read_text() == "mine"


def test_deleted_outputs_come_back_and_users_files_are_never_overwritten(corpus, tmp_path):
    run, command = tmp_path / "run", configured(tmp_path)
    run.mkdir()
    (run / "report.html").write_text("mine")
    assert "report.html: hmmvc did not make this file" in refusal(*command)
    (run / "report.html").rename(tmp_path / "mine.html")
    hmmvc(*command)
    whole = outputs(run)
    for _ in range(2):
        shutil.rmtree(run / "converted")
        hmmvc(*command)
        assert outputs(run) == whole
    (run / "metrics.csv").write_text("edited")
    assert "metrics.csv" in refusal(*configured(tmp_path, states=3))
    assert (run / "metrics.csv").read_text() == "edited"


def start(command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, command)], **quiet)


def test_a_folder_in_use_is_refused_and_a_killed_or_full_run_resumes(corpus, tmp_path):
    command = configured(tmp_path)
    hmmvc(*command[:-1], tmp_path / "fresh")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    full = spawn(*command, preexec_fn=fill_the_disk)
    assert full.returncode == 1
    assert "Free some space" in full.stderr
    assert "Traceback" not in full.stderr

    for last_step in ["Align", "conversion report"]:
        with start(command) as process:
            next(line for line in process.stderr if last_step in line)
            process.send_signal(signal.SIGSTOP)
            assert "another run is using this folder" in refusal(*command)
            process.kill()
    hmmvc(*command)
    assert outputs(tmp_path / "run") == outputs(tmp_path / "fresh")
    assert not list(tmp_path.rglob("*.part"))


def test_a_run_and_its_model_record_their_config_inputs_and_versions(trained):
    sha256 = hashlib.sha256((DEMO / "john" / "demo_001.flac").read_bytes()).hexdigest()
    record = json.loads((trained / "run.json").read_text())
    assert record["inputs"]["target/demo_001.flac"] == sha256
    assert record["config"]["conversion"]["test"] == 2
    provenance = api.load(trained / "model.h5").provenance
    assert provenance["versions"] == record["versions"]
    assert sha256 in json.dumps(provenance)
    assert provenance["jobs"][-1]["settings"]["method"] == "best"
    for shared in filter(Path.is_file, trained.glob("[!.]*")):
        assert str(trained.parent).encode() not in shared.read_bytes()


def test_going_back_to_a_setting_recomputes_nothing_until_the_run_is_cleaned(corpus, tmp_path):
    hmmvc(*configured(tmp_path))
    first = outputs(tmp_path / "run")
    hmmvc(*configured(tmp_path, states=[3, 4]))
    assert would_run(configured(tmp_path)) == ["Write"]
    hmmvc(*configured(tmp_path))
    assert outputs(tmp_path / "run") == first
    assert "Freed" in hmmvc("clean", tmp_path / "run")
    assert would_run(configured(tmp_path)) == ["Nothing"]
    assert would_run(configured(tmp_path, states=3))[:2] == ["Train", "Fit"]
