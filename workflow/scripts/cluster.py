"""Grow one system's decision trees, re-estimate, and save the voice as a model."""

from hmmvc_core.arhmm.settings import TreeSettings
from hmmvc_core.arhmm.training import Monophones, train_voice
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.labelled import read_corpus
from hmmvc_core.storage.models import save_model


def main(job: RunningJob) -> None:
    monophones, trees = job.read("monophones", Monophones), TreeSettings(**job.settings["trees"])
    voice = train_voice(read_corpus(job), monophones, trees, job.mapper)
    save_model(job.output, voice, language=job.settings["language"], jobs=job.lineage())
