"""Analyse a shard of recordings, reusing every utterance that an earlier run analysed alike."""

from dataclasses import replace
from functools import partial

from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.analysing import (
    AnalysisRecipe,
    analyse_file,
    analysed_before,
    write_shard,
)
from hmmvc_core.speech.features import Analysis
from hmmvc_core.speech.pitch import PitchRange


def main(job: RunningJob) -> None:
    analysis = Analysis(**job.settings.get("analysis", {}))
    if job.inputs("pitch_range"):
        analysis = replace(analysis, **vars(job.read("pitch_range", PitchRange)))
    recipe = AnalysisRecipe(
        analysis=analysis,
        aperiodicity_step=job.settings.get("aperiodicity_step", 0),
        format=FeatureFormat(**job.settings["format"]) if "format" in job.settings else None,
        code=job.job.code,
    )
    known = analysed_before(job.output.parent, recipe, job.files)
    new = {stem: file for stem, file in job.files.items() if stem not in known}
    known |= zip(new, job.mapper(partial(analyse_file, recipe), [*new.values()]), strict=True)
    job.note(f"{len(new)} analysed, {len(known) - len(new)} reused")
    write_shard(job.output, recipe, job.files, known)
