"""Fit one method's mapping, and save it with the rest of the voice as a model."""

from dataclasses import replace

from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.aligned import read_training
from hmmvc_core.pipeline.stages.records import read_analysis
from hmmvc_core.storage.models import save_model


def main(job: RunningJob) -> None:
    training = read_training(job)
    if job.inputs("hmm"):
        training = replace(training, hmm=job.read("hmm", ErgodicHMM))
    source, target = (read_analysis(job.inputs(side)) for side in ("source", "target"))
    converter = ConversionModel.fit(job.settings["method"], training, source=source, target=target)
    save_model(job.output, converter, features=job.settings["features"], jobs=job.lineage())
