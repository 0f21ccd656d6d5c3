import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from hmmvc_core.cores import Claim, Cores
from hmmvc_core.workers import Workers

LOCAL = {"scheduler": "local", "count": 2}


@pytest.mark.parametrize("threads", [1, 3])
def test_items_that_look_like_dask_tasks_or_keys_stay_data(threads):
    items = [(len, "abc"), 0, 1, "0", [1, 0]]
    assert Workers(threads)(repr, items) == list(map(repr, items))


def job(claim, function, items):
    with claim.working():
        return Workers(claim.cores.total, claim=claim)(function, items)


@pytest.mark.parametrize("total", [1, 2, 3])
def test_jobs_side_by_side_use_no_more_than_their_cores(total):
    cores, running, counts = Cores(total), [], []

    def task(number):
        running.append(number)
        time.sleep(0.001)
        counts.append(len(running))
        running.remove(number)
        return number

    with ThreadPoolExecutor(6) as pool:
        jobs = [pool.submit(job, Claim(cores, n % 3), task, range(20)) for n in range(6)]
    assert [each.result() for each in jobs] == [list(range(20))] * 6
    assert max(counts) <= total


def test_one_job_gets_all_the_cores_even_after_another_has_failed():
    cores, all_three, started = Cores(3), threading.Barrier(3, timeout=60), []

    def fail(number):
        started.append(number)
        time.sleep(0.001)
        return 1 / number

    with pytest.raises(ZeroDivisionError):
        job(Claim(cores), fail, range(50_000))
    assert sorted(job(Claim(cores), lambda _: all_three.wait(), range(3))) == [0, 1, 2]
    assert len(started) < 50_000


def test_a_job_pauses_between_its_tasks_for_a_more_urgent_one():
    cores, done = Cores(1), []
    urgent = threading.Thread(target=job, args=(Claim(cores, 1), done.append, "ab"))

    def task(number):
        if number == 0:
            urgent.start()
            while not cores.is_wanted_above(0):
                time.sleep(0.001)
        done.append(number)

    job(Claim(cores, 0), task, range(3))
    assert done == [0, "a", "b", 1, 2]


@pytest.mark.xdist_group("dask")
def test_losing_a_worker_loses_no_result(tmp_path):
    def square_or_die(number):
        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert Workers(2, LOCAL)(square_or_die, range(12)) == [n**2 for n in range(12)]
    assert (tmp_path / "died").exists()


@pytest.mark.xdist_group("dask")
def test_a_local_cluster_listens_on_loopback_only():
    Workers(2, LOCAL)(abs, [1])
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.net_connections()]
    listening = [socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN]
    assert len(listening) >= 3
    assert set(listening) == {"127.0.0.1"}
