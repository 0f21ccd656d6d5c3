"""Starting a Dask `distributed` cluster, or connecting to one."""

import atexit
import logging
import signal
import threading
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from hmmvc_core.errors import InputError

LOOPBACK = "127.0.0.1"
_PRIVATE_PORT = f"{LOOPBACK}:0"
_CONNECT_TIMEOUT_S = 20
_REFILL_EVERY_S = 5
# These replace Dask's defaults, but nothing that the user's own Dask config sets.
_DASK_DEFAULTS = {
    "distributed": {
        # With it, a worker hands every freed array back to the system, and asks for it again.
        "nanny": {"pre-spawn-environ": {"MALLOC_TRIM_THRESHOLD_": None}},
        # These only feed the dashboard, which is off.
        "worker": {"profile": {"enabled": False}},
        "admin": {"tick": {"interval": "500ms"}, "system-monitor": {"interval": "5s"}},
    },
    "jobqueue": {"slurm": {"cores": 1, "memory": "2GB"}},
}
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


def client_for(settings: dict[str, Any], threads: int) -> Any:
    """One connection for the whole process, since a cluster takes seconds to start."""
    with _connecting:
        if repr(settings) not in _clients:
            _clients[repr(settings)] = _connect(settings, settings["count"] or threads)
        return _clients[repr(settings)]


def _connect(settings: dict[str, Any], count: int) -> Any:
    import dask
    from distributed import Client, LocalCluster

    resources, scheduler = ExitStack(), settings["scheduler"]
    atexit.register(resources.close)
    dask.config.update_defaults(_DASK_DEFAULTS)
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
    import dask
    from dask_jobqueue import SLURMCluster

    def given(name: str) -> Any:
        return arguments.get(name) or dask.config.get(f"jobqueue.slurm.{name}")

    # Other users share the network, so the cluster gets certificates of its own. Jobs are replaced
    # below, so they need no nanny to restart their workers, which would also slow them.
    options: dict[str, Any] = {"security": True, "nanny": False} | arguments
    options["processes"] = 1  # Dask notices that a job has ended only if it was one process.
    options["worker_extra_args"] = ["--no-dashboard", *(given("worker_extra_args") or [])]
    options["scheduler_options"] = (given("scheduler_options") or {}) | scheduler_options
    try:
        cluster = SLURMCluster(n_workers=count, **options)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"workers.jobqueue: the cluster did not start. {error}") from error
    resources.enter_context(cluster)
    resources.callback((closing := threading.Event()).set)

    def refill() -> None:
        while not closing.wait(_REFILL_EVERY_S):
            cluster.scale(count)

    threading.Thread(target=refill, daemon=True).start()
    return cluster
