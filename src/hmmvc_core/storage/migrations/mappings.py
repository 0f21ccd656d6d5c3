"""Migrations of a converter's mapping."""

from hmmvc_core.storage.records import Node


def from_format_1(model: Node) -> None:
    """Upgrade `model["mapping"]`, which was fitted by `model["method"]`."""
