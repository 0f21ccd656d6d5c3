"""Align a new speaker's recordings under the HMM of the voice that is to be adapted."""

from pathlib import Path
from typing import Any

from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import read_base, read_training
from hmmvc_core.storage import store
from hmmvc_core.synthesis.adaptation import align_speaker


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    labelled, analysis = read_training(input)
    store.write(output, align_speaker(read_base(params), labelled, analysis, mapper))
