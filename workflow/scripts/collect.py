"""Take in another system's audio, so that it is scored like our own."""

from pathlib import Path
from typing import Any

from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    def as_wav(file: InputFile) -> bytes:
        audio = file.audio()
        peak = max(abs(audio.wave).max(), 1e-30)
        return wav_bytes(audio.wave / (2 * peak), audio.rate, quiet=True)  # Clear of the limiter.

    contents = mapper(as_wav, list(params.recordings.values()))
    store.write(output, Speech.of_wavs(dict(zip(params.recordings, contents, strict=True))))
