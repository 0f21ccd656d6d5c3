"""Holding BLAS to one thread in someone else's program, only for as long as a call lasts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Results depend on the number of threads, and on matrices this small the others only spin."""
    with _controller(n_modules=len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _controller(n_modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is redone only after an import."""
    return ThreadpoolController()
