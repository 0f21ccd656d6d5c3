"""Encode the target's frames, and save them as a model that converts any speaker."""

from pathlib import Path
from typing import Any

from hmmvc_core.conversion.any_speaker import fit_any_speaker
from hmmvc_core.mapping.match import kept_utterances
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import read_analysis, read_for_training
from hmmvc_core.storage.models import save_model


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> None:
    analysis, files = read_analysis(input.target), list(params.recordings.values())
    targets = read_for_training(input.target, list(params.recordings))
    kept = kept_utterances(targets)
    converter = fit_any_speaker(
        [files[index].audio(analysis.rate).wave for index in kept],
        [targets[index] for index in kept],
        analysis=analysis,
        encoder=params.encoder,
        mapper=mapper,
    )
    save_model(output, converter, features=None, jobs=params.lineage)
