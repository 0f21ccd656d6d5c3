"""Train the networks that refine an HMM, if they are wanted, and save the voice as a model."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.training import TrainedHMM
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import read_corpus
from hmmvc_core.storage import store
from hmmvc_core.storage.models import save_model
from hmmvc_core.synthesis.building import build_voice


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    trained = store.read(input.hmm[0], TrainedHMM)
    voice = build_voice(read_corpus(input), trained, **params.generation, mapper=mapper)
    save_model(output, voice, **params.text, jobs=params.lineage)
