"""Write the state-level labels of a voice's recordings."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.labels.hts import format_states
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import LabelledUtterance, read_utterances
from hmmvc_core.pipeline.stages.records import Bundle
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    voice = load_model(input.model[0], VoiceModel)
    utterances = read_utterances(input, voice)

    def state_label(utterance: LabelledUtterance) -> bytes:
        return format_states(utterance[1], voice.align(*utterance)).encode()

    contents = zip(utterances, mapper(state_label, [*utterances.values()]), strict=True)
    store.write(output, Bundle.of({f"labels/{stem}.lab": content for stem, content in contents}))
