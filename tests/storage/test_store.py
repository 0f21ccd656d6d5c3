from dataclasses import dataclass, make_dataclass
from typing import ClassVar

import numpy as np
import pytest

from hmmvc_core.arrays import Floats
from hmmvc_core.storage import store
from hmmvc_core.storage.records import check_tags


@dataclass(frozen=True)
class Part:
    values: Floats


@dataclass(frozen=True)
class SpecialPart(Part):
    tag: ClassVar[str] = "special"

    name: str


@dataclass(frozen=True)
class Whole:
    parts: tuple[Part, ...]
    spare: Part | None
    ragged: tuple[Floats, ...]
    named: dict[str, Floats]
    plain: dict[str, tuple[float, ...]]


WHOLE = Whole(
    parts=(Part(np.eye(2)), SpecialPart(np.zeros((0, 3), np.float32), "é/\0")),
    spare=None,
    ragged=(np.ones((2, 3)), np.ones((0, 3)), np.zeros((1, 3))),
    named={"a/b": np.arange(3.0), "": np.array(2.5)},
    plain={"x": (1, float("inf"))},
)


def test_a_record_comes_back_as_it_went_in(tmp_path):
    store.write(tmp_path / "a.h5", WHOLE)
    assert repr(store.read(tmp_path / "a.h5", Whole)) == repr(WHOLE)


def test_equal_records_give_equal_bytes(tmp_path):
    store.write(tmp_path / "a.h5", WHOLE)
    store.write(tmp_path / "b.h5", store.read(tmp_path / "a.h5", Whole))
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()


def test_a_class_may_be_renamed_and_gain_a_field_with_a_default(tmp_path):
    store.write(tmp_path / "a.h5", Part(np.eye(2)))
    later = make_dataclass("Renamed", [("values", Floats), ("gain", float, 2.0)])
    read = store.read(tmp_path / "a.h5", later)
    assert (read.values.tolist(), read.gain) == ([[1, 0], [0, 1]], 2.0)
    assert b"Part" not in (tmp_path / "a.h5").read_bytes()


def test_dictionaries_keep_any_keys(tmp_path):
    kind = make_dataclass("Keyed", [("parts", dict[str, Part]), ("counts", dict[int, int])])
    record = kind({"class": Part(np.ones(1)), "values": Part(np.zeros(1))}, {3: 4})
    store.write(tmp_path / "a.h5", record)
    assert repr(store.read(tmp_path / "a.h5", kind)) == repr(record)


def test_a_subclass_without_a_tag_of_its_own_is_noticed():
    class Untagged(SpecialPart):
        pass

    check_tags(Whole, WHOLE)
    with pytest.raises(TypeError, match="Untagged needs a `tag`"):
        check_tags(tuple[Part, ...], (Untagged(np.eye(2), "a"),))
