"""What converters and voices have in common."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from hmmvc_core.arrays import Floats
from hmmvc_core.storage.models import ModelFile, save_model

Parameters = TypeVar("Parameters")
AnyPath = str | PathLike[str]


class Sound(NamedTuple):
    """A waveform and its sample rate in Hz, in the order that `soundfile.read` returns them."""

    wave: Floats
    rate: int


@dataclass(frozen=True, eq=False, repr=False)
class Model(Generic[Parameters]):
    """Trained parameters, and the record of how they were made."""

    kind: ClassVar[type]
    parameters: Parameters
    provenance: dict[str, Any] = field(default_factory=dict)  # Settings, input hashes, versions.

    @classmethod
    def load(cls, path: AnyPath, *, method: str | type | None = None) -> Self:
        """Open a model file or a run's folder, naming the `method` if it is your own."""
        return cls.from_file(ModelFile.read(Path(path)), method)

    @classmethod
    def from_file(cls, file: ModelFile, method: str | type | None = None) -> Self:
        return cls(file.build(cls.kind, method), file.provenance)

    def save(self, path: AnyPath) -> None:
        """Write a model file. It may replace another model, but no other file."""
        if Path(path).is_file():
            ModelFile.read(Path(path))
        save_model(Path(path), self.parameters, **self.provenance)
