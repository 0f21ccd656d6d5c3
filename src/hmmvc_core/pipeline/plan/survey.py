"""Look at every input before the long work starts, and remember what was seen."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from hmmvc_core.corpus.feature_files import FEATURE_SUFFIXES, FeatureFormat
from hmmvc_core.errors import InputError, explain
from hmmvc_core.files import replacing
from hmmvc_core.hashes import digest, file_digest
from hmmvc_core.installation import versions
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.job import InputFile
from hmmvc_core.speech.activity import has_speech
from hmmvc_core.speech.audio import AUDIO_SUFFIXES, MAX_CORPUS_SECONDS, read_audio
from hmmvc_core.speech.features import FRAMES_PER_SECOND


class Survey:
    """The manifest of the inputs.

    A file is read again when its status changes. That includes the time of the last change to
    its inode, which no copy or restore can set back.
    """

    def __init__(self, manifest: Path, mapper: Mapper) -> None:
        self._manifest, self._mapper = manifest, mapper
        self._known = json.loads(manifest.read_bytes()) if manifest.exists() else {}
        self.seen: dict[str, InputFile] = {}
        self.problems: list[str] = []

    def look(
        self, paths: Sequence[Path], features: FeatureFormat | None = None
    ) -> dict[Path, InputFile]:
        """Describe the files that can be used, and note a problem for each of the others."""
        keys = {path: _status(path, features) for path in paths}
        new = [path for path, key in keys.items() if key not in self._known]
        for path, found in zip(new, self._mapper(partial(_describe, features), new), strict=True):
            if isinstance(found, str):
                self.problems.append(found)
            else:
                self._known[keys[path]] = asdict(found)
        good = {path: key for path, key in keys.items() if key in self._known}
        self.seen |= {key: InputFile(**self._known[key]) for key in good.values()}
        return {path: self.seen[key] for path, key in good.items()}

    def save(self) -> None:
        with replacing(self._manifest) as scratch:
            scratch.write_text(json.dumps({key: self._known[key] for key in self.seen}))


def _status(path: Path, features: FeatureFormat | None) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""  # `_describe` will say why.
    stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return digest(str(path), stamp, repr(features), versions()["hmmvc"])


def _describe(features: FeatureFormat | None, path: Path) -> InputFile | str:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: it is not an ordinary file. Check the path.")
        file = partial(InputFile, path=str(path), sha256=file_digest(path))
        if features and path.suffix.lower() in FEATURE_SUFFIXES:
            frames = features.read(path).mcep
            return file(
                seconds=len(frames) / FRAMES_PER_SECOND,
                columns=frames.shape[1] - (not features.energy_column),
                sound=hashlib.sha256(frames.tobytes()).hexdigest(),
                has_speech=True,
            )
        if path.suffix.lower() in AUDIO_SUFFIXES:
            audio = read_audio(path, max_seconds=MAX_CORPUS_SECONDS)
            return file(
                rate=audio.rate,
                seconds=len(audio.wave) / audio.rate,
                sound=hashlib.sha256(audio.wave.tobytes()).hexdigest(),
                has_speech=has_speech(audio.wave, audio.rate),
            )
        return file()
    except (InputError, OSError) as error:
        return explain(error)
