"""Dask, as a mapper: threads by default, or a `distributed` cluster."""

import atexit
import logging
import os
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from hmmvc_core.cores import Claim, Cores
from hmmvc_core.errors import InputError
from hmmvc_core.parallel import Item, Result

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"
_PRIVATE_PORT = f"{LOOPBACK}:0"
_CONNECT_TIMEOUT_S = 20
_connecting = threading.Lock()
_clients: dict[str, "Client"] = {}


@cache
def pin_blas() -> None:
    """Give BLAS one thread, since results depend on its count and Dask owns the cores."""
    for library in ("OMP", "OPENBLAS", "MKL"):  # For those that are loaded later.
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    threadpool_limits(1)


@cache
def _keep_freed_memory() -> None:
    """Have glibc reuse memory instead of asking the kernel for each array, which stalls threads.

    It keeps free blocks up to the size of the largest that it has seen freed (32 MB at most).
    """
    np.empty(30 * 2**20, np.uint8)


def all_cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def import_scheduler(settings: dict[str, Any]) -> None:
    """Import what the settings need. Only the main thread can import dask_jobqueue."""
    if (scheduler := settings["scheduler"]) == "threads":
        return
    on_interrupt = signal.getsignal(signal.SIGINT)  # dask_jobqueue replaces it.
    try:
        import_module("dask_jobqueue" if scheduler == "jobqueue" else "distributed")
    except ImportError as error:
        raise InputError(
            f"workers.scheduler: {scheduler} needs {error.name}. Install hmmvc's `cluster` extra."
        ) from error
    signal.signal(signal.SIGINT, on_interrupt)


class Workers:
    """A `Mapper` that follows the `workers` section of the config.

    A job that shares its cores with others gives its `claim`, and maps while it is `working`.
    """

    def __init__(
        self,
        threads: int,
        settings: dict[str, Any] | None = None,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
        claim: Claim | None = None,
    ) -> None:
        _keep_freed_memory()
        self._threads, self._on_progress = threads, on_progress
        self._claim = claim or Claim(Cores(threads - 1))  # The caller has the other one.
        self._cluster = settings if settings and settings["scheduler"] != "threads" else None

    def __call__(
        self, function: Callable[[Item], Result], items: Sequence[Item], /
    ) -> list[Result]:
        # Bound beforehand, since Dask would search tuples and strings for tasks and keys.
        tasks: list[Callable[[], Result]] = [partial(function, item) for item in items]
        if self._cluster:
            client = _client(self._cluster, self._threads)
            tasks = [client.submit(partial(_on_worker, task), pure=False).result for task in tasks]
        unstarted, results = iter(list(enumerate(tasks))), {}

        def work() -> None:
            for index, task in unstarted:
                results[index] = task()
                self._on_progress(len(results), len(tasks))
                self._claim.give_way()

        def work_on_a_core() -> None:
            with self._claim.working():
                work()

        n_threads = min(self._threads, len(tasks))
        if self._cluster or n_threads <= 1:
            work()
        else:
            from dask.threaded import get

            # Each thread draws its own tasks, as waking a scheduler takes longer than many of them.
            graph = dict.fromkeys(range(n_threads), (work_on_a_core,))
            with self._claim.waiting():
                try:
                    get(graph, list(graph), num_workers=self._threads)
                finally:
                    list(unstarted)  # After a failure, the other threads find nothing more to do.
        return [results[index] for index in range(len(tasks))]


def _on_worker(task: Callable[[], Result]) -> Result:
    pin_blas()
    return task()


def _client(settings: dict[str, Any], threads: int) -> "Client":
    """One connection for the whole process, since a cluster takes seconds to start."""
    with _connecting:
        if repr(settings) not in _clients:
            _clients[repr(settings)] = _connect(settings, threads)
        return _clients[repr(settings)]


def _connect(settings: dict[str, Any], threads: int) -> "Client":
    from distributed import Client, LocalCluster

    resources = ExitStack()
    atexit.register(resources.close)
    scheduler, count = settings["scheduler"], settings["count"] or threads
    no_dashboard = {"dashboard": False, "dashboard_address": _PRIVATE_PORT}
    if scheduler == "local":
        scheduler = resources.enter_context(
            LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                host=LOOPBACK,
                dashboard_address=_PRIVATE_PORT,
                worker_dashboard_address=_PRIVATE_PORT,
                scheduler_kwargs=no_dashboard,
                silence_logs=logging.ERROR,
            )
        )
    elif scheduler == "jobqueue":
        from dask_jobqueue import SLURMCluster

        # Other users share the network, so the cluster gets certificates of its own.
        options = {"cores": 1, "memory": "2GB", "security": True} | settings["jobqueue"]
        options["worker_extra_args"] = ["--no-dashboard", *options.get("worker_extra_args", [])]
        try:
            cluster = SLURMCluster(n_workers=count, scheduler_options=no_dashboard, **options)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"workers.jobqueue: the cluster did not start. {error}") from error
        scheduler = resources.enter_context(cluster)
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except OSError as error:
        raise InputError(
            f"workers.scheduler: no Dask scheduler answers at {scheduler}. Start it, or correct "
            "the address."
        ) from error
    resources.callback(client.close)
    return client
