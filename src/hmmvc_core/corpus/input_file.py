"""One of the user's files, or a piece of a long recording, as jobs know it."""

import tempfile
import threading
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from hmmvc_core.errors import InputError
from hmmvc_core.hashes import digest, file_digest
from hmmvc_core.speech.audio import Audio, read_audio, resample


@dataclass(frozen=True, kw_only=True)
class InputFile:
    """A file as it was when the run was planned."""

    path: str
    sha256: str
    rate: int = 0  # Of a recording.
    seconds: float = 0.0
    start: float | None = None  # Of a piece, in seconds into its recording.
    columns: int = 0  # Of a feature file.
    contour: str = ""  # The coarse course of its level, which takes and copies share.
    has_speech: bool = False
    flaws: str = ""  # Such as "clipped noisy".

    @property
    def key(self) -> str:
        """What tells its content from any other, even from another piece of the same file."""
        return self.sha256 if self.start is None else digest(self.sha256, self.start, self.seconds)

    def unchanged(self) -> Path:
        """The path, after checking that it still holds what the run was planned for."""
        if file_digest(Path(self.path)) != self.sha256:
            raise InputError(f"{self.path}: it changed during the run. Run the command again.")
        return Path(self.path)

    def audio(self, rate: int | None = None) -> Audio:
        """Its sound, at `rate` or else at its own."""
        if self.start is None:
            return read_audio(self.unchanged(), rate)
        whole = self.whole()
        first, end = (round(time * whole.rate) for time in (self.start, self.start + self.seconds))
        wave = resample(np.array(whole.wave[first:end]), whole.rate, rate or whole.rate)
        return replace(whole, wave=wave, rate=rate or whole.rate)

    def whole(self, decoded: Audio | None = None) -> Audio:
        """A long recording at its own rate. The last few that were used are kept decoded.

        A caller that has `decoded` it already hands that over.
        """
        kept = _kept(self.sha256)
        with kept.lock:
            kept.audio = kept.audio or _on_disk(decoded or read_audio(self.unchanged()))
            return kept.audio


Files = dict[str, InputFile]  # By stem.


@dataclass
class _Kept:
    audio: Audio | None = None
    # Without it, every thread would decode the recording of its first piece.
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=8)
def _kept(sha256: str) -> _Kept:
    return _Kept()


def _on_disk(audio: Audio) -> Audio:
    """The same sound in a temporary file, so that hours of it take no memory."""
    try:
        with tempfile.TemporaryFile() as scratch:
            audio.wave.tofile(scratch)
            return replace(audio, wave=np.memmap(scratch, audio.wave.dtype, "r"))
    except OSError as error:
        raise InputError(
            f"{tempfile.gettempdir()}: it has no room for a long recording while that is cut. "
            "Free some space there, or name another folder in TMPDIR."
        ) from error
