"""Progress bars, shown only on a terminal. Elsewhere, Rich is not even loaded for them."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_STREAM = sys.stderr  # As it is before a run redirects it.
_changing = threading.Lock()


@cache
def console() -> "Console":
    """Where lines are printed, above any bars."""
    from rich.console import Console

    # Users' file names pass through here, so nothing is read as markup.
    return Console(file=_STREAM, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar while the block runs; yield a function of the work done and the total."""
    if not _STREAM.isatty():
        yield lambda done, total: None
        return
    with _changing:
        bars = _bars()
        task = bars.add_task(title, total=None)
        bars.start()
    try:
        # One more than the total, since a step may make several passes and is not over yet.
        yield lambda done, total: bars.update(task, completed=done, total=total + 1)
    finally:
        with _changing:
            bars.remove_task(task)
            if not bars.tasks:
                bars.live.stop()


@cache
def _bars() -> "Progress":
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=console(),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        redirect_stderr=False,
    )
