"""Hashes of the code that a job runs, without the parts that cannot change its result."""

import ast
import hashlib
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hmmvc_core.corpus.survey import Manifest
from hmmvc_core.hashes import digest
from hmmvc_core.installation import LIBRARIES, PACKAGE, versions

# These move data, word messages or list the methods, so no result depends on them.
_PLUMBING = "errors", "files", "installation", "mapping.methods", "storage.migrations", "workers"
_STANDARD_LIBRARY, _SITES = sysconfig.get_path("stdlib"), ("site-packages", "dist-packages")


class Fingerprints:
    """Hashes scripts and modules. The manifest saves parsing those that have not changed."""

    def __init__(self, scripts: Path, manifest: Manifest) -> None:
        self._scripts, self._manifest = scripts, manifest
        self._known: dict[tuple[str | Path, ...], str] = {}
        self._source_of, self._read = cache(_source_of), cache(self._hashes_and_imports)

    def of_rule(self, rule: str, *modules: str | Path) -> str:
        """A hash of a rule's script, of more modules or files, and of all that they import."""
        return self.of(self._scripts / f"{rule}.py", *modules)

    def of(self, *modules: str | Path) -> str:
        if modules not in self._known:
            self._known[modules] = self._closure(list(modules))
        return self._known[modules]

    def _closure(self, waiting: list[str | Path]) -> str:
        seen, hashes = set(), set[str]()
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                if source := name if isinstance(name, Path) else self._source_of(name):
                    own, imported = self._read(source)
                    hashes |= own
                    waiting += imported
        libraries = LIBRARIES.keys() & {str(name).partition(".")[0] for name in seen}
        return digest(sorted(hashes), [versions().get(LIBRARIES[n]) for n in sorted(libraries)])

    def _hashes_and_imports(self, source: Path) -> tuple[set[str], list[str | Path]]:
        """The hashes of a file and of the templates beside it, and what it imports."""
        code, imported = self._manifest.remembered(source, "code", summary)
        hashes = {code, *map(self._manifest.sha256, source.parent.glob("templates/[!.]*"))}
        is_ours = source.is_relative_to(PACKAGE) or source.parent == self._scripts
        return hashes, imported if is_ours else [_resolved(name, source) for name in imported]


def summary(source: Path) -> tuple[str, list[str]]:
    """A hash of a file's syntax without its comments and messages, and every name it imports."""
    words: list[object] = []
    imported: list[str] = []

    def visit(node: object, in_message: bool) -> None:
        if not isinstance(node, ast.AST):
            words.append(node)
            return
        if isinstance(node, ast.Expr) and _is_text(node.value):  # A docstring.
            return
        if in_message and (isinstance(node, ast.JoinedStr) or _is_text(node)):
            return
        if isinstance(node, ast.Import):
            imported.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            start = f"{module}." if node.module else module
            imported.extend([module, *(start + alias.name for alias in node.names)])
        words.append(type(node).__name__)
        in_message = in_message or _is_message(node)
        for _, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                visit(child, in_message)
            words.append(())  # Ends the field, so that different trees never read alike.

    visit(ast.parse(source.read_bytes()), in_message=False)
    return hashlib.sha256(repr(words).encode()).hexdigest(), imported


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_message(node: ast.AST) -> bool:
    """Whether a node makes an error or a warning, or adds to a list of problems."""
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        owner = getattr(getattr(node.func, "value", None), "id", "")
        return name.endswith("Error") or name == "warn" or owner == "problems"
    return isinstance(node, ast.Raise) or (
        isinstance(node, ast.FunctionDef) and node.name.startswith("_problem")
    )


def _resolved(module: str, importer: Path) -> str | Path:
    """A module that a plug-in imports: its file if it is the user's own, and else its name."""
    top, *rest = (name := module.lstrip(".")).split(".")
    if level := len(module) - len(name):
        return _file_of(importer.parents[level - 1].joinpath(top, *rest)) or module
    spec = find_spec(top) if top not in (PACKAGE.name, "__main__") else None
    places = [*(spec.submodule_search_locations or [spec.origin or ""])] if spec else []
    for root in (Path(place.removesuffix(".py")) for place in places if place):
        is_library = root.is_relative_to(_STANDARD_LIBRARY) or root.parent.name in _SITES
        if importer.is_relative_to(root) or not is_library:
            return _file_of(root.joinpath(*rest)) or module
    return module


def _source_of(module: str) -> Path | None:
    package, _, rest = module.partition(".")
    if package != PACKAGE.name or rest.startswith(_PLUMBING):
        return None
    return _file_of(PACKAGE.joinpath(*rest.split(".")))


def _file_of(module: Path) -> Path | None:
    """The source of a module or a package, given its path without an ending."""
    return next(filter(Path.is_file, [module / "__init__.py", Path(f"{module}.py")]), None)
