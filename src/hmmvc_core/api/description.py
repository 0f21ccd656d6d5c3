"""What a model is and what made it, in plain values."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from hmmvc_core.speech.features import Analysis
from hmmvc_core.storage.records import TAG, Node

_BY_RECORDING = {"seconds"}  # Settings with an entry for every recording.


def describe(kind: str, fields: Node, provenance: Mapping[str, Any]) -> dict[str, Any]:
    """Describe a model from its stored fields, so that no method's code is needed."""
    facts: dict[str, Any] = {"kind": kind}
    if kind == "converter":
        facts["method"] = fields["method"]
    else:
        facts["reads"] = (
            f"{provenance['language']} text" if provenance["language"] else "HTS labels"
        )
    if provenance.get("features"):
        facts["converts"] = "features"
    else:
        analysis = Analysis(**_plain(fields["target" if kind == "converter" else "analysis"]))
        facts |= {"rate_hz": analysis.output_rate, "cepstral_order": analysis.order}
    return facts | {"parameters": _size(fields)}


def steps(provenance: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each step that made a model, with its single settings and the number of its input files."""
    if "settings" in provenance:
        yield "python", dict(_single_values(provenance["settings"]))
    for job in provenance.get("jobs", ()):
        files = {"files": len(job["inputs"])} if job["inputs"] else {}
        yield job["stage"], files | dict(_single_values(job["settings"]))


def _plain(record: Node) -> Node:
    return {name: value for name, value in record.items() if name != TAG}


def _single_values(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict) and name not in _BY_RECORDING:
            yield from _single_values(value)
        elif isinstance(value, str | int | float):
            yield name, value


def _size(value: Any) -> int:
    """How many numbers the arrays in a tree hold."""
    if isinstance(value, dict | tuple | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else 0
