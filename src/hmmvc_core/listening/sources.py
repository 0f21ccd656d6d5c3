"""Finding each system's recordings in runs and folders."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from hmmvc_core.corpus.names import find_audio, match_stems
from hmmvc_core.errors import InputError

NATURAL = "natural"  # The name under which the target's own recordings are rated.
_AUDIO_FOLDERS = "converted", "synthesized"


def find_systems(sources: Sequence[str]) -> dict[str, Path]:
    """Return each system's folder by name, for sources that read PATH or NAME=PATH."""
    found = [system for source in sources for system in _systems_in(source)]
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


def _systems_in(source: str) -> list[tuple[str, str, Path]]:
    """Each system's name, a longer name for when that is taken, and its folder."""
    label, _, rest = source.partition("=")
    if not rest or Path(source).exists():
        label, rest = "", source
    path = Path(rest)
    place = path.resolve()
    place = place.parent if place.name in _AUDIO_FOLDERS else place
    members = sorted(folder for kind in _AUDIO_FOLDERS for folder in path.glob(f"systems/*/{kind}"))
    if len(members) > 1:
        named = ((f"{label or place.name}/{each.parent.name}", each) for each in members)
        return [(full if label else each.parent.name, full, each) for full, each in named]
    folders = [*(path / kind for kind in _AUDIO_FOLDERS), *members]
    folder = next(filter(Path.is_dir, folders), path)
    return [(label or place.name, label or f"{place.parent.name}/{place.name}", folder)]
