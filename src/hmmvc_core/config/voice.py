"""The settings of a voice."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hmmvc_core.config.fields import Count, Location, Many, Section, Sweep, param_of, setting
from hmmvc_core.config.split import SplitSettings

Penalty = Annotated[float, Field(gt=0, le=1e12)]


class VoiceCorpus(Section):
    """One speaker's recordings, and what they say."""

    audio: Location = setting(
        ..., "A folder of the speaker's recordings, or one long one.", example="recordings/source"
    )
    transcripts: Location | None = setting(
        None,
        "A table of texts, or a folder with a text or TextGrid for each recording.",
        example="prompts.txt",
    )
    labels: Location | None = setting(
        None, "Instead of text: HTS label files, or one master label file.", example="labels"
    )
    questions: Location | None = setting(None, "HTS questions on the labels.", example="q.hed")


class Synthesis(SplitSettings, VoiceCorpus):
    """Build synthetic voices."""

    adapt: Location | None = setting(
        None, "Adapt this voice to the recordings, instead of starting anew.", example="model.h5"
    )
    generation: Sweep[Literal["refined", "pulled", "paper"]] = setting(
        ["refined"],
        "A network refines the HMM's frames; or they are only pulled toward the leaves' means; "
        "or they are left as the paper has them.",
        param="generation",
    )
    language: Sweep[str] = setting(
        ["en-us"], "One of espeak-ng's codes, or `letters`.", param="text"
    )
    lexicon: Location | None = setting(
        None, "Words with their respellings, or /IPA phones/.", example="words.txt"
    )
    train: Sweep[Count] | None = setting(
        None, "Train on the first N. By default on all.", param="stems", example=[500]
    )
    trees: Sweep[Literal["autoregressive", "standard-small", "standard-large"]] = setting(
        ["autoregressive"], "The standard ones are baselines.", param="trees"
    )
    mdl: Many[Penalty] = setting(
        [],
        "MDL factors; a smaller one grows larger trees. By default chosen on validation data.",
        param="trees",
        example=[0.3, 1.0],
    )
    threshold: Many[Penalty] = setting(
        [], "Nats that a split must gain, beside or instead of mdl.", param="trees", example=[500]
    )
    depth: Sweep[Annotated[int, Field(ge=0, le=8)]] = setting(
        [3], "How many past frames predict the next.", param="model"
    )
    regression: Sweep[Literal["linear", "non-linear"]] = setting(
        ["linear"], "How a frame follows from the past ones.", param="model"
    )
    shrink: Sweep[bool] = setting([True], "Shrink leaves toward their parents.", param="model")
    alignment: Sweep[Literal["em", "fixed"]] = setting(
        ["em"], "fixed divides each timed phone evenly among its states.", param="model"
    )
    iterations: Sweep[Annotated[int, Field(ge=1, le=100)]] = setting(
        [4], "Of EM, in each stage.", param="model"
    )

    @model_validator(mode="after")
    def _check_adaptation(self) -> Self:
        fields, fixed = type(self).model_fields, ("generation", "trees", "model")
        given = [n for n in self.changed() if n == "questions" or param_of(fields[n]) in fixed]
        if self.adapt and given:
            raise ValueError(f"`{given[0]}` has no effect beside `adapt`. Leave it out.")
        return self

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        needs_questions = bool(self.labels) and not self.adapt
        if needs_questions != bool(self.questions) or not (self.labels or self.transcripts):
            raise ValueError("Give either `labels` and `questions`, or `transcripts`.")
        if self.lexicon and self.labels:
            raise ValueError("`lexicon` has no effect beside `labels`. Leave it out.")
        if "fixed" in self.alignment and not self.labels:
            raise ValueError("A `fixed` alignment needs timed labels. Use `em` with transcripts.")
        return self
