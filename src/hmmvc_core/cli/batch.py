"""Working through many files: the good ones are finished, and the bad ones named at the end."""

import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from hmmvc_core.corpus.names import by_stem, nothing_in, walk
from hmmvc_core.errors import InputError, explain, raise_all
from hmmvc_core.speech.wav import made_by_hmmvc
from hmmvc_core.workers import Workers, all_cores, pin_blas


class Batch:
    """Output files in one folder, each named by its input's stem."""

    def __init__(self, output: Path, cores: int | None, *, suffix: str) -> None:
        self.output, self.suffix, self.cores = output, suffix, cores or all_cores()
        self.problems: list[str] = []
        self._inputs: set[Path] = set()

    def find(self, inputs: Sequence[Path], suffixes: Collection[str]) -> dict[str, Path]:
        """By stem, the given files and the suitable ones in the given folders."""
        paths: dict[Path, Path] = {}
        for given in inputs:
            if given.is_dir() and self.output.resolve().is_relative_to(given.resolve()):
                raise InputError(
                    f"{self.output}: it is inside the input folder {given}. Choose an output "
                    "folder outside the inputs."
                )
            found = walk(given, suffixes) if given.is_dir() else [given]
            self.problems += [] if found else [nothing_in(given, suffixes)]
            paths |= {path.absolute(): path for path in found}
        self._inputs = {path.resolve() for path in paths}
        files, clashes = by_stem(paths.values())
        self.problems += clashes
        return files

    def write(
        self, title: str, make: Callable[[Any, Path], None], items: Mapping[str, Any]
    ) -> None:
        """Call `make` with each item and its output's path, then raise all that went wrong."""

        def write_one(stem: str) -> None:
            path = self.output / (stem + self.suffix)
            if path.exists() and (path.resolve() in self._inputs or not made_by_hmmvc(path)):
                raise InputError(
                    f"{path}: it exists, and is not output that hmmvc may replace. Move it away, "
                    "or choose another output folder."
                )
            make(items[stem], path)

        if items:
            self._check_writable()
            written, problems = attempt_all(title, write_one, list(items), self.cores)
            self.problems += problems
            click.echo(f"Wrote {len(written)} file{'s' * (len(written) != 1)} to {self.output}")
        raise_all(self.problems)

    def _check_writable(self) -> None:
        try:
            self.output.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.output).close()
        except OSError as error:
            raise InputError(
                f"{self.output}: it is not a folder that can be written to ({error.strerror}). "
                "Choose another output folder."
            ) from error


def attempt_all(
    title: str, function: Callable[[Any], Any], items: Sequence[Any], cores: int | None
) -> tuple[list[Any], list[str]]:
    """Return the results of the items that work, and the problems of the others."""
    from hmmvc_core import progress

    def attempt(item: Any) -> Any:
        try:
            return function(item)
        except (InputError, OSError) as error:
            return error

    pin_blas()
    with progress.bar(title) as on_progress:
        outcomes = Workers(cores or all_cores(), on_progress=on_progress)(attempt, items)
    problems = [explain(each) for each in outcomes if isinstance(each, InputError | OSError)]
    return [each for each in outcomes if not isinstance(each, Exception)], problems
