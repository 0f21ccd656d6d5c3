"""Pass the target's own speech through the default renderer, which shows what that alone costs."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.conversion.hybrid import Hybrid
from hmmvc_core.conversion.renderer import Original
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.features import VOICE_APERIODICITY_STEP, Analysis
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    files = params.recordings
    resynthesise = partial(_resynthesised, Analysis(**params.analysis), params.keeps_waveform)
    contents = mapper(resynthesise, [*files.values()])
    store.write(output, Speech.of_wavs(dict(zip(files, contents, strict=True))))


def _resynthesised(analysis: Analysis, keeps_waveform: bool, file: InputFile) -> bytes:
    audio, step = file.audio(analysis.rate), VOICE_APERIODICITY_STEP
    features = analyse_recording(audio, analysis, aperiodicity_step=step)
    aperiodicity = features.aperiodicity.repeat(step, axis=0)[: len(features)]
    utterance = replace(features, aperiodicity=aperiodicity, aperiodicity_step=1)
    original = Original(wave=audio.wave, features=features, analysis=analysis)
    wave = Hybrid().render(utterance, analysis, original if keeps_waveform else None)
    return wav_bytes(resample(wave, analysis.rate, analysis.output_rate), analysis.output_rate)
