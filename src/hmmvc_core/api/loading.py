"""Opening a model of either kind."""

from pathlib import Path

from hmmvc_core.api.converter import Converter
from hmmvc_core.api.model import AnyPath
from hmmvc_core.api.voice import Voice
from hmmvc_core.storage.models import ModelFile


def load(path: AnyPath, *, method: str | type | None = None) -> Converter | Voice:
    """Open a model file or a run's folder. `Converter.load` and `Voice.load` insist on one kind.

    A converter that was fitted by a method of your own needs that `method` named again.
    """
    file = ModelFile.read(Path(path))
    return Voice.from_file(file) if file.kind == "voice" else Converter.from_file(file, method)
