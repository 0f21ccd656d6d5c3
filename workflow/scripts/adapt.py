"""Train a voice's networks further on a new speaker, and save the result as a model."""

from pathlib import Path
from typing import Any

from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import read_base, read_training
from hmmvc_core.storage import store
from hmmvc_core.storage.models import save_model
from hmmvc_core.synthesis.adaptation import AlignedSpeaker, adapt_voice


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    labelled, analysis = read_training(input)
    aligned = store.read(input.segmentation[0], AlignedSpeaker)
    voice = adapt_voice(read_base(params), labelled, analysis, aligned, mapper)
    [base] = params.files.values()
    save_model(output, voice, **params.text, adapted_from=base.sha256, jobs=params.lineage)
