"""Model files: self-contained, versioned, and checked when they are opened."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from hmmvc_core.errors import InputError
from hmmvc_core.installation import versions
from hmmvc_core.storage import migrations, store
from hmmvc_core.storage.records import TAG, Node, UnknownPartError, build, check_tags, tag_of

Parameters = TypeVar("Parameters")

FORMAT = 2
_COMMANDS = {"converter": "convert", "voice": "say"}


def save_model(path: Path, model: object, **provenance: Any) -> None:
    """Write a converter or a voice, with the versions and whatever else tells how it was made."""
    check_tags(type(model), model)
    provenance = {"versions": versions(), **provenance}
    with store.creating(path) as file:
        store.put_record(file, model, hmmvc_format=FORMAT, provenance=provenance)
        store.put_plain(file, "sha256", _checksum(store.get_record(file)))


def load_model(path: Path, kind: type[Parameters], method: str | type | None = None) -> Parameters:
    """Open a model of the given class. `method` is the user's own, if it was fitted by one."""
    return ModelFile.read(path).build(kind, method)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelFile:
    """What a model file holds, checked and brought up to the present format."""

    path: Path
    format: int  # That it was written in.
    provenance: dict[str, Any]
    tree: Node

    @property
    def kind(self) -> str:
        """Either "converter" or "voice"."""
        return self.tree[TAG]

    @property
    def method(self) -> str | None:
        """The name of a converter's method."""
        return self.tree.get("method")

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a model file, or the model in a run's folder."""
        path = _model_at(path)
        with _reporting_damage(path):
            with store.opened(path) as file:
                version = int(json.loads(file.attrs["hmmvc_format"]))
                if version > FORMAT:
                    raise _too_new(path, f"format {version}; this one reads up to {FORMAT}")
                tree = store.get_record(file)
            if version == 1 and "sha256" not in tree:
                migrations.from_format_1(tree)
            elif tree.pop("sha256") != _checksum(tree):
                raise ValueError("its checksum is wrong")
            if tree[TAG] not in _COMMANDS:
                raise UnknownPartError(f"a model of the kind {tree[TAG]!r}")
            del tree["hmmvc_format"]
            provenance = json.loads(json.dumps(tree.pop("provenance")))  # With lists, as saved.
        return cls(path=path, format=version, provenance=provenance, tree=tree)

    def build(self, kind: type[Parameters], method: str | type | None = None) -> Parameters:
        """Make the model. Its classes check their shapes as they are built."""
        if self.kind != tag_of(kind):
            raise InputError(
                f"{self.path}: it is a {self.kind}, not a {tag_of(kind)}. "
                f"Use it with `hmmvc {_COMMANDS[self.kind]}`."
            )
        tree = dict(self.tree)
        if self.kind == "converter":
            tree["mapping"] = self._mapping(method)
        with _reporting_damage(self.path):
            return build(kind, tree, strict=True)

    def _mapping(self, named: str | type | None) -> object:
        from hmmvc_core.mapping.methods import find_method, installed_method  # Not for voices.

        # The file's own word is never a reason to import a module.
        if method := installed_method(str(self.method)):
            with _reporting_damage(self.path):
                return build(method.load(), self.tree["mapping"], strict=True)
        if named is None:
            raise InputError(
                f"{self.path}: it uses the method {self.method}, which is not installed. If you "
                f"have that code and trust it, name it with `--method {self.method}` (in Python, "
                "`method=`). Otherwise install its package, or upgrade hmmvc."
            )
        method = find_method(named)
        try:
            return build(method.load(), self.tree["mapping"], strict=True)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.path}: it was fitted by {self.method}, and does not fit {method.name} "
                f"({error}). Name the class as it was then, or train again."
            ) from error


def _model_at(path: Path) -> Path:
    file = path / "model.h5" if path.is_dir() else path
    if not file.is_file():
        cause = "this folder has no model.h5" if path.is_dir() else "there is no such file"
        raise InputError(f"{path}: {cause}. Give a model file, or a finished run's folder.")
    return file


def _checksum(tree: Node) -> str:
    """The SHA-256 of every name and value. HDF5's own checksums leave out single numbers."""

    def summary(array: np.ndarray) -> tuple[str, tuple[int, ...], str]:
        return array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest()

    return hashlib.sha256(json.dumps(tree, sort_keys=True, default=summary).encode()).hexdigest()


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, ImportError):
        raise
    except UnknownPartError as error:
        raise _too_new(path, f"this one does not know {error}") from error
    except Exception as error:  # h5py reports damage as any of half a dozen types.
        if isinstance(error, OSError) and error.filename:  # It could not be opened at all.
            raise
        raise InputError(
            f"{path}: it is damaged, or is not an hmmvc model. Copy RUN/model.h5 again, or retrain."
        ) from error


def _too_new(path: Path, evidence: str) -> InputError:
    return InputError(f"{path}: it was made by a newer hmmvc ({evidence}). Upgrade hmmvc.")
