"""Migrations of all of a converter but its mapping."""

from hmmvc_core.storage.records import Node


def from_format_1(model: Node) -> None:
    """Upgrade a converter, whose mapping is up to date already."""
    model["renderers"] = {
        "default": "world",
        "world": {"colouring": model.pop("colouring", None)},
        "differential": {"smoothing": (0, 1)},
    }
    model["envelope"]["noise_variance"] = 1e-3
