import os
import signal
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import psutil
import pytest

from hmmvc_core.parallel import batches, serial
from hmmvc_core.pipeline.cluster import ClusterWorkers
from hmmvc_core.pipeline.schedulers import client_for
from hmmvc_core.workers import Workers

LOCAL = {"scheduler": "local", "count": 2}


@pytest.mark.parametrize("threads", [1, 3])
def test_items_that_look_like_dask_tasks_or_keys_stay_data(threads):
    items = [(len, "abc"), 0, 1, "0", [1, 0]]
    assert Workers(threads)(repr, items) == list(map(repr, items))


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_a_job_uses_its_threads_and_no_more(threads):
    together, running, counts = threading.Barrier(threads, timeout=60), [], []

    def task(number):
        running.append(number)
        together.wait()
        counts.append(len(running))
        together.wait()
        running.remove(number)
        return number

    assert Workers(threads)(task, range(12)) == list(range(12))
    assert max(counts) == threads


def on_a_cluster():
    return ClusterWorkers(LOCAL, 2, lambda done, total: None)


@pytest.mark.xdist_group("dask")
def test_a_cluster_is_sent_each_utterance_once_and_again_if_it_changes(monkeypatch):
    from distributed import Client

    sent, submit = [], Client.submit

    def counting(client, function, *arguments, **options):
        sent.extend(len(each) for each in arguments if isinstance(each, bytes))
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(Client, "submit", counting)
    utterances, mapper = list(np.random.default_rng(0).normal(size=(8, 1000, 24))), on_a_cluster()
    for _ in range(5):
        assert mapper(np.sum, batches(utterances, 2)) == serial(np.sum, batches(utterances, 2))
    assert 1 < sum(sent) / np.array(utterances).nbytes < 1.1
    utterances[0][:] = 1
    assert mapper(np.sum, utterances[:1]) == [24_000]


@pytest.mark.xdist_group("dask")
def test_a_cluster_keeps_the_order_of_many_items_and_only_the_latest_parameters():
    mapper, client = on_a_cluster(), client_for(LOCAL, 2)
    for step in range(6):
        lookup = partial(np.take, np.arange(1000.0) + step)
        assert mapper(lookup, range(500)) == serial(lookup, range(500))
    client.submit(abs, 0).result()  # By now the client has released what is no longer needed.
    assert sum(str(key).startswith("loads") for key in client.futures) == 1


@pytest.mark.xdist_group("dask")
def test_losing_a_worker_loses_no_result(tmp_path):
    def square_or_die(number):
        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert on_a_cluster()(square_or_die, range(12)) == [n**2 for n in range(12)]
    assert (tmp_path / "died").exists()


@pytest.mark.xdist_group("dask")
def test_a_local_cluster_listens_on_loopback_only():
    on_a_cluster()(abs, [1])
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.net_connections()]
    listening = [socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN]
    assert len(listening) >= 3
    assert set(listening) == {"127.0.0.1"}


def test_queued_workers_follow_the_users_own_dask_config(tmp_path):
    settings = "{memory: 32GB, worker-extra-args: [--lifetime, 1h]}"
    (tmp_path / "dask.yaml").write_text(f"jobqueue: {{slurm: {settings}}}")
    code = """
from hmmvc_core.pipeline.schedulers import client_for, import_scheduler
settings = {"scheduler": "jobqueue", "count": 0, "jobqueue": {"interface": "lo"}}
import_scheduler(settings)
print(client_for(settings, 0).cluster.job_script())
"""
    environment = os.environ | {"DASK_CONFIG": str(tmp_path)}
    script = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    for part in "--mem=30G", "--cpus-per-task=1", "--no-nanny", "--no-dashboard --lifetime 1h":
        assert part in script
