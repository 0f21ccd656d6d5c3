"""Score one system's test set, on its features and on its audio."""

from hmmvc_core.evaluation.results import Scoresheet
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages import scoring
from hmmvc_core.pipeline.stages.records import Speech, read_analysis, read_features, read_format


def main(job: RunningJob) -> None:
    if not job.inputs("speech"):
        job.write(scoring.NO_SCORES)
        return
    speech = job.read("speech", Speech)
    sheet = Scoresheet(stems=speech.stems, scores={}, summary={})
    if speech.measures:
        sheet |= scoring.log_probabilities(speech)
    if speech.cepstra:
        sheet |= scoring.on_features(speech, read_features(job.inputs("reference")), job.mapper)
    if not read_format(shards := job.inputs("audio_reference")):
        sheet |= scoring.on_audio(speech, read_features(shards), read_analysis(shards), job.mapper)
        if job.settings["recogniser"]:
            sheet |= scoring.on_words(
                speech, job.settings["transcripts"], job.settings["recogniser"]
            )
    job.write(sheet)
