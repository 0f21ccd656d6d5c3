"""Match the frames of each training pair by DTW."""

from pathlib import Path
from typing import Any

from hmmvc_core.mapping.pairing import align
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.aligned import AlignedCorpus
from hmmvc_core.pipeline.stages.records import read_for_training
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    stems = tuple(params.stems)
    alignment = align(
        read_for_training(input.source, stems),
        read_for_training(input.target, stems),
        passes=params.warping["alignment_passes"],
        approximate=params.warping["dtw"] == "fastdtw",
        mapper=mapper,
    )
    store.write(output, AlignedCorpus(stems=stems, alignment=alignment))
