"""Compiling inner loops with numba."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Like `numba.njit`, but it releases the GIL, and caches the machine code where it can."""

    def compile_lazily(function: Function) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Neither the installation nor the home folder can be written to.
            return njit(nogil=True, **options)(function)

    return compile_lazily
