"""Features, keyed by a recording's content and the recipe, so that none is analysed twice."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hmmvc_core.corpus.feature_files import FeatureFormat
from hmmvc_core.corpus.input_file import InputFile
from hmmvc_core.pipeline.stages.records import FeatureSet
from hmmvc_core.speech.features import Analysis, Features
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.storage import store


@dataclass(frozen=True, kw_only=True)
class AnalysisRecipe:
    """All that a recording's features depend on, beside the recording."""

    analysis: Analysis
    aperiodicity_step: int
    format: FeatureFormat | None  # Given if the files hold features already.
    code: str


def analyse_file(recipe: AnalysisRecipe, file: InputFile) -> Features:
    if recipe.format:
        return recipe.format.read(file.unchanged())
    audio = file.audio(recipe.analysis.rate)
    return analyse_recording(audio, recipe.analysis, aperiodicity_step=recipe.aperiodicity_step)


def write_shard(
    path: Path,
    recipe: AnalysisRecipe,
    files: Mapping[str, InputFile],
    features: Mapping[str, Features],
) -> None:
    shard = FeatureSet.of({stem: features[stem] for stem in files}, recipe.analysis, recipe.format)
    store.write(path, shard, recipe=repr(recipe), hashes=[file.key for file in files.values()])


def analysed_before(
    folder: Path, recipe: AnalysisRecipe, files: Mapping[str, InputFile]
) -> dict[str, Features]:
    """By stem, the features that the shards in a folder already hold for these files."""
    wanted = {file.key for file in files.values()}
    found: dict[str, Features] = {}
    for path in sorted(folder.glob("*.h5")):
        try:
            header = store.read_attributes(path)
            if header["recipe"] == repr(recipe) and wanted.intersection(header["hashes"]):
                features = store.read(path, FeatureSet).by_stem().values()
                found |= zip(header["hashes"], features, strict=True)
        except FileNotFoundError:  # Snakemake is about to make this shard again.
            continue
    return {stem: found[file.key] for stem, file in files.items() if file.key in found}
