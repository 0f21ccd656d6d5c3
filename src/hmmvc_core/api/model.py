"""What converters and voices have in common."""

from base64 import b64encode
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from hmmvc_core.api.description import describe
from hmmvc_core.arrays import Floats
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage.models import ModelFile, save_model
from hmmvc_core.storage.records import tag_of

Parameters = TypeVar("Parameters")
AnyPath = str | PathLike[str]


class Sound(NamedTuple):
    """A waveform and its sample rate in Hz, in the order that `soundfile.read` returns them."""

    wave: Floats
    rate: int

    def __repr__(self) -> str:
        return f"<Sound {len(self.wave) / self.rate:.2f} s at {self.rate} Hz>"

    def _repr_html_(self) -> str:
        """A player, for notebooks."""
        content = b64encode(wav_bytes(self.wave, self.rate)).decode()
        return f'<audio controls src="data:audio/wav;base64,{content}"></audio>'


@dataclass(frozen=True, eq=False, repr=False)
class Model(Generic[Parameters]):
    """Trained parameters, and the record of how they were made."""

    kind: ClassVar[type]
    parameters: Parameters
    provenance: dict[str, Any] = field(default_factory=dict)  # Settings, input hashes, versions.

    def __repr__(self) -> str:
        facts = describe(str(tag_of(self.kind)), asdict(self.parameters), self.provenance)  # type: ignore[call-overload]
        shown = (f"{name}={value!r}" for name, value in facts.items() if name != "kind")
        return f"<{type(self).__name__} {', '.join(shown)}>"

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
