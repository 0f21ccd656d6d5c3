"""Check that held-out recordings say what their labels say, and that one speaker reads the rest."""

from pathlib import Path
from typing import Any

from hmmvc_core.arhmm.corpus import utterances_of
from hmmvc_core.arhmm.screening import Segmentation
from hmmvc_core.corpus.speaker_remarks import speaker_remarks
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.labelled import Mismatched, read_labelled
from hmmvc_core.pipeline.stages.records import read_analysis, read_features
from hmmvc_core.storage import store


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    segmentation = store.read(input.segmentation[0], Segmentation)
    stems = segmentation.mismatched
    if input.features and segmentation.check:
        held_out = utterances_of(read_labelled(input), read_analysis(input.features))
        stems += segmentation.check.mismatched(held_out, mapper)
    remarks = speaker_remarks(params.speaker, read_features(input.training))
    store.write(output, Mismatched(stems=stems, remarks=tuple(remarks)))
