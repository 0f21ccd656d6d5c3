"""Small results that are slow to compute, kept in a folder."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmmvc_core.files import replacing


@dataclass(frozen=True)
class FolderCache:
    """Plain values by key, one file each, so that processes can share it and any may be deleted.

    A folder that cannot be read or written only costs time.
    """

    folder: Path

    def get(self, key: str) -> Any:
        """The value, or None."""
        try:
            return json.loads((self.folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None

    def __setitem__(self, key: str, value: Any) -> None:
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self.folder / f"{key}.json") as scratch:
                scratch.write_text(json.dumps(value), "utf-8")
