"""One of the user's files, as jobs know it."""

from dataclasses import dataclass
from pathlib import Path

from hmmvc_core.errors import InputError
from hmmvc_core.hashes import file_digest


@dataclass(frozen=True, kw_only=True)
class InputFile:
    """A file as it was when the run was planned."""

    path: str
    sha256: str
    rate: int = 0  # Of a recording.
    seconds: float = 0.0
    columns: int = 0  # Of a feature file.
    contour: str = ""  # The coarse course of its level, which takes and copies share.
    has_speech: bool = False
    flaws: str = ""  # Such as "clipped noisy".

    def unchanged(self) -> Path:
        """The path, after checking that it still holds what the run was planned for."""
        if file_digest(Path(self.path)) != self.sha256:
            raise InputError(f"{self.path}: it changed during the run. Run the command again.")
        return Path(self.path)


Files = dict[str, InputFile]  # By stem.
