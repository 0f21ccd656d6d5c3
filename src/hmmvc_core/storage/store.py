"""Records in HDF5 files, without pickle.

A record is a dataclass whose fields are arrays, plain values, tuples, string-keyed dictionaries or
other records. Field and class names are the file format. Reading follows the type annotations,
so a file can never name code to run.
"""

import dataclasses
import io
import json
from collections.abc import Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import h5py
import numpy as np

from hmmvc_core.files import replacing

Record = TypeVar("Record")


def write(path: Path, record: object, **attributes: object) -> None:
    """Write a record whole or not at all. Equal records give equal bytes."""
    # HDF5 can crash on closing a file whose disk is full, so it only ever writes to memory.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:  # This layout has checksums.
        file.attrs.update({name: np.bytes_(json.dumps(v)) for name, v in attributes.items()})
        _put_record(file, record)
    with replacing(path) as scratch:
        scratch.write_bytes(image.getbuffer())


def read(path: Path, kind: type[Record]) -> Record:
    """Read a record of the given class, or of one of its imported subclasses."""
    with h5py.File(path, locking=False) as file:
        return _get_record(file, kind)


def read_field(path: Path, kind: type, name: str) -> Any:
    """Read one field of a record, and none of the others."""
    with h5py.File(path, locking=False) as file:
        return _get(file, name, get_type_hints(kind)[name])


def read_attributes(path: Path) -> dict[str, Any]:
    """Read the attributes given to `write`, and the record's own plain fields."""
    with h5py.File(path, locking=False) as file:
        return {name: json.loads(value) for name, value in file.attrs.items()}


def _put_record(group: h5py.Group, record: Any) -> None:
    _put(group, "class", type(record).__name__)
    for field in dataclasses.fields(record):
        _put(group, field.name, getattr(record, field.name))


def _put(group: h5py.Group, name: str, value: Any) -> None:
    if isinstance(value, np.ndarray):
        checked = value.ndim > 0 and value.size > 0
        group.create_dataset(name, data=value, track_times=False, fletcher32=checked)
    elif dataclasses.is_dataclass(value):
        _put_record(group.create_group(name), value)
    elif _is_plain(value):
        group.attrs[name] = np.bytes_(json.dumps(value, default=lambda number: number.item()))
    elif isinstance(value, dict):  # Keys may be users' text, which HDF5 names cannot hold.
        items = group.create_group(name)
        _put(items, "keys", tuple(value))
        _put(items, "values", tuple(value.values()))
    elif _is_ragged(value):  # Two datasets, where thousands would be slow.
        rows = group.create_group(name)
        _put(rows, "ends", np.cumsum([len(array) for array in value]))
        _put(rows, "rows", np.concatenate(value))
    else:
        items = group.create_group(name)
        for index, item in enumerate(value):
            _put(items, str(index), item)


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | np.generic | NoneType)


def _is_ragged(values: Any) -> bool:
    arrays = all(isinstance(value, np.ndarray) and value.ndim for value in values)
    return arrays and len({(value.dtype, value.shape[1:]) for value in values}) == 1


def _get_record(group: h5py.Group, kind: type[Record]) -> Record:
    name = json.loads(group.attrs["class"])
    found = {member.__name__: member for member in _family(kind)}.get(name, kind)
    hints = get_type_hints(found)
    return found(**{f.name: _get(group, f.name, hints[f.name]) for f in dataclasses.fields(found)})


def _get(group: h5py.Group, name: str, hint: Any) -> Any:
    if isinstance(hint, UnionType):
        hint = get_args(hint)[0]  # X | None
    if name in group.attrs:
        return _with_tuples(json.loads(group.attrs[name]))
    node = group[name]
    if isinstance(node, h5py.Dataset):
        return node[...]
    if "class" in node.attrs:
        return _get_record(node, hint)
    hints = get_args(hint)
    if get_origin(hint) is dict:
        values = _get(node, "values", tuple[hints[1], ...])  # type: ignore[valid-type]
        return dict(zip(_get(node, "keys", tuple), values, strict=True))
    if "ends" in node:
        return tuple(np.split(node["rows"][...], node["ends"][:-1]))
    count = len(node) + len(node.attrs)
    hints = hints[:1] * count if hints[-1] is Ellipsis else hints
    return tuple(_get(node, str(index), item) for index, item in enumerate(hints))


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _family(kind: Any) -> Iterator[Any]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)
