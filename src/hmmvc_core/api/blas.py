"""Holding BLAS to one thread in someone else's program, only for as long as a call lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401 (The controller finds only libraries that are loaded.)
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Results depend on the number of threads, and on matrices this small the others only spin."""
    with _controller.limit(limits=1):
        yield
