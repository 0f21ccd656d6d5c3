"""Array types. Time is always the first axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def check_shapes(record: object, sizes: dict[str, int] | None = None, /, **shapes: str) -> None:
    """Check a record's arrays against named axes: `check_shapes(self, means="K D", weights="K")`.

    An axis is a number, or a name whose size is in `sizes` or is set by its first use.
    """
    sizes = dict(sizes or {})
    for name, axes in shapes.items():
        shape = getattr(record, name).shape
        for axis, size in zip(axes.split(), shape, strict=False):
            sizes.setdefault(axis, int(axis) if axis.isdigit() else size)
        if shape != tuple(sizes.get(axis) for axis in axes.split()):
            raise ValueError(f"{name} must have the axes ({axes}), with {sizes}; got {shape}")
