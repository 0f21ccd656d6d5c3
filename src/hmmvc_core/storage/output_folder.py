"""A folder of outputs, where a file is replaced only by a newer result of the same input."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from hmmvc_core.errors import InputError
from hmmvc_core.files import SCRATCH_PATTERN
from hmmvc_core.hashes import digest, file_digest
from hmmvc_core.storage.ledger import WORK

RECORD = ".hmmvc-outputs"
_STAGE_PREFIX, _STAGE_SUFFIX = ".hmmvc-", ".part"
_RUN_FOLDERS = WORK, "converted", "synthesized", "systems"


class OutputFolder:
    """Knows its outputs by a record with a line for each: the hashes of its content and its input.

    A line is added before its file arrives, and none is ever removed. So a kill leaves no output
    unknown, and several commands can share the folder.
    """

    def __init__(self, path: Path, stage: Path, overwrite: bool) -> None:
        self._path, self._stage, self._overwrite = path, stage, overwrite
        self._lock = threading.Lock()
        self._origins: dict[str, set[str]] = {}
        self._bytes_read = 0

    @classmethod
    @contextmanager
    def opened(cls, path: Path, *, overwrite: bool) -> Iterator[Self]:
        """Make the folder if need be, and remove what killed commands left in it."""
        _check_outside_runs(path)
        with ExitStack() as stack:
            try:
                path.mkdir(parents=True, exist_ok=True)
                _remove_leftovers(path)
                stage = Path(tempfile.mkdtemp(_STAGE_SUFFIX, _STAGE_PREFIX, path))
            except OSError as error:
                raise InputError(
                    f"{path}: it is not a folder that can be written to ({error.strerror}). "
                    "Choose another output."
                ) from error
            stack.callback(shutil.rmtree, stage, ignore_errors=True)
            stack.enter_context(FileLock(stage / "lock"))
            yield cls(path, stage, overwrite)

    def put(self, name: str, origin: Path | str, write: Callable[[Path], None]) -> None:
        """Have `write` make the output of a file or a text, and move it to its relative path."""
        path, staged = self._path / name, self._stage / "outputs" / name
        if isinstance(origin, Path) and origin.exists() and not origin.is_file():
            raise InputError(f"{origin}: it is not an ordinary file. For a pipe, give - instead.")
        source = digest(file_digest(origin) if isinstance(origin, Path) else origin)
        with self._lock:
            self._check_free(path, source)
        try:
            write(staged)
        except OSError as error:
            if error.filename == str(staged):
                error.filename = str(path)
            raise
        content = digest(file_digest(staged))
        with self._lock:
            self._check_free(path, source)  # Another output may have taken the name meanwhile.
            if source not in self._origins_of(content):
                with (self._path / RECORD).open("a", encoding="ascii") as record:
                    record.write(f"{content} {source}\n")
            path.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(path)

    def _check_free(self, path: Path, source: str) -> None:
        if not path.exists():
            return
        if not path.is_file():
            raise InputError(f"{path}: it exists, and is not a file. Choose another output.")
        origins = self._origins_of(digest(file_digest(path)))
        if source not in origins and not self._overwrite:
            cause = (
                "it is the output of another input"
                if origins
                else "hmmvc has no record of making this file, or it was edited since"
            )
            raise InputError(f"{path}: {cause}. Choose another output, or add --overwrite.")

    def _origins_of(self, content: str) -> set[str]:
        with suppress(FileNotFoundError), (self._path / RECORD).open("rb") as record:
            record.seek(self._bytes_read)
            for line in record:
                made, _, source = line.decode(errors="replace").strip().partition(" ")
                self._origins.setdefault(made, set()).add(source)
            self._bytes_read = record.tell()
        return self._origins.get(content, set())


def _check_outside_runs(path: Path) -> None:
    for folder in (path.absolute(), path.resolve(), *path.resolve().parents):
        if folder.name in _RUN_FOLDERS and (folder.parent / WORK / "ledger.json").exists():
            raise InputError(
                f"{path}: it holds the results of the run {folder.parent}. Choose another output."
            )


def _remove_leftovers(path: Path) -> None:
    for scratch in path.glob(SCRATCH_PATTERN):
        scratch.unlink(missing_ok=True)
    for stage in path.glob(f"{_STAGE_PREFIX}*{_STAGE_SUFFIX}"):
        # A command that still runs holds its lock. Another user's is not ours to remove.
        with suppress(Timeout, OSError):
            if (stage / "lock").exists():
                with FileLock(stage / "lock", timeout=0):
                    pass
                shutil.rmtree(stage)
