"""Write the state-level labels of a voice's recordings."""

from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.labels.hts import format_states
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import PromptedRecording, read_prompted
from hmmvc_core.pipeline.stages.records import Bundle
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model
from hmmvc_core.synthesis.voice import VoiceModel


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    voice = load_model(input.model[0], VoiceModel)
    recordings = read_prompted(input, voice)
    labels = mapper(partial(_state_label, voice), [*recordings.values()])
    files = {f"labels/{stem}.lab": label for stem, label in zip(recordings, labels, strict=True)}
    store.write(output, Bundle.of(files))


def _state_label(voice: VoiceModel, recording: PromptedRecording) -> bytes:
    features, prompt = recording
    return format_states(prompt.label, voice.align(features, prompt)).encode()
