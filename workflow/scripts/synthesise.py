"""Speak the test set's labels, and take the log probability of its recordings."""

from pathlib import Path
from typing import Any

from hmmvc_core.arrays import Floats
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import PromptedRecording, read_prompted
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model
from hmmvc_core.synthesis.voice import VoiceModel


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    voice = load_model(input.model[0], VoiceModel)
    recordings, rate = read_prompted(input, voice), voice.analysis.output_rate

    def speak(recording: PromptedRecording) -> tuple[bytes, Floats, Floats, dict[str, float]]:
        recorded, prompt = recording
        content = wav_bytes(resample(voice.speak(prompt), voice.analysis.rate, rate), rate)
        smooth = voice.generate(prompt, global_variance=False)
        nats, frames = voice.log_probability(recorded, prompt)
        cepstra = smooth.cepstra[:, : voice.hmm.order]
        return content, cepstra, smooth.power_db, {"nats": nats, "frames": frames}

    contents, cepstra, power_db, measures = zip(*mapper(speak, [*recordings.values()]), strict=True)
    wavs = dict(zip(recordings, contents, strict=True))
    store.write(output, Speech.of_wavs(wavs, cepstra=cepstra, power_db=power_db, measures=measures))
