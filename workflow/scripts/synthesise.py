"""Speak the test set's labels, and take the log probability of its recordings."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.arrays import Floats
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import LabelledUtterance, read_utterances
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage import store
from hmmvc_core.storage.models import load_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    voice = load_model(input.model[0], VoiceModel)
    utterances = read_utterances(input, voice)
    rate = voice.analysis.output_rate

    def speak(utterance: LabelledUtterance) -> tuple[bytes, Floats, Floats, dict[str, float]]:
        recorded, label, leaves = utterance
        content = wav_bytes(resample(voice.speak(label, leaves), voice.analysis.rate, rate), rate)
        smooth = voice.generate(label, global_variance=False, leaves=leaves)
        nats, frames = voice.log_probability(recorded, label, leaves)
        return content, smooth.cepstra, smooth.power_db, {"nats": nats, "frames": frames}

    contents, cepstra, power_db, measures = zip(*mapper(speak, [*utterances.values()]), strict=True)
    files = {f"{stem}.wav": content for stem, content in zip(utterances, contents, strict=True)}
    stems = tuple(utterances)
    store.write(
        output, Speech.of(files, stems=stems, cepstra=cepstra, power_db=power_db, measures=measures)
    )
