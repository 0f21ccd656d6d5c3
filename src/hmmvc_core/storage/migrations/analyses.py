"""Migrations of the analyses, wherever a model holds one."""

from typing import Any

# From each rate upward: the order and the warping that format 1 implied.
_CEPSTRA = {16_000: (24, 0.42), 22_050: (32, 0.455), 32_000: (36, 0.504), 44_100: (40, 0.55)}


def from_format_1(value: Any) -> None:
    """Drop the training speakers' F0 ranges, since each recording's is found from itself."""
    if isinstance(value, dict):
        if "f0_floor_hz" in value:
            del value["f0_floor_hz"], value["f0_ceil_hz"]
            lowest = max(rate for rate in _CEPSTRA if rate <= value["rate"])
            value["order"], value["alpha"] = _CEPSTRA[lowest]
        value = tuple(part for name, part in value.items() if name != "provenance")
    if isinstance(value, tuple):
        for item in value:
            from_format_1(item)
