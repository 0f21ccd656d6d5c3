"""Look at every input before the long work starts, and remember what was seen."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hmmvc_core.corpus.feature_files import FEATURE_SUFFIXES, FeatureFormat
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.corpus.twins import contour
from hmmvc_core.errors import InputError, explain
from hmmvc_core.files import replacing
from hmmvc_core.hashes import digest, file_digest
from hmmvc_core.parallel import Mapper
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, read_audio
from hmmvc_core.speech.features import FRAMES_PER_SECOND
from hmmvc_core.speech.inspection import inspect_recording

_LONG_S = 60  # A longer recording will probably be cut next, so it is kept decoded.


class Manifest:
    """What earlier runs found out about files.

    A file is read again when its status changes. That includes the time of the last change to
    its inode, which no copy or restore can set back.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[str, dict[str, Any]] = {}
        with suppress(FileNotFoundError, ValueError):  # All of it can be found out again.
            self._files = json.loads(path.read_bytes()).get("files", {})

    def facts(self, path: Path) -> dict[str, Any]:
        """What is known about a file as it is now, to read and to add to."""
        status = _status(path)
        if self._files.get(str(path), {}).get("status") != status:
            self._files[str(path)] = {"status": status}
        return self._files[str(path)]

    def remembered(self, path: Path, fact: str, find: Callable[[Path], Any]) -> Any:
        facts = self.facts(path)
        if fact not in facts:
            facts[fact] = find(path)
        return facts[fact]

    def sha256(self, path: Path) -> str:
        return self.remembered(path, "sha256", file_digest)

    def present(self) -> set[str]:
        """The hashes of the known files that are still there, unchanged."""
        return {self.facts(Path(path)).get("sha256", "") for path in list(self._files)}

    def save(self) -> None:
        known = {path: facts for path, facts in self._files.items() if len(facts) > 1}
        with replacing(self._path) as scratch:
            scratch.write_text(json.dumps({"files": known}))


class Survey:
    """Describes input files, reading only those that the manifest does not know."""

    def __init__(self, manifest: Manifest, code: Callable[[str], str], mapper: Mapper) -> None:
        """`code` gives the hash of a module, and of all that it imports."""
        self._manifest, self._code, self._mapper = manifest, code, mapper
        self.seen: dict[str, InputFile] = {}  # By path.
        self.problems: list[str] = []

    def look(
        self, paths: Sequence[Path], features: FeatureFormat | None, max_seconds: float
    ) -> dict[Path, InputFile]:
        """Describe the files that can be used, and note a problem for each of the others."""
        facts = {path: self._manifest.facts(path) for path in paths}
        how = f"{self._code(__name__)} {features} {max_seconds}"
        new = [path for path, known in facts.items() if how not in known]
        for path, found in zip(
            new, self._mapper(partial(_describe, features, max_seconds), new), strict=True
        ):
            if isinstance(found, str):
                self.problems.append(found)
            else:
                facts[path] |= {how: vars(found), "sha256": found.sha256}
        files = {path: InputFile(**known[how]) for path, known in facts.items() if how in known}
        self.seen |= {file.path: file for file in files.values()}
        return files

    def remembered(
        self,
        path: Path,
        fact: str,
        causes: Any,
        find: Callable[[Mapper], Any],
        module: str = __name__,
    ) -> Any:
        """Plain values, found again only when a file, a module's code or other `causes` change."""
        facts, key = self._manifest.facts(path), digest(self._code(module), causes)
        if facts.get(fact, [None])[0] != key:
            facts[fact] = key, find(self._mapper)
        return facts[fact][1]


def piece_of(file: InputFile, start: float, end: float) -> InputFile:
    """A part of a recording, which jobs treat as a file of its own."""
    piece = replace(file, start=start, seconds=round(end - start, 3))
    wave = piece.audio().wave
    return replace(piece, contour=contour(wave - wave.mean()))


def _status(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:
        return []  # Whoever reads the file will say why.
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _describe(features: FeatureFormat | None, max_seconds: float, path: Path) -> InputFile | str:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: it is not an ordinary file. Check the path.")
        file = partial(InputFile, path=str(path), sha256=file_digest(path))
        if features and path.suffix.lower() in FEATURE_SUFFIXES:
            frames = features.read(path).mcep
            return file(
                seconds=len(frames) / FRAMES_PER_SECOND,
                columns=frames.shape[1] - (not features.energy_column),
                contour=contour(np.linalg.norm(np.diff(frames, axis=0), axis=1)),
                has_speech=True,
            )
        if path.suffix.lower() in AUDIO_SUFFIXES:
            audio = read_audio(path, max_seconds=max_seconds)
            found, seconds = inspect_recording(audio), len(audio.wave) / audio.rate
            if seconds > _LONG_S:
                with suppress(InputError):  # One that stays whole needs no room for that.
                    file().whole(audio)
            return file(
                rate=found.rate,
                flaws=" ".join(found.flaws),
                seconds=seconds,
                contour=contour(audio.wave - audio.wave.mean()),
                has_speech=found.has_speech,
            )
        return file()
    except (InputError, OSError) as error:
        return explain(error)
