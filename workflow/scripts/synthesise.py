"""Speak the test set's labels, and take the log probability of its recordings."""

from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.arrays import Floats
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.labelled import LabelledUtterance, read_utterances
from hmmvc_core.pipeline.stages.records import Speech
from hmmvc_core.speech.audio import resample
from hmmvc_core.speech.wav import wav_bytes
from hmmvc_core.storage.models import load_model


def main(job: RunningJob) -> None:
    voice = load_model(job.inputs("voice")[0], VoiceModel)
    utterances = read_utterances(job, voice)
    rate = voice.analysis.output_rate

    def speak(utterance: LabelledUtterance) -> tuple[bytes, Floats, Floats, dict[str, float]]:
        recorded, label, leaves = utterance
        content = wav_bytes(resample(voice.speak(label, leaves), voice.analysis.rate, rate), rate)
        smooth = voice.generate(label, global_variance=False, leaves=leaves)
        nats, frames = voice.log_probability(recorded, label, leaves)
        return content, smooth.cepstra, smooth.power_db, {"nats": nats, "frames": frames}

    contents, cepstra, power_db, measures = zip(
        *job.mapper(speak, [*utterances.values()]), strict=True
    )
    files = {f"{stem}.wav": content for stem, content in zip(utterances, contents, strict=True)}
    stems = tuple(utterances)
    job.write(Speech.of(files, stems=stems, cepstra=cepstra, power_db=power_db, measures=measures))
