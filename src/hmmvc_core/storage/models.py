"""Model files: self-contained, versioned, and checked when they are opened."""

from pathlib import Path
from typing import Any, TypeVar

from hmmvc_core.errors import InputError
from hmmvc_core.installation import versions
from hmmvc_core.mapping.methods import METHODS
from hmmvc_core.storage import store

Model = TypeVar("Model")

FORMAT = 1
_COMMANDS = {"Converter": "convert", "Voice": "say"}
_KINDS = {"ConversionModel": "Converter", "VoiceModel": "Voice"}


def save_model(path: Path, model: object, **provenance: Any) -> None:
    """Write a converter or a voice, with the versions and whatever else tells how it was made."""
    store.write(path, model, hmmvc_format=FORMAT, provenance={"versions": versions(), **provenance})


def describe_model(path: Path) -> dict[str, Any]:
    """A model's `class`, `provenance` and plain fields, after checking that it can be opened."""
    with path.open("rb"):  # Unlike HDF5, this says why a file cannot be read.
        pass
    try:
        header = store.read_attributes(path)
        header["class"] = _KINDS.get(header["class"], header["class"])
        version, known = int(header["hmmvc_format"]), header["class"] in _COMMANDS
    except Exception as error:
        raise _damaged(path) from error
    if version > FORMAT or not known:
        raise InputError(
            f"{path}: it was made by a newer hmmvc (format {version}; this one reads up to "
            f"{FORMAT}). Upgrade hmmvc."
        )
    if header.get("method") not in (None, *METHODS):
        raise InputError(
            f"{path}: it uses the method {header['method']}, which this hmmvc lacks. Upgrade hmmvc."
        )
    return header


def load_model(path: Path, kind: type[Model]) -> Model:
    """Open a model of the given class."""
    header = describe_model(path)
    if header["class"] != _KINDS[kind.__name__]:
        raise InputError(
            f"{path}: it is a {header['class'].lower()}, not a {_KINDS[kind.__name__].lower()}. "
            f"Use it with `hmmvc {_COMMANDS[header['class']]}`."
        )
    if "method" in header:
        METHODS[header["method"]].load()  # The store finds only classes that are imported.
    try:
        return store.read(path, kind)
    except Exception as error:  # h5py reports damage as any of half a dozen types.
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path}: it is damaged, or is not an hmmvc model. Copy RUN/model.h5 again, or retrain."
    )
