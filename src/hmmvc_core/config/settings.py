"""Every setting, with its default, its limits and its explanation.

The schema, the template of `hmmvc init` and the options of `train` and `voice` all come from here.
"""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_serializer, model_validator

from hmmvc_core.config.fields import Count, Location, Many, Section, Sweep, resolved, setting
from hmmvc_core.config.split import SplitSettings
from hmmvc_core.config.voice import Synthesis
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.methods import (
    ANY_SPEAKER_METHOD,
    DEFAULT_ENCODER,
    DEFAULT_METHOD,
    MAX_STATES,
    METHODS,
    find_method,
)


def _known_method(name: str) -> str:
    try:
        return find_method(name).name
    except InputError as error:
        close = (f" Did you mean {each}?" for each in get_close_matches(name.lower(), METHODS, 1))
        raise ValueError(f"{error}{''.join(close)}") from error


def _named_path(given: str, info: ValidationInfo) -> str:
    """Resolve the path in PATH or NAME=PATH."""
    name, _, path = given.partition("=")
    if not path or "/" in name or (info.context / given).exists():  # type: ignore[operator]
        return resolved(given, info)
    return f"{name}={resolved(path, info)}"


def _hub_name_or_folder(given: str, info: ValidationInfo) -> str:
    folder = given if given == DEFAULT_ENCODER else resolved(given, info)
    return folder if Path(folder).is_dir() else given


Pretrained = Annotated[str, Field(min_length=1), AfterValidator(_hub_name_or_folder)]
Rivals = Annotated[Many[Annotated[str, AfterValidator(_named_path)]], Field(max_length=100)]


class ConversionGrid(Section):
    """The settings of a converter that can be swept."""

    method: Sweep[Annotated[str, AfterValidator(_known_method)]] = setting(
        [DEFAULT_METHOD],
        f"{', '.join(METHODS)}, or your own as package.module:Class. "
        f"Without a source, {ANY_SPEAKER_METHOD}.",
        param="method",
    )
    states: Sweep[Annotated[int, Field(ge=1, le=MAX_STATES)]] | None = setting(
        None,
        "HMM states, or Gaussians. Each method has its own.",
        param="training",
        example=[8, 16],
    )
    train: Sweep[Count] | None = setting(
        None, "Train on the first N. By default on all.", param="stems", example=[10, 50]
    )
    unpaired: Sweep[bool] = setting(
        [False], "Train as if no two recordings were the same sentence.", param="stems"
    )
    encoder: Sweep[Pretrained] = setting(
        [DEFAULT_ENCODER], "The pretrained model of match: a hub name or a folder.", param="encoder"
    )
    seed: Sweep[Annotated[int, Field(ge=0, lt=2**32)]] = setting(
        [0], "For the random start.", param="training"
    )
    covariance: Sweep[Literal["full", "diagonal"]] = setting(
        ["full"], "Of the source's HMM or GMM.", param="training"
    )
    iterations: Sweep[Annotated[int, Field(ge=1, le=1000)]] | None = setting(
        None, "Of EM, at most: 20, or 6 for best.", param="training", example=[10]
    )
    dtw: Sweep[Literal["exact", "fastdtw"]] = setting(
        ["exact"], "fastdtw approximates the path, as published recipes do.", param="warping"
    )
    alignment_passes: Sweep[Annotated[int, Field(ge=1, le=10)]] = setting(
        [3], "Each pass after the first aligns a conversion by the one before.", param="warping"
    )
    pitch_shift: Sweep[Annotated[float, Field(ge=-24, le=24)]] = setting(
        [0.0], "Semitones beyond the target's pitch.", param="rendering"
    )
    target_tempo: Sweep[bool] = setting([False], "Speak at the target's rate.", param="rendering")
    keep_melody: Sweep[bool] = setting(
        [False],
        "Keep the recording's own notes, moved by whole octaves toward the target.",
        param="rendering",
    )
    renderer: Sweep[Literal["hybrid", "world"]] | None = setting(
        None,
        "hybrid, the default, keeps what it can of the waveform; world is the vocoder.",
        param="rendering",
        example=["world"],
    )
    differential: Sweep[bool] = setting(
        [False], "Filter the recording and keep its pitch; for similar voices.", param="rendering"
    )


class Speakers(Section):
    """One source and one target."""

    source: Location | None = setting(
        None, "The voice to convert: a folder, or one recording.", example="recordings/source"
    )
    target: Location | None = setting(
        None, "The voice to aim at, likewise.", example="recordings/target"
    )
    compare: Rivals = setting(
        [], "Other systems' audio for the test set, as PATH or NAME=PATH.", example=["other-system"]
    )


