"""Migrations of a voice."""

from hmmvc_core.storage.records import Node


def from_format_1(model: Node) -> None:
    """Upgrade a voice."""
