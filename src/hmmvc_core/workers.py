"""Dask's threads, as a mapper."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import count

from threadpoolctl import threadpool_limits

from hmmvc_core.parallel import Item, Result


@cache
def pin_blas() -> None:
    """Give BLAS one thread, since results depend on its count and Dask owns the cores."""
    for library in ("OMP", "OPENBLAS", "MKL"):  # For those that are loaded later.
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    threadpool_limits(1)


def all_cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """A `Mapper` that makes each item a task of Dask's threaded scheduler."""

    def __init__(
        self, threads: int, on_progress: Callable[[int, int], None] = lambda done, total: None
    ) -> None:
        self._threads, self._on_progress = threads, on_progress

    def __call__(
        self, function: Callable[[Item], Result], items: Sequence[Item], /
    ) -> list[Result]:
        finished = count(1)

        def task(item: Item) -> Result:
            result = function(item)
            self._on_progress(next(finished), len(items))
            return result

        if min(self._threads, len(items)) <= 1:
            return list(map(task, items))
        from dask.threaded import get

        # Each item is bound to its task, since Dask would search tuples and strings for keys.
        graph = {("task", index): (partial(task, item),) for index, item in enumerate(items)}
        return list(get(graph, list(graph), num_workers=self._threads))
