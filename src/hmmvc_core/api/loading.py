"""Opening a model of either kind."""

from pathlib import Path

from hmmvc_core.api.converter import Converter
from hmmvc_core.api.model import AnyPath
from hmmvc_core.api.voice import Voice
from hmmvc_core.storage.models import describe_model


def load(path: AnyPath) -> Converter | Voice:
    """Open a model file. `Converter.load` and `Voice.load` insist on one kind."""
    is_voice = describe_model(Path(path))["class"] == "Voice"
    return Voice.load(path) if is_voice else Converter.load(path)
