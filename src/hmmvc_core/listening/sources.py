"""Finding each system's recordings in runs and folders."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from hmmvc_core.corpus.finding import find_audio
from hmmvc_core.corpus.matching import match_stems
from hmmvc_core.corpus.names import listed
from hmmvc_core.errors import InputError
from hmmvc_core.files import read_text

NATURAL = "natural"  # The name under which the target's own recordings are rated.
_AUDIO_FOLDERS = "converted", "synthesized"


def find_systems(sources: Sequence[str], target: Path | None = None) -> dict[str, Path]:
    """Return each system's folder by name, for sources that read PATH or NAME=PATH.

    A sweep over several target speakers gives only the systems that aim at `target`.
    """
    found = [system for source in sources for system in _systems_in(source, target)]
    counts = Counter([NATURAL, *(name for name, _, _ in found)])
    systems: dict[str, Path] = {}
    for name, longer_name, folder in found:
        name = name if counts[name] == 1 else longer_name
        if name in systems or name == NATURAL:
            raise InputError(f"{folder}: the name {name} is taken. Give another, as NAME={folder}.")
        systems[name] = folder
    return systems


def common_recordings(systems: Mapping[str, Path]) -> dict[str, dict[str, Path]]:
    """Return, for each sentence that all systems speak, each one's recording."""
    (first, first_folder), *others = systems.items()
    sentences = {stem: {first: path} for stem, path in find_audio(first_folder).items()}
    for name, folder in others:
        if not (sentences := joined(sentences, name, find_audio(folder))):
            raise InputError(
                f"{folder}: it shares no sentence with {first_folder} and the other systems "
                "before it. Give recordings of the same sentence the same file name."
            )
    return sentences


def joined(
    sentences: Mapping[str, dict[str, Path]], name: str, recordings: Mapping[str, Path]
) -> dict[str, dict[str, Path]]:
    """Add a system, keeping the sentences that it speaks too."""
    matches = match_stems(sentences, recordings)
    return {ours: sentences[ours] | {name: recordings[theirs]} for ours, theirs in matches.items()}


def _systems_in(source: str, target: Path | None) -> list[tuple[str, str, Path]]:
    """Each system's name, a longer name for when that is taken, and its folder."""
    label, _, rest = source.partition("=")
    if not rest or Path(source).exists():
        label, rest = "", source
    path = Path(rest)
    place = path.resolve()
    place = place.parent if place.name in _AUDIO_FOLDERS else place
    members = sorted(folder for kind in _AUDIO_FOLDERS for folder in path.glob(f"systems/*/{kind}"))
    if len(members) > 1:
        members = _aimed_at(target, path, members) if target else members
        named = ((f"{label or place.name}/{each.parent.name}", each) for each in members)
        return [(full if label else each.parent.name, full, each) for full, each in named]
    folders = [*(path / kind for kind in _AUDIO_FOLDERS), *members]
    folder = next(filter(Path.is_dir, folders), path)
    return [(label or place.name, label or f"{place.parent.name}/{place.name}", folder)]


def _aimed_at(target: Path, run: Path, folders: list[Path]) -> list[Path]:
    """Those of a run's folders of audio whose systems aim at the target."""
    if not (run / "metrics.csv").is_file():
        return folders
    rows = csv.DictReader(io.StringIO(read_text(run / "metrics.csv"), newline=""))
    pairs = {row.get("system", "").removeprefix("'"): row.get("speakers") or "" for row in rows}
    if len(set(pairs.values())) < 2:
        return folders
    # A pair is called SOURCE-to-TARGET after its folders, and is numbered if that name repeats.
    endings = tuple(f"-to-{path.name}" for path in (target, target.resolve()))
    named = {pair for pair in pairs.values() if pair.endswith(endings)}
    numbered = {pair for pair in pairs.values() if re.sub(r"-\d+$", "", pair) in named} - named
    if numbered or not named:
        raise InputError(
            f"{run}: the names of its speaker pairs ({listed(sorted(set(pairs.values())), 5)}) do "
            f"not tell which systems aim at {target}. Name those one by one, as "
            f"{run / 'systems' / 'NAME'}."
        )
    return [folder for folder in folders if pairs.get(folder.parent.name) in named]
