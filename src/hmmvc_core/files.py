"""Reading users' text, and writing files that are either whole or absent."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from hmmvc_core.errors import InputError

MAX_TEXT_MB = 64
SCRATCH_PATTERN = "." + "[0-9a-f]" * 32 + ".part"  # What a kill during `replacing` leaves.


def read_text(path: Path, *, limit_mb: int = MAX_TEXT_MB) -> str:
    """Read a UTF-8, UTF-16 or UTF-32 file, with or without a byte-order mark."""
    with path.open("rb") as file:
        content = file.read(limit_mb * 2**20 + 1)
    if len(content) > limit_mb * 2**20:
        raise InputError(f"{path}: it is over the limit of {limit_mb} MB. Is it the right file?")
    try:
        # Only Unicode encodings identify themselves. A guessed code page would change letters.
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: it is not UTF-8 text. "
            "Save it as UTF-8 (in a spreadsheet, as CSV UTF-8)."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:  # A full disk names no file, and the scratch file means nothing.
        if error.filename in (None, str(scratch)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing(target: Path | BinaryIO) -> Iterator[BinaryIO]:
    """Yield a stream as it is, or a file that takes a path's place only if the block succeeds."""
    if isinstance(target, Path):
        with replacing(target) as scratch, scratch.open("wb") as file:
            yield file
    else:
        yield target
