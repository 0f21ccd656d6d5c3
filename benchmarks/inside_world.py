"""Run an hmmvc command, and print the CPU seconds that it spends inside pyworld."""

import atexit
import time
from collections.abc import Callable
from typing import Any

from hmmvc_core.cli import main
from hmmvc_core.speech.libraries import pyworld

spent: list[float] = []


def timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        start = time.thread_time()
        result = function(*arguments, **options)
        spent.append(time.thread_time() - start)
        return result

    return call


for name in ("dio", "stonemask", "cheaptrick", "d4c", "decode_aperiodicity", "synthesize"):
    setattr(pyworld, name, timed(getattr(pyworld, name)))
atexit.register(lambda: print(sum(spent)))
main()