class OwnFeatures(Section):
    """The layout of feature files that stand in for recordings."""

    columns: Annotated[int, Field(ge=1, le=128)] | None = setting(
        None, "The width of raw float32 files.", example=25
    )
    energy_column: bool = setting(False, "The first column is c0, which is not mapped.")


class Conversion(SplitSettings, ConversionGrid, Speakers):
    """Train converters."""

    transcripts: Location | None = setting(
        None, "The test set's text, for the report and word errors.", example="prompts.txt"
    )
    sweeps: Sweep[ConversionGrid] | None = setting(
        None,
        "Several grids, each overriding the lists above.",
        example=[{"method": ["lse", "ml"], "states": 10}, {"train": [10, 20]}],
    )
    speakers: Sweep[Speakers] | None = setting(
        None,
        "Several pairs, instead of source, target and compare.",
        example=[{"source": "a", "target": "b"}, {"source": "b", "target": "a"}],
    )
    features: OwnFeatures = setting({}, "If the folders hold your own features instead of audio.")

    @property
    def pairs(self) -> list[Speakers]:
        return self.speakers or [self]

    @field_serializer("sweeps")
    def _overrides_only(self, sweeps: list[ConversionGrid] | None) -> Any:
        return sweeps and [grid.model_dump(exclude_unset=True) for grid in sweeps]

    @model_validator(mode="before")
    @classmethod
    def _any_speaker_without_a_source(cls, given: Any) -> Any:
        if isinstance(given, dict) and not any(map(given.get, ["source", "speakers", "method"])):
            return given | {"method": ANY_SPEAKER_METHOD}
        return given

    @model_validator(mode="after")
    def _check_speakers(self) -> Self:
        if self.speakers and self.compare:
            raise ValueError("Beside `speakers`, give `compare` within the pair that it is for.")
        both = self.speakers and (self.source or self.target)
        if both or not all(pair.target for pair in self.pairs):
            raise ValueError("Give either a `target` with any `source`, or a list of `speakers`.")
        return self


class AnalysisGrid(Section):
    """How recordings are analysed."""

    f0_method: Sweep[Literal["correlation", "dio", "harvest"]] = setting(
        ["correlation"],
        "The pitch tracker. The other two are WORLD's, and slower.",
        param="analysis",
    )
    rate: Sweep[Annotated[int, Field(ge=8000, le=48_000)]] | None = setting(
        None, "Of the output, in Hz. By default the corpus's.", param="analysis", example=[16_000]
    )


class Cluster(Section):
    """Who does the work. This never changes a result."""

    scheduler: str = setting("threads", "Or local, jobqueue, or an address like tcp://host:8786.")
    count: Annotated[int, Field(ge=1, le=10_000)] | None = setting(
        None, "Worker processes, for local and jobqueue.", example=8
    )
    jobqueue: dict[str, Any] = setting(
        {}, "Arguments for dask_jobqueue.SLURMCluster.", example={"interface": "ib0"}
    )
    shard_size: Count = setting(500, "How many recordings one job analyses.")

    @model_validator(mode="after")
    def _check_scheduler(self) -> Self:
        kind = self.scheduler
        if kind not in ("threads", "local", "jobqueue") and kind[:6] not in ("tcp://", "tls://"):
            raise ValueError("Use threads, local, jobqueue, or an address such as tcp://host:8786.")
        if kind == "jobqueue" and "interface" not in self.jobqueue:
            raise ValueError("jobqueue needs the network to listen on: set `jobqueue.interface`.")
        return self


class Config(Section):
    """An experiment."""

    conversion: Conversion | None = setting(None, "Train converters.")
    voice: Synthesis | None = setting(None, "Build synthetic voices.")
    analysis: AnalysisGrid = setting({}, "How recordings are analysed.")
    output: Location | None = setting(
        None, "Where `snakemake` writes, and `hmmvc run` without -o.", example="results"
    )
    overwrite: bool = setting(False, "Replace another experiment's outputs, and edited ones.")
    export: bool = setting(False, "Also write features, alignments and states.")
    judges: bool = setting(
        False, "Add pretrained models' predictions of word errors, similarity and naturalness."
    )
    recogniser: Pretrained | None = setting(
        None,
        "Count word errors by this model, with or without judges.",
        example="openai/whisper-base",
    )
    synthetic: bool = setting(False, "Label the report as being of synthetic speech.")
    workers: Cluster = setting({}, "Who does the work. This never changes a result.")

    @model_validator(mode="after")
    def _check_work(self) -> Self:
        if not (self.conversion or self.voice):
            raise ValueError(
                "There is nothing to do. Add a `conversion` section, a `voice` section, or both."
            )
        return self
