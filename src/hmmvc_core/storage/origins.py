"""Whose recordings a run's models were made from, so that another experiment's are kept."""

from pathlib import PurePath
from typing import Any

from hmmvc_core.speech.audio import AUDIO_SUFFIXES

Origin = dict[str, list[str]]  # For each speaker's role, the starts of its recordings' hashes.
Origins = dict[str, list[Origin]]  # For "converter" and "voice", one for each set of speakers.


def origins_in(record: dict[str, Any]) -> Origins:
    """The origins of the run whose run.json holds this record."""
    files = {PurePath(path): sha256[:12] for path, sha256 in record["inputs"].items()}

    def hashes(folder: str) -> list[str]:
        paths = [path for path in files if path.is_relative_to(folder)]
        # Two speakers may read the same texts. A folder without audio holds features.
        recordings = [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]
        return [files[path] for path in recordings or paths]

    conversion, voice = record["config"]["conversion"], record["config"]["voice"]
    pairs = (conversion["speakers"] or [conversion]) if conversion else []
    return {
        "converter": [{r: hashes(p[r]) for r in ("source", "target") if p[r]} for p in pairs],
        "voice": [{"audio": hashes(voice["audio"])}] if voice else [],
    }


def replaced_kinds(earlier: Origins, now: Origins) -> list[str]:
    """The kinds of model that were there, and that share no speakers with the new ones."""

    def same(old: Origin, new: Origin) -> bool:
        return old.keys() == new.keys() and all(set(old[role]) & set(new[role]) for role in old)

    return [
        kind
        for kind, origins in earlier.items()
        if origins and not any(same(old, new) for old in origins for new in now[kind])
    ]
