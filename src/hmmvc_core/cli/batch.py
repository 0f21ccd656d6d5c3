"""Working through many files: the good ones are finished, and the bad ones named at the end."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import click

from hmmvc_core.corpus.finding import by_stem, nothing_in, passed_over, walk
from hmmvc_core.errors import InputError, explain, raise_all
from hmmvc_core.speech.audio import AUDIO_SUFFIXES
from hmmvc_core.speech.wav import OUTPUT_SUFFIXES
from hmmvc_core.storage.output_folder import OutputFolder
from hmmvc_core.workers import Workers, all_cores, pin_blas

STANDARD_STREAM = Path("-")


class Product(NamedTuple):
    """An output that is yet to be made."""

    origin: Path | str  # The file or the text that it is made from.
    write: Callable[[Path | BinaryIO], None]


class Destination:
    """Where a command's outputs go: a folder, one file, or standard output."""

    def __init__(
        self, output: Path, *, overwrite: bool, cores: int | None, suffix: str = ".wav"
    ) -> None:
        self.cores = cores or all_cores()
        self.problems: list[str] = []
        self._output, self._overwrite, self._suffix = output, overwrite, suffix
        self._given: list[Path] = []
        self._inputs: set[Path] = set()
        ending = output.suffix.lower()
        self._is_file = ending in {*AUDIO_SUFFIXES, ".npy"} and not output.is_dir()
        endings = OUTPUT_SUFFIXES if suffix == ".wav" else (suffix,)
        if self._is_file and ending not in endings:
            raise InputError(f"{output}: the output must be a folder, or {', '.join(endings)}.")
        if output == STANDARD_STREAM and sys.stdout.isatty():
            raise InputError("-o -: standard output is a terminal. Pipe it, or name a file.")

    @property
    def takes_one(self) -> bool:
        """Whether it is one file or stream, and not a folder."""
        return self._is_file or self._output == STANDARD_STREAM

    def find(self, inputs: Sequence[Path], suffixes: Collection[str]) -> dict[str, Path]:
        """By stem, the given files and the suitable ones in the given folders; `-` is `stdin`."""
        self._given += inputs
        paths: dict[Path, Path] = {}
        for given in inputs:
            if given == STANDARD_STREAM:
                found = [self._standard_input]
            elif given.is_dir():
                self._check_outside(given)
                found = walk(given, suffixes)
                self.problems += [] if found else [nothing_in(given, suffixes)]
                for remark in passed_over(given) if ".wav" in suffixes else ():
                    click.echo(f"Warning: {remark.splitlines()[0]}", err=True)
            else:
                found = [given]
            paths |= {path.absolute(): path for path in found}
        self._inputs |= {path.resolve() for path in paths}
        root = inputs[0] if len(inputs) == 1 and inputs[0].is_dir() else None
        files, clashes = by_stem(paths.values(), root)
        self.problems += clashes
        return files

    def write(self, title: str, products: Mapping[str, Product]) -> None:
        """Make the outputs, which are given by stem, and then raise all that went wrong."""
        try:
            self._write(title, products)
        except InputError as error:
            if STANDARD_STREAM not in self._given:
                raise
            message = str(error).replace(str(self._standard_input), "standard input")
            raise InputError(message) from error

    def _write(self, title: str, products: Mapping[str, Product]) -> None:
        if self.takes_one and len(products) > 1:
            raise InputError(
                f"-o {self._output}: it takes one output, but there are {len(products)}. "
                "Name a folder instead."
            )
        if self._output == STANDARD_STREAM:
            pin_blas()
            for product in products.values():
                product.write(sys.stdout.buffer)
        elif self._is_file:
            named = dict(zip([self._output.name], products.values(), strict=False))
            self._write_files(title, self._output.parent, named)
        else:
            named = {stem + self._suffix: product for stem, product in products.items()}
            self._write_files(title, self._output, named)
        raise_all(self.problems)

    def _write_files(self, title: str, path: Path, products: Mapping[str, Product]) -> None:
        if not products:
            return

        def write(name: str) -> None:
            if (path / name).resolve() in self._inputs:
                raise InputError(f"{path / name}: it is one of the inputs. Choose another output.")
            folder.put(name, *products[name])

        with OutputFolder.opened(path, overwrite=self._overwrite) as folder:
            written, problems = attempt_all(title, write, list(products), self.cores)
        self.problems += problems
        if written:
            files = f"{len(written)} file{'s' * (len(written) > 1)} to {path}"
            click.echo(f"Wrote {self._output if self._is_file else files}")

    def _check_outside(self, folder: Path) -> None:
        if self._output != STANDARD_STREAM and self._output.resolve().is_relative_to(
            folder.resolve()
        ):
            raise InputError(
                f"{self._output}: it is inside the input folder {folder}. Choose an output "
                "outside the inputs."
            )

    @cached_property
    def _standard_input(self) -> Path:
        """A copy in a file, since many formats cannot be read from start to end."""
        folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory())
        path = Path(folder, "stdin" + ".npy" * (self._suffix == ".npy"))
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return path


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
