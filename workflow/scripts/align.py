"""Match the frames of each training pair by DTW."""

from pathlib import Path
from typing import Any

import numpy as np

from hmmvc_core.mapping.pairing import NotParallelError, PairAlignment, align
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.aligned import NamedAlignment
from hmmvc_core.pipeline.stages.records import read_for_training
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    stems = tuple(params.stems)
    try:
        alignment = align(
            read_for_training(input.source, stems),
            read_for_training(input.target, stems),
            passes=params.warping["alignment_passes"],
            approximate=params.warping["dtw"] == "fastdtw",
            mapper=mapper,
        )
    except NotParallelError:  # The names agree by chance, so all is left to `pair`.
        no_paths = (np.zeros((0, 2), np.int32),) * len(stems)
        alignment = PairAlignment(paths=no_paths, matched=np.zeros(len(stems), bool))
    store.write(output, NamedAlignment(stems=stems, alignment=alignment))
