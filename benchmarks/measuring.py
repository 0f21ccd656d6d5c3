"""Timing commands and functions, and putting the tables in the docs."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
HMMVC, SNAKEMAKE = BIN / "hmmvc", BIN / "snakemake"

Row = Sequence[str]

# A child's peak memory starts at its parent's, so a small process stands in between.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
cpu_s, wall_s = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
print(cpu_s, wall_s, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float
    printed: str

    def cells(self) -> list[str]:
        return [f"{self.cpu_s:.1f}", f"{self.wall_s:.1f}", f"{self.peak_mb:,.0f}"]


def measure(*command: object, env: Mapping[str, str] | None = None) -> Cost:
    """Run a command; its CPU time includes that of its children."""
    words = [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)]
    result = subprocess.run(
        words, capture_output=True, text=True, env={**os.environ, **(env or {})}
    )
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    cpu_s, wall_s, peak_kb = map(float, result.stderr.split()[-3:])
    return Cost(cpu_s, wall_s, peak_kb / 1024, result.stdout)


def cpu_seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time that an action takes in this process."""

    def once() -> float:
        start = time.process_time()
        action()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def print_table(rows: Sequence[Row]) -> str:
    """Print a Markdown table, whose first row is its heading, and return its text."""
    lines = [f"| {' | '.join(row)} |" for row in rows]
    table = "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])
    print(table, end="\n\n", flush=True)
    return table


def publish(page: str, name: str, rows: Sequence[Row]) -> None:
    """Print a table, and replace any namesake in a docs page."""
    table = print_table(rows)
    path = ROOT / "docs" / page
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    path.write_text(block.sub(lambda found: f"{found[1]}{table}\n{found[2]}", path.read_text()))
