"""Write where a voice finds the states, phones and words of its recordings."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.arrays import Floats
from hmmvc_core.labels.hts import format_states
from hmmvc_core.labels.textgrids import TimedText, format_textgrid, tiers_of
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import PromptedRecording, read_prompted
from hmmvc_core.pipeline.stages.records import Bundle
from hmmvc_core.speech.features import FRAMES_PER_SECOND
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model
from hmmvc_core.synthesis.voice import VoiceModel


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    voice = load_model(input.model[0], VoiceModel)
    recordings = read_prompted(input, voice)
    aligned = mapper(partial(_aligned, voice), [*recordings.values()])
    files = {}
    grids: dict[tuple[str, float], dict[str, list[TimedText]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for (stem, (_, prompt)), (states, times) in zip(recordings.items(), aligned, strict=True):
        files[f"labels/{stem}.lab"] = states
        whole, seconds, start, end = params.places[stem]
        tiers = tiers_of(prompt.label, (start + times).clip(max=end))
        tiers["utterances"] = [TimedText(start, end, stem)] if whole != stem else []
        for name, intervals in tiers.items():
            grids[whole, seconds][name] += intervals
    for (whole, seconds), grid in grids.items():
        files[f"textgrids/{whole}.TextGrid"] = format_textgrid(grid, seconds)
    store.write(output, Bundle.of({name: text.encode() for name, text in files.items()}))


def _aligned(voice: VoiceModel, recording: PromptedRecording) -> tuple[str, Floats]:
    """The state-level label file, and the (N, 2) seconds at which the phones start and end."""
    states = format_states(recording[1].label, voice.align(*recording))
    return states, voice.phone_spans(*recording) / FRAMES_PER_SECOND
