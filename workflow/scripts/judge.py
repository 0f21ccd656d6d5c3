"""Judge one system's speech by a pretrained model, reusing its verdicts on unchanged utterances."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmvc_core.evaluation import judges
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.storage import store
from hmmvc_core.storage.cache import FolderCache


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    speech, judge = store.read(input.speech[0], Speech), params.judge
    waves = [speech.audio(stem, judges.RATE).wave for stem in speech.stems]
    how: dict[str, Any] = {"cache": FolderCache(output.parent / "cache"), "mapper": mapper}
    if judge["name"] == "wer":
        texts = [params.transcripts[stem] for stem in speech.stems]
        sheet = judges.wer(waves, texts, recogniser=judge["model"], **how)
    elif judge["name"] == "similarity":
        voice = (file.audio(judges.RATE) for file in params.recordings.values())
        sheet = judges.similarity(waves, [audio.wave for audio in voice], **how)
    else:
        sheet = judges.predicted_mos(waves, **how)
    store.write(output, replace(sheet, stems=speech.stems))
