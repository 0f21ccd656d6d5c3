"""What a model is and what made it, in plain values."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from hmmvc_core.mapping.methods import ANY_SPEAKER_METHOD
from hmmvc_core.speech.features import Analysis
from hmmvc_core.storage.records import Node, build

_BY_RECORDING = {"seconds"}  # Settings with an entry for every recording.


def describe(kind: str, fields: Node, provenance: Mapping[str, Any]) -> dict[str, Any]:
    """Describe a model from its stored fields, so that no method's code is needed."""
    facts = _converter(fields, provenance) if kind == "converter" else _voice(fields, provenance)
    return {"kind": kind, **facts, "parameters": _size(fields)}


def steps(provenance: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each step that made a model, with its single settings and the number of its input files."""
    if "settings" in provenance:
        yield "python", dict(_single_values(provenance["settings"]))
    for job in provenance.get("jobs", ()):
        files = {"files": len(job["inputs"])} if job["inputs"] else {}
        yield job["stage"], files | dict(_single_values(job["settings"]))


def _converter(fields: Node, provenance: Mapping[str, Any]) -> dict[str, Any]:
    facts = {"method": fields["method"]}
    if fields["method"] == ANY_SPEAKER_METHOD:
        facts["encoder"] = fields["mapping"]["encoder"]["name"]
    return facts | (
        {"converts": "features"} if provenance["features"] else _sound(fields["target"])
    )


def _voice(fields: Node, provenance: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "reads": f"{provenance['language']} text" if provenance["language"] else "HTS labels",
        "refined": fields.get("refiner") is not None,
        "adapted": fields.get("transform") is not None,
        **_sound(fields["analysis"]),
    }


def _sound(stored: Node) -> dict[str, Any]:
    analysis = build(Analysis, stored)
    return {"rate_hz": analysis.output_rate, "cepstral_order": analysis.order}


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
