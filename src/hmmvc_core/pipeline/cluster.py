"""A mapper on a Dask `distributed` cluster, which sends each array to the workers only once."""

import atexit
import hashlib
import io
import logging
import pickle
import signal
import threading
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Any

import cloudpickle
import numpy as np

from hmmvc_core.errors import InputError
from hmmvc_core.parallel import Item, Result
from hmmvc_core.workers import pin_blas

LOOPBACK = "127.0.0.1"
_PRIVATE_PORT = f"{LOOPBACK}:0"
_CONNECT_TIMEOUT_S = 20
_REFILL_EVERY_S = 5
_SMALL_BYTES = 2048  # A smaller array is cheaper to send again than to look up.
_connecting = threading.Lock()
_clients: dict[str, Any] = {}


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


class ClusterWorkers:
    """One job's mapper.

    The arrays of an item become a task of their own, known by their content. Later tasks that
    need them, such as the next iteration of EM, depend on that task and so run where its result
    is. Unlike scattered data, it is made again if its worker is lost.
    """

    def __init__(
        self, settings: dict[str, Any], threads: int, on_progress: Callable[[int, int], None]
    ) -> None:
        self._settings, self._threads, self._on_progress = settings, threads, on_progress
        self._holders: dict[bytes, Any] = {}  # By an array's hash, the future that holds it.

    def __call__(
        self, function: Callable[[Item], Result], items: Sequence[Item], /
    ) -> list[Result]:
        client = _client(self._settings, self._threads)
        code, shared = self._packed(client, function)
        futures = [
            client.submit(_run, code, item, *shared, *own, pure=False)
            for item, own in (self._packed(client, item) for item in items)
        ]
        results: list[Result] = []
        for start in range(0, len(futures), step := len(futures) // 10 + 16):
            results += client.gather(futures[start : start + step])
            self._on_progress(len(results), len(futures))
        return results

    def _packed(self, client: Any, value: object) -> tuple[bytes, list[Any]]:
        """Pickle a value without its arrays, and return it with the futures that hold them."""
        arrays: dict[bytes, np.ndarray] = {}

        class Packer(cloudpickle.Pickler):
            def persistent_id(self, part: object) -> bytes | None:
                if not isinstance(part, np.ndarray) or part.nbytes < _SMALL_BYTES:
                    return None
                layout = f"{part.dtype}{part.shape}{part.flags.fortran}".encode()
                arrays[key := hashlib.sha256(layout + part.tobytes()).digest()] = part
                return key

        Packer(content := io.BytesIO()).dump(value)
        if new := {key: array for key, array in arrays.items() if key not in self._holders}:
            holder = client.submit(pickle.loads, pickle.dumps(new), pure=False)
            self._holders |= dict.fromkeys(new, holder)
        return content.getvalue(), list({self._holders[key]: None for key in arrays})


def _run(function: bytes, item: bytes, *held: dict[bytes, np.ndarray]) -> Any:
    class Unpacker(pickle.Unpickler):
        persistent_load = ChainMap(*held).__getitem__

    pin_blas()
    return Unpacker(io.BytesIO(function)).load()(Unpacker(io.BytesIO(item)).load())


def _client(settings: dict[str, Any], threads: int) -> Any:
    """One connection for the whole process, since a cluster takes seconds to start."""
    with _connecting:
        if repr(settings) not in _clients:
            _clients[repr(settings)] = _connect(settings, settings["count"] or threads)
        return _clients[repr(settings)]


def _connect(settings: dict[str, Any], count: int) -> Any:
    from distributed import Client, LocalCluster

    resources, scheduler = ExitStack(), settings["scheduler"]
    atexit.register(resources.close)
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
        scheduler = _queued_workers(settings["jobqueue"], count, no_dashboard, resources)
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except OSError as error:
        raise InputError(
            f"workers.scheduler: no Dask scheduler answers at {scheduler}. Start it, or correct "
            "the address."
        ) from error
    resources.callback(client.close)
    return client


def _queued_workers(
    arguments: dict[str, Any], count: int, scheduler_options: dict[str, Any], resources: ExitStack
) -> Any:
    """Start Slurm jobs as workers, and replace each that its walltime ends."""
    from dask_jobqueue import SLURMCluster

    # Other users share the network, so the cluster gets certificates of its own.
    options: dict[str, Any] = {"cores": 1, "memory": "2GB", "security": True} | arguments
    options["processes"] = 1  # Dask notices that a job has ended only if it was one process.
    options["worker_extra_args"] = ["--no-dashboard", *arguments.get("worker_extra_args", [])]
    try:
        cluster = SLURMCluster(n_workers=count, scheduler_options=scheduler_options, **options)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"workers.jobqueue: the cluster did not start. {error}") from error
    resources.enter_context(cluster)
    resources.callback((closing := threading.Event()).set)

    def refill() -> None:
        while not closing.wait(_REFILL_EVERY_S):
            cluster.scale(count)

    threading.Thread(target=refill, daemon=True).start()
    return cluster
