"""Progress bars, shown only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

# Users' file names pass through here, so nothing is read as markup.
console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
_bars = Progress(
    SpinnerColumn(),
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TimeElapsedColumn(),
    console=console,
    transient=True,
    refresh_per_second=4,
    redirect_stdout=False,
    redirect_stderr=False,
    disable=not console.is_terminal,
)
_changing = threading.Lock()


@contextmanager
def bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar while the block runs; yield a function of the work done and the total."""
    with _changing:
        task = _bars.add_task(title, total=None)
        _bars.start()
    try:
        # One more than the total, since a step may make several passes and is not over yet.
        yield lambda done, total: _bars.update(task, completed=done, total=total + 1)
    finally:
        with _changing:
            _bars.remove_task(task)
            if not _bars.tasks:
                _bars.live.stop()
