"""Running one job's script, with its workers, its progress bar and its log."""

import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from hmmvc_core import progress
from hmmvc_core.errors import InputError, explain
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.cluster import ClusterWorkers
from hmmvc_core.pipeline.installation import WORKFLOW
from hmmvc_core.workers import Workers, pin_blas

PROBLEM_MARK = "Error: "  # In a log, what follows it is for the user to repair.
_importing = threading.Lock()  # Two threads that import one package can see it half made.


@contextmanager
def running(
    title: str, log: Path, workers: dict[str, Any], threads: int
) -> Iterator[tuple[Mapper, list[str | None]]]:
    """Yield a job's mapper, and a list for any short note on its line of progress."""
    pin_blas()
    notes: list[str | None] = []
    with log.open("w", encoding="utf-8", errors="replace") as file, progress.bar(title) as show:
        print(title, file=file, flush=True)
        on_threads = workers["scheduler"] == "threads"
        try:
            yield (
                Workers(threads, show) if on_threads else ClusterWorkers(workers, threads, show),
                notes,
            )
        except (InputError, OSError) as error:
            print(PROBLEM_MARK + explain(error), file=file)
            raise
        except Exception:
            traceback.print_exc(file=file)
            raise
        line = " ".join(["done ", title, *(f"({note})" for note in notes if note)])
        print(line, file=file)
    progress.console().print(line, style="dim")


@cache
def load_script(path: str) -> ModuleType:
    """A script of the workflow, which has a `main(input, output, params, mapper)`."""
    loader = SourceFileLoader(f"hmmvc_script_{Path(path).stem}", str(WORKFLOW / path))
    module = ModuleType(loader.name)
    with _importing:
        loader.exec_module(module)
    return module
