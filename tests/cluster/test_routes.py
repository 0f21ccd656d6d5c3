"""Real Slurm and Dask, which `make test-cluster` starts."""

import json
import os
import subprocess
import time

import pytest
from product import copy_corpus, outputs, spawn

from hmmvc_core.pipeline.cluster import ClusterWorkers
from hmmvc_core.pipeline.schedulers import import_scheduler

SCHEDULER = os.environ.get("HMMVC_TEST_SCHEDULER")
pytestmark = pytest.mark.skipif(not SCHEDULER, reason="needs the cluster of `make test-cluster`")


@pytest.fixture(scope="module")
def run_with(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    source, target = copy_corpus(folder, 7)

    def run(name, workers, *snakemake_args):
        conversion = {"source": str(source), "target": str(target), "test": 1}
        conversion |= {"method": ["best", "lse"], "states": 4}
        config = folder / f"{name}.yaml"
        config.write_text(json.dumps({"conversion": conversion, "workers": workers}))
        result = spawn("run", config, "-o", folder / name, "--", *snakemake_args, timeout=1500)
        assert result.returncode == 0, result.stderr
        found = outputs(folder / name)
        return {path: found[path] for path in found if path.endswith((".wav", ".csv"))}

    return run


@pytest.fixture(scope="module")
def with_threads(run_with):
    return run_with("threads", {})


def slurm_jobs():
    command = ["squeue", "--noheader", "--states=all", "--format=%i"]
    return set(subprocess.check_output(command, text=True).split())


def test_slurm_runs_shards_as_jobs_and_gives_the_same_bytes(run_with, with_threads):
    before = slurm_jobs()
    assert run_with("slurm", {"shard_size": 3}, "--profile", "slurm") == with_threads
    assert len(slurm_jobs() - before) >= 6


def test_a_scheduler_with_two_workers_gives_the_same_bytes(run_with, with_threads):
    from distributed import Client, get_task_stream

    with Client(SCHEDULER) as client, get_task_stream(client) as stream:
        client.wait_for_workers(2)
        assert run_with("scheduler", {"scheduler": SCHEDULER}) == with_threads
    assert len({task["worker"] for task in stream.data}) == 2


def test_workers_from_the_job_queue_give_the_same_bytes(run_with, with_threads):
    before = slurm_jobs()
    workers = {"scheduler": "jobqueue", "count": 2, "jobqueue": {"interface": "lo"}}
    assert run_with("jobqueue", workers) == with_threads
    assert len(slurm_jobs() - before) == 2


def test_work_that_outlasts_its_workers_walltime_is_finished_by_new_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Slurm leaves its logs there.

    def slurm_job(_):
        time.sleep(5)
        return os.environ["SLURM_JOB_ID"]

    jobqueue = {"interface": "lo", "walltime": "00:01:00"}
    settings = {"scheduler": "jobqueue", "count": 1, "jobqueue": jobqueue}
    import_scheduler(settings)
    mapper = ClusterWorkers(settings, 1, lambda done, total: None)
    assert len({job for _ in range(6) for job in mapper(slurm_job, range(4))}) > 1
