import json
import shutil
import subprocess
import sys

import pytest
from product import ROOT, hmmvc, refusal, rows

from hmmvc_core.pipeline import rules
from hmmvc_core.pipeline.running import running


def snakemake(*arguments, cwd):
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def test_a_sweep_computes_each_shared_result_once(corpus, tmp_path):
    (tmp_path / "test.txt").write_text("demo_002\r\ndemo_004.flac\r\n")
    shutil.copytree(corpus[0], tmp_path / "unconverted")
    conversion = {
        "speakers": [
            {"source": "source", "target": "target", "compare": "unconverted"},
            {"source": "target", "target": "source"},
        ],
        "test_list": "test.txt",
        "states": 2,
        "sweeps": [{"method": ["lse", "viterbi"], "train": [3, 2]}, {"method": "lse", "seed": 1}],
    }
    (tmp_path / "config.yaml").write_text(json.dumps({"conversion": conversion}))
    run = tmp_path / "run"

    hmmvc("run", tmp_path / "config.yaml", "-o", run)

    metrics = rows(run / "metrics.csv")
    assert len(metrics) == 11
    assert metrics[0]["system"] == "source-to-target_lse_train-3_seed-0"
    made = {stage: len(list(run.glob(f".hmmvc/{stage}/*"))) for stage in ("align", "hmm", "fit")}
    assert made == {"align": 4, "hmm": 6, "fit": 10}
    assert {path.stem for path in (run / "converted").iterdir()} == {"demo_002", "demo_004"}
    [other] = [row for row in metrics if row["method"] == "unconverted"]
    for number in (1, 3, 5):
        (tmp_path / "unconverted" / f"demo_00{number}.flac").unlink()
    scored = json.loads(hmmvc("score", tmp_path / "unconverted", corpus[1], "--json"))
    assert float(other["audio_mcd_db"]) == pytest.approx(scored["mcd_db"], abs=0.005)
    assert "unconverted" in (run / "comparisons.csv").read_text()
    assert list(run.glob("figures/*.pdf"))


def test_lists_that_overlap_or_name_strangers_are_refused(corpus, tmp_path):
    (tmp_path / "a.txt").write_text("demo_001\ndemo_002\n")
    (tmp_path / "b.txt").write_text("demo_002\ndemo_099\n")
    train = ["train", *corpus, "-o", tmp_path / "run", "--train-list", tmp_path / "a.txt"]
    assert "both name demo_001, demo_002" in refusal(*train, "--test-list", tmp_path / "a.txt")
    assert "it names demo_099" in refusal(*train, "--test-list", tmp_path / "b.txt")


def test_snakemake_alone_runs_a_config_and_then_does_nothing(corpus, tmp_path):
    conversion = {"source": "source", "target": "target", "method": "lse", "states": 2, "test": 1}
    (tmp_path / "c.yaml").write_text(json.dumps({"conversion": conversion, "output": "run"}))
    arguments = ["--snakefile", ROOT / "Snakefile", "--configfile", "c.yaml"]
    assert "Fit lse: it is new" in snakemake(*arguments, "-n", cwd=tmp_path)
    assert not (tmp_path / "run").exists()
    snakemake("run/metrics.csv", *arguments, cwd=tmp_path)
    assert rows(tmp_path / "run" / "metrics.csv")[0]["states"] == "2"
    assert "Nothing to be done" in snakemake(*arguments, cwd=tmp_path)

    (tmp_path / "c.yaml").write_text(
        json.dumps({"conversion": conversion | {"states": 3}, "output": "run"})
    )
    snakemake(tmp_path / "run" / "model.h5", *arguments, cwd=tmp_path)
    assert rows(tmp_path / "run" / "metrics.csv")[0]["states"] == "3"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [([], (4, 4)), (["--set-threads", "fit=1"], (4, 1)), (["--max-threads", 1], (1, 1))],
)
def test_a_job_may_use_every_core_unless_it_is_limited(
    corpus, tmp_path, monkeypatch, arguments, expected
):
    conversion = {"source": "source", "target": "target", "method": "lse", "states": 2, "test": 0}
    (tmp_path / "c.yaml").write_text(json.dumps({"conversion": conversion, "output": "run"}))
    given = {}

    def recording(title, log, workers, threads):
        given[title.split()[0]] = threads
        return running(title, log, workers, threads)

    monkeypatch.setattr(rules, "running", recording)
    monkeypatch.setattr(rules, "_SECONDS_PER_THREAD", 1)
    hmmvc("run", tmp_path / "c.yaml", "--cores", 4, "--", *arguments)
    assert (given["Align"], given["Fit"]) == expected


def test_the_root_snakefile_plans_the_demo(tmp_path):
    planned = snakemake("-n", "--config", f"output={tmp_path}", cwd=ROOT)
    for rule in ("features", "align", "hmm", "fit", "convert", "score", "monophones", "cluster"):
        assert f"rule {rule}:" in planned


def test_another_workflow_imports_ours_as_the_docs_show(corpus, tmp_path):
    page = (ROOT / "docs" / "experiments.md").read_text()
    (tmp_path / "Snakefile").write_text(page.split("```snakemake\n")[1].split("```")[0])
    snakemake("--force-use-threads", cwd=tmp_path)
    assert (tmp_path / "table.csv").read_bytes() == (tmp_path / "run" / "metrics.csv").read_bytes()
