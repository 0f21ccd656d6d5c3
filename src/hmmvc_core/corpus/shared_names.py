"""Naming the inputs in files that people share, where a whole path would show their folders."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hmmvc_core.config.settings import Config
from hmmvc_core.corpus.names import distinct


class SharedNames:
    """Knows each path in a config by its last part, numbered if that is taken."""

    def __init__(self, config: Config) -> None:
        # Who did the work, and where it went, change no result.
        settings = config.model_dump(exclude={"workers", "output", "overwrite"})
        paths = list(dict.fromkeys(_paths_in(settings)))
        self._names = dict(zip(paths, distinct([Path(path).name for path in paths]), strict=True))
        self.config: dict[str, Any] = self.shortened(settings)

    def of(self, path: str) -> str:
        """The name of a path in the config, or of a file below one."""
        above = (p for p in self._names if (path + os.sep).startswith(p.rstrip(os.sep) + os.sep))
        place = max(above, key=len)
        return (self._names[place] + path.removeprefix(place)).replace(os.sep, "/")

    def shortened(self, value: Any) -> Any:
        """A part of the config, with names in place of its paths."""
        if isinstance(value, dict):
            return {key: self.shortened(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.shortened, value))
        path = next(_paths_in(value), None)
        return value.removesuffix(path) + self._names[path] if path else value


def named_folder(given: str) -> tuple[str, str]:
    """Split NAME=PATH, where the path is absolute. A bare path has an empty name."""
    name, _, path = ("", "", given) if Path(given).is_absolute() else given.partition("=")
    return name, path


def _paths_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)
    elif isinstance(value, str) and Path(path := named_folder(value)[1]).is_absolute():
        yield path
