"""Sharing a number of cores among jobs that run side by side in one process.

A job holds a core for its serial steps, and each of its tasks holds one while the job waits. The
most urgent goes first, so the others fill the gaps that it leaves, and no more than the cores run.
"""

import heapq
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count


class Cores:
    """A semaphore that serves by priority, and then by arrival."""

    def __init__(self, total: int) -> None:
        self.total = self._free = total
        self._waiting: list[tuple[int, int, threading.Event]] = []
        self._arrivals, self._changing = count(), threading.Lock()

    def take(self, priority: int) -> None:
        with self._changing:
            if self._free:
                self._free -= 1
                return
            turn = threading.Event()
            heapq.heappush(self._waiting, (-priority, next(self._arrivals), turn))
        turn.wait()

    def give_back(self) -> None:
        with self._changing:
            if self._waiting:
                heapq.heappop(self._waiting)[-1].set()
            else:
                self._free += 1

    def is_wanted_above(self, priority: int) -> bool:
        with self._changing:
            return bool(self._waiting) and -self._waiting[0][0] > priority


@dataclass(frozen=True)
class Claim:
    """One job's use of the cores."""

    cores: Cores
    priority: int = 0

    @contextmanager
    def working(self) -> Iterator[None]:
        """Hold a core while the block runs."""
        self.cores.take(self.priority)
        try:
            yield
        finally:
            self.cores.give_back()

    def give_way(self) -> None:
        """Within `working`, pause for as long as a more urgent job needs the core."""
        if self.cores.is_wanted_above(self.priority):
            self.cores.give_back()
            self.cores.take(self.priority)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Within `working`, let others have the core while the block runs."""
        self.cores.give_back()
        try:
            yield
        finally:
            self.cores.take(self.priority)
