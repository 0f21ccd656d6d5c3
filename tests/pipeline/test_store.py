from dataclasses import dataclass

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.storage import store


@dataclass(frozen=True)
class Part:
    values: Floats


@dataclass(frozen=True)
class SpecialPart(Part):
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
