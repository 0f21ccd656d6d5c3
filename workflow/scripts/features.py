"""Analyse a shard of recordings, reusing every utterance that an earlier run analysed alike."""

from functools import partial
from pathlib import Path
from typing import Any

from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.analysing import (
    AnalysisRecipe,
    analyse_file,
    analysed_before,
    write_shard,
)
from hmmvc_core.speech.features import Analysis


def main(input: Any, output: Path, params: Any, mapper: Mapper) -> str:
    analysis = Analysis(**params.recipe.get("analysis", {}))
    recipe = AnalysisRecipe(
        analysis=analysis,
        aperiodicity_step=params.recipe.get("aperiodicity_step", 0),
        format=FeatureFormat(**params.recipe["format"]) if "format" in params.recipe else None,
        code=params.code,
    )
    known = analysed_before(output.parent, recipe, params.recordings)
    new = {stem: file for stem, file in params.recordings.items() if stem not in known}
    known |= zip(new, mapper(partial(analyse_file, recipe), [*new.values()]), strict=True)
    write_shard(output, recipe, params.recordings, known)
    return f"{len(new)} analysed, {len(known) - len(new)} reused"
