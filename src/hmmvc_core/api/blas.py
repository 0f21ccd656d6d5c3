"""Holding BLAS to one thread in someone else's program, only for as long as a call lasts."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


class _SharedLimit:
    """The limit is the whole process's, so of calls that overlap, only the last may lift it."""

    def __init__(self) -> None:
        self._lock, self._calls = threading.Lock(), 0
        self._limits = ExitStack()
        self._limited: ThreadpoolController | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Results depend on the number of threads, and on small matrices the others only spin."""
        with self._lock:
            if (libraries := _libraries(n_modules=len(sys.modules))) is not self._limited:
                self._limits.enter_context(libraries.limit(limits=1))
            self._limited = libraries
            self._calls += 1
        try:
            yield
        finally:
            with self._lock:
                self._calls -= 1
                if not self._calls:
                    self._limits.close()
                    self._limited = None


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is redone only after an import."""
    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _SharedLimit().held
