"""Bringing the models of earlier releases up to the present format.

A migration edits a tree of plain values in place: records and dictionaries are dictionaries,
sequences are tuples. It imports no model class, since those describe today's format alone.
"""

from typing import Any

from hmmvc_core.storage.migrations import analyses, converters, mappings, voices
from hmmvc_core.storage.records import TAG, Node

# Format 1 named the class of every record. Only these names said more than the annotations do.
_TAGS = {
    "Converter": "converter",
    "Voice": "voice",
    "NonLinear": "non-linear",
    "Standard": "standard",
}


def from_format_1(model: Node) -> None:
    """Upgrade a model of hmmvc 0.1."""
    _replace_class_names(model)
    analyses.from_format_1(model)
    if model[TAG] == "voice":
        voices.from_format_1(model)
    else:
        mappings.from_format_1(model)
        converters.from_format_1(model)


def _replace_class_names(value: Any) -> None:
    if isinstance(value, dict):
        if TAG in value:
            value[TAG] = _TAGS.get(value[TAG])
        value = tuple(value.values())
    if isinstance(value, tuple):
        for item in value:
            _replace_class_names(item)
