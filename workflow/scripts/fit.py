"""Fit one method's mapping, and save it with the rest of the voice as a model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmvc_core.conversion.converter import ConversionModel
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.aligned import read_training
from hmmvc_core.pipeline.stages.records import read_analysis
from hmmvc_core.storage import store
from hmmvc_core.storage.models import save_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    training = read_training(input, params, mapper)
    if input.hmm:
        training = replace(training, hmm=store.read(input.hmm[0], ErgodicHMM))
    source, target = read_analysis(input.source), read_analysis(input.target)
    converter = ConversionModel.fit(params.method, training, source=source, target=target)
    save_model(output, converter, features=params.features, jobs=params.lineage)
