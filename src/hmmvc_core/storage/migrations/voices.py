"""Migrations of a voice."""

from hmmvc_core.storage.records import Node

_HMM_FIELDS = (
    *("settings", "system", "mdl_factor", "questions"),
    *("trees", "outputs", "durations", "curve"),
)


def from_format_1(model: Node) -> None:
    """Upgrade a voice, which was an HMM alone and had its pulls in the code."""
    model["hmm"] = {name: model.pop(name) for name in _HMM_FIELDS}
    model["pulls"] = {"mcep": 0.2, "aperiodicity": 0.2}
