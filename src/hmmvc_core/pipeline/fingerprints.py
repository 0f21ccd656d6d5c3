"""Hashes of settings, files and code: what decides whether anything runs again."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hmmvc_core.hashes import digest, file_digest
from hmmvc_core.installation import LIBRARIES, PACKAGE, WORKFLOW, versions

_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*|.*)", re.MULTILINE)


def script_of(stage: str) -> Path:
    return WORKFLOW / "scripts" / f"{stage}.py"


@cache
def code_digest(stage: str, *modules: str) -> str:
    """A hash of a stage's script, of `modules`, and of everything that they import."""
    files, names = {script_of(stage)}, set()
    waiting = [*_imports(script_of(stage)), *modules]
    while waiting:
        name = waiting.pop()
        if name not in names:
            names.add(name)
            if source := _source_of(name):
                files |= {source, *source.parent.glob("templates/[!.]*")}
                waiting += _imports(source)
    libraries = LIBRARIES.keys() & {name.partition(".")[0] for name in names}
    return digest(
        sorted(map(_code_file_digest, files)),
        sorted(versions()[LIBRARIES[library]] for library in libraries),
    )


_code_file_digest = cache(file_digest)


def _source_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    path = PACKAGE.joinpath(*parts)
    candidates = [path.with_suffix(".py"), path / "__init__.py"] if package == PACKAGE.name else []
    return next((candidate for candidate in candidates if candidate.is_file()), None)


@cache
def _imports(source: Path) -> Iterable[str]:
    """Every name in a file's import statements. A pattern is much faster than a parser."""
    found: list[str] = []
    for module, listed in _IMPORT.findall(source.read_text("utf-8")):
        names = re.findall(r"[\w.]+", listed)
        found += [module, *(f"{module}.{name}" for name in names)] if module else names
    return found
