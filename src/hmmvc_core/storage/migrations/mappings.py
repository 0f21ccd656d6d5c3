"""Migrations of a converter's mapping."""

from hmmvc_core.storage.records import Node


def from_format_1(model: Node) -> None:
    """Upgrade `model["mapping"]`, which was fitted by `model["method"]`."""
    if model["method"] == "best":
        model["method"] = "best-0.1"
        mapping = model["mapping"]
        mapping["encoder"] = mapping.pop("reader")
        mapping["state_windows"] = mapping["encoder"].pop("state_windows")
