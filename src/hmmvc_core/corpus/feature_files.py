"""Users' own feature files, for people with another vocoder."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hmmvc_core.arrays import Floats
from hmmvc_core.errors import InputError
from hmmvc_core.speech.features import Features

FEATURE_SUFFIXES = frozenset({".npy", ".mgc", ".mcep", ".f32"})
MAX_COLUMNS = 128
_MAX_MAGNITUDE = 1e6
_DB_PER_NEPER = 20 / np.log(10)


@dataclass(frozen=True, kw_only=True)
class FeatureFormat:
    """A row a frame, in a NumPy file or, as SPTK writes them, in raw float32."""

    columns: int | None = None  # Raw files do not say.
    energy_column: bool = False  # The first column is c0: it finds the pauses and is not mapped.

    def read(self, path: Path) -> Features:
        return self.features(self._array(path), str(path))

    def features(self, array: ArrayLike, name: str) -> Features:
        """Check and wrap an array, which messages call `name`."""
        frames = np.asarray(array)
        if problem := self._problem_with(frames):
            raise InputError(f"{name}: {problem}")
        if not self.energy_column:
            return Features.from_frames(frames)
        level_db = _DB_PER_NEPER * (frames[:, 0] - frames[:, 0].max())
        level_db -= 10 * np.log10(np.mean(10 ** (level_db / 10)))
        return replace(
            Features.from_frames(frames[:, 1:]),
            mcep=frames.astype(np.float32),
            power_db=level_db.astype(np.float32),
        )

    def frames(self, source: Features, cepstra: Floats) -> Floats:
        """Converted cepstra, laid out like the files that came in."""
        frames = np.column_stack([source.mcep[:, 0], cepstra]) if self.energy_column else cepstra
        return frames.astype(np.float32)

    def _problem_with(self, frames: Floats) -> str | None:
        if frames.ndim != 2 or frames.dtype.kind not in "fiu" or not len(frames):
            return (
                f"it holds {frames.dtype} of shape {frames.shape}. Give a row of numbers a frame."
            )
        if not self.energy_column < frames.shape[1] <= MAX_COLUMNS:
            return (
                f"it has {frames.shape[1]} columns; the limit is {MAX_COLUMNS}. Is it transposed?"
            )
        if self.columns not in (None, frames.shape[1]):
            return f"it has {frames.shape[1]} columns, not {self.columns}. Extract all alike."
        if not np.all(np.abs(frames) < _MAX_MAGNITUDE):
            return "it holds NaN, infinite or huge values. Check how it was extracted."
        return None

    def _array(self, path: Path) -> Floats:
        if path.suffix.lower() == ".npy":
            try:
                return np.array(np.lib.format.open_memmap(path, "r"))
            except (ValueError, EOFError) as error:
                raise InputError(
                    f"{path}: it is not a whole NumPy array. Save it again."
                ) from error
        if not self.columns:
            raise InputError(f"{path}: a raw file does not say its width. Set features.columns.")
        if path.stat().st_size % (4 * self.columns):
            raise InputError(
                f"{path}: its size is not a whole number of frames of {self.columns} float32 "
                "values. Check features.columns."
            )
        return np.fromfile(path, "<f4").reshape(-1, self.columns)


def npy_bytes(array: np.ndarray) -> bytes:
    """The content of a .npy file."""
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()
