"""Write the state-level labels of a voice's recordings."""

from hmmvc_core.arhmm.voice import VoiceModel
from hmmvc_core.labels.hts import format_states
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.labelled import LabelledUtterance, read_utterances
from hmmvc_core.pipeline.stages.records import Bundle
from hmmvc_core.storage.models import load_model


def main(job: RunningJob) -> None:
    voice = load_model(job.inputs("voice")[0], VoiceModel)
    utterances = read_utterances(job, voice)

    def state_label(utterance: LabelledUtterance) -> bytes:
        return format_states(utterance[1], voice.align(*utterance)).encode()

    contents = zip(utterances, job.mapper(state_label, [*utterances.values()]), strict=True)
    job.write(Bundle.of({f"labels/{stem}.lab": content for stem, content in contents}))
