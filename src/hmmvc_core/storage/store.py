"""Records in HDF5 files, without pickle.

A file holds a tree of values: arrays, numbers, strings, tuples and dictionaries. `records` turns
such a tree back into dataclasses.
"""

import dataclasses
import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

import h5py
import numpy as np

from hmmvc_core.files import replacing
from hmmvc_core.storage.records import TAG, Node, build, field_types, tag_of

Record = TypeVar("Record")

_CHUNK_BYTES = 2**19


def write(path: Path, record: object, **attributes: object) -> None:
    """Write a record whole or not at all. Equal records give equal bytes."""
    with creating(path) as file:
        put_record(file, record, **attributes)


def read(path: Path, kind: type[Record]) -> Record:
    """Read a record of the given class. Any fields that the class lacks are passed over."""
    with opened(path) as file:
        return build(kind, get_record(file))


def read_field(path: Path, kind: type, name: str) -> Any:
    """Read one field of a record, and none of the others."""
    with opened(path) as file:
        value = _plain(file.attrs[name]) if name in file.attrs else _member(file, name)
    return build(field_types(kind)[name], value)


def read_attributes(path: Path) -> dict[str, Any]:
    """Read the attributes given to `write`, and the record's own plain fields."""
    with opened(path) as file:
        return {name: json.loads(value) for name, value in file.attrs.items()}


@contextmanager
def creating(path: Path) -> Iterator[h5py.File]:
    """Yield an empty file, which appears at `path` if the block succeeds."""
    # HDF5 can crash on closing a file whose disk is full, so it only ever writes to memory.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:  # This layout has checksums.
        yield file
    with replacing(path) as scratch:
        scratch.write_bytes(image.getbuffer())


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Open a file for reading, whoever else has it open."""
    # Given a name, HDF5 takes locks, and refuses a file that this process has open otherwise.
    with path.open("rb") as stream, h5py.File(stream) as file:
        yield file


def put_record(group: h5py.Group, record: Any, **attributes: object) -> None:
    """Fill a group with a record's fields, and with any other plain values."""
    for name, value in {TAG: tag_of(type(record)), **attributes}.items():
        put_plain(group, name, value)
    for field in dataclasses.fields(record):
        if field.init:
            _put(group, field.name, getattr(record, field.name))


def put_plain(group: h5py.Group, name: str, value: Any) -> None:
    """Store a value that JSON can hold."""
    group.attrs[name] = np.bytes_(json.dumps(value, default=lambda number: number.item()))


def get_record(group: h5py.Group) -> Node:
    """Read all that a record's group holds, as a tree of values."""
    plain = {name: _plain(text) for name, text in group.attrs.items()}
    return plain | {name: _member(group, name) for name in group}


def _put(group: h5py.Group, name: str, value: Any) -> None:
    if isinstance(value, np.ndarray):
        chunks = _chunk_shape(value) if value.ndim > 0 and value.size > 0 else None
        group.create_dataset(
            name, data=value, track_times=False, chunks=chunks, fletcher32=bool(chunks)
        )
    elif dataclasses.is_dataclass(value):
        put_record(group.create_group(name), value)
    elif _is_plain(value):
        put_plain(group, name, value)
    elif isinstance(value, dict):  # Keys may be users' text, which HDF5 names cannot hold.
        items = group.create_group(name)
        _put(items, "keys", tuple(value))
        _put(items, "values", tuple(value.values()))
    elif not isinstance(value, tuple | list):
        raise TypeError(
            f"{name} is a {type(value).__name__}, but only arrays, numbers, strings, and tuples, "
            "dictionaries or dataclasses of them can be saved"
        )
    elif _is_ragged(value):  # Two datasets, where thousands would be slow.
        rows = group.create_group(name)
        _put(rows, "ends", np.cumsum([len(array) for array in value]))
        _put(rows, "rows", np.concatenate(value))
    else:
        items = group.create_group(name)
        for index, item in enumerate(value):
            _put(items, str(index), item)


def _chunk_shape(array: np.ndarray) -> tuple[int, ...]:
    """Whole rows, shared evenly. h5py's own choice cuts across rows, which is slow to copy."""
    count = math.ceil(array.nbytes / _CHUNK_BYTES)
    return math.ceil(len(array) / count), *array.shape[1:]


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):  # JSON would turn other keys into strings.
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float | np.generic | NoneType)


def _is_ragged(values: Any) -> bool:
    arrays = all(isinstance(value, np.ndarray) and value.ndim for value in values)
    return arrays and len({(value.dtype, value.shape[1:]) for value in values}) == 1


def _plain(text: bytes) -> Any:
    return _with_tuples(json.loads(text))


def _member(group: h5py.Group, name: str) -> Any:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"{name} is missing, or is a link")
    node = group[name]
    if (
        h5py.h5o.get_info(node.id).rc > 1
    ):  # Shared groups could make a small file take days to read.
        raise ValueError(f"{name} has several names")
    if isinstance(node, h5py.Dataset):
        if node.external or node.id.get_storage_size() < node.nbytes:
            raise ValueError(f"the values of {name} are not in the file")
        return node[...]
    parts = get_record(node)
    if TAG in parts:
        return parts
    if "values" in parts:
        return dict(zip(parts["keys"], parts["values"], strict=True))
    if "ends" in parts:
        return tuple(np.split(parts["rows"], parts["ends"][:-1]))
    return tuple(parts[str(index)] for index in range(len(parts)))


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
