"""Pass the target's own speech through the vocoder, which shows what that alone costs."""

from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.conversion.vocoder import vocode
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    files = params.recordings
    contents = mapper(partial(_resynthesised, Analysis(**params.analysis)), [*files.values()])
    store.write(output, Speech.of_wavs(dict(zip(files, contents, strict=True))))


def _resynthesised(analysis: Analysis, file: InputFile) -> bytes:
    audio = file.audio(analysis.rate)
    wave = vocode(analyse_recording(audio, analysis, aperiodicity_step=1), analysis)
    return wav_bytes(resample(wave, analysis.rate, analysis.output_rate), analysis.output_rate)
