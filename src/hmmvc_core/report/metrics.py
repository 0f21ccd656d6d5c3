"""The scores that a report knows how to present."""

from dataclasses import dataclass

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.evaluation.intervals import Interval
from hmmvc_core.evaluation.results import Result
from hmmvc_core.report.formats import Cell, interval_cell

PREDICTIONS = "Predicted scores are models' predictions, not listeners' judgements."


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric:
    """How one score is read, averaged and shown."""

    key: str
    title: str
    meaning: str
    unit: str = ""  # "%" shows a share as a percentage.
    digits: int = 2
    direction: int = 0  # 1 if higher is better, -1 if lower is, and 0 if there is an ideal.
    ideal: float = 0.0
    weight: str = ""  # The score that weighs each utterance, if they are not equal.
    count: str = ""  # The score that, over the weight, gives this one.
    synonym: str = ""  # A second key, under which CSV files list it too.

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def aim(self) -> str:
        aims = {1: "Higher is better.", -1: "Lower is better.", 0: f"{self.ideal:g} is best."}
        return aims[self.direction]

    def read(self, result: Result) -> tuple[Floats, Floats]:
        """Return (N,) values, NaN where the result has none, and their (N,) weights."""
        ones = np.ones(len(result.stems))
        values = ones * result.scores.get(self.count or self.key, np.nan)
        weights = ones * result.scores.get(self.weight, 1)
        return values / np.maximum(weights, 1) if self.count else values, weights

    def badness(self, value: float) -> float:
        """A key that sorts values from the best to the worst."""
        return -self.direction * value if self.direction else abs(value - self.ideal)

    def shown(self, interval: Interval) -> Interval:
        """The interval in the unit that people see."""
        scale = 100 if self.unit == "%" else 1
        return Interval(scale * interval.mean, scale * interval.low, scale * interval.high)

    def cell(self, interval: Interval | None, *, signed: bool = False) -> Cell:
        return interval_cell(self.shown(interval or Interval(np.nan)), self.digits, signed=signed)


SIMILARITY = Metric(
    key="similarity",
    title="Predicted similarity",
    meaning="How much a speaker-recognition model takes it for the target, up to 1.",
    digits=3,
    direction=1,
)
NATURALNESS = Metric(
    key="predicted_mos",
    title="Predicted naturalness",
    meaning="The rating from 1 to 5 that a model expects listeners to give.",
    direction=1,
)
WORD_ERRORS = Metric(
    key="wer",
    synonym="word_error_rate",
    title="Predicted word errors",
    meaning="The share of words that a speech-recognition model gets wrong.",
    unit="%",
    digits=1,
    direction=-1,
    weight="words",
    count="word_errors",
)
AUDIO_DISTORTION = Metric(
    key="audio_mcd_db",
    title="Distortion on audio",
    meaning="How far its spectrum is from the target saying the same sentence.",
    unit="dB",
    direction=-1,
)
VOICE_DISTANCE = Metric(
    key="voice_distance",
    title="Voice distance",
    meaning="How far its sounds are from the target's as a whole, whatever is said.",
    unit="dB",
    direction=-1,
)
PITCH_OFFSET = Metric(
    key="pitch_offset_semitones",
    title="Pitch level",
    meaning="How far it speaks above or below the target.",
    unit="semitones",
    digits=1,
)
F0_ERROR = Metric(
    key="f0_error_cent",
    title="F0 error",
    meaning="How far its pitch is from the target's at each moment; 100 cents are a semitone.",
    unit="cents",
    digits=0,
    direction=-1,
)
F0_CORRELATION = Metric(
    key="f0_correlation",
    title="F0 correlation",
    meaning="How much its melody rises and falls with the target's, up to 1.",
    direction=1,
)
AUDIO_VARIANCE = Metric(
    key="audio_gv_ratio",
    title="Variance ratio on audio",
    meaning="How much its spectrum moves, against the target's. Too little sounds muffled.",
    ideal=1,
)
VOICING_ERROR = Metric(
    key="vuv_error",
    title="Voicing error",
    meaning="The share of frames that are voiced on one side only.",
    unit="%",
    digits=1,
    direction=-1,
)
DISTORTION = Metric(
    key="mcd_db",
    title="Distortion on features",
    meaning="The mel-cepstral distortion of the model's own output, before any sound is made of "
    "it, as papers report it. Smoothing lowers it.",
    unit="dB",
    digits=3,
    direction=-1,
)
VARIANCE = Metric(
    key="gv_ratio",
    title="Variance ratio on features",
    meaning="How much that output moves. Models smooth, so it is low until rendering restores it.",
    ideal=1,
)
LOG_PROBABILITY = Metric(
    key="test_logprob",
    title="Held-out log probability",
    meaning="How well the HMM predicts recordings that it has not seen.",
    unit="nats/frame",
    digits=3,
    direction=1,
    weight="frames",
)

JUDGED = SIMILARITY, NATURALNESS, WORD_ERRORS
# The scores that a reader sees first.
MAIN = *JUDGED, AUDIO_DISTORTION, VOICE_DISTANCE, PITCH_OFFSET, AUDIO_VARIANCE
METRICS = *MAIN, F0_ERROR, F0_CORRELATION, VOICING_ERROR, DISTORTION, VARIANCE, LOG_PROBABILITY
# Systems are ranked by the first of these that they all have, and ties by the next.
DECISIVE = LOG_PROBABILITY, AUDIO_DISTORTION, DISTORTION, SIMILARITY, VOICE_DISTANCE
