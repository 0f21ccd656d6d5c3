"""One speaker's training recordings, read as they are needed."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import median_low
from typing import Self

from hmmvc_core.api.inputs import Recording, audio_of, named
from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.speech.audio import FILE_RATES, MAX_CORPUS_SECONDS, MAX_SECONDS, Audio
from hmmvc_core.speech.bandwidth import evened
from hmmvc_core.speech.cutting import utterance_spans
from hmmvc_core.speech.features import MAX_RATE, Analysis, Features
from hmmvc_core.speech.inspection import Inspection, inspect_recording, remarks
from hmmvc_core.speech.recordings import analyse_recording
from hmmvc_core.workers import Workers, all_cores


@dataclass(frozen=True, eq=False)
class Recordings:
    """Recordings that hold speech."""

    items: list[Recording]
    usual_rate: int
    cut: bool  # Whether long ones are cut into utterances, in their pauses.

    @classmethod
    def of(cls, recordings: Iterable[Recording], name: str, *, cut: bool = False) -> Self:
        """Check the recordings of the argument `name`, and warn of their flaws."""
        given = named(recordings, name)
        inspect = partial(_inspect, MAX_SECONDS if cut else MAX_CORPUS_SECONDS)
        found = dict(zip(given, Workers(all_cores())(inspect, [*given.items()]), strict=True))
        silent = [each for each, inspection in found.items() if not inspection.has_speech]
        raise_all([f"{each}: it holds no speech. Leave it out." for each in silent])
        for remark in remarks(name, {each: found[each].flaws for each in found}):
            warnings.warn(remark, stacklevel=4)
        return cls(list(given.values()), median_low(each.rate for each in found.values()), cut)

    def utterances(self, rate: int) -> list[Audio]:
        """Each recording at a rate, or its pieces."""
        found = Workers(all_cores())(partial(_utterances, rate, self.cut), self.items)
        return [utterance for pieces in found for utterance in pieces]


def analysis_for(rate: int | None, *speakers: Recordings) -> Analysis:
    """How to analyse for output at `rate`, or else at the lowest of the speakers' usual rates."""
    if rate is not None and not FILE_RATES[0] <= rate <= MAX_RATE:
        raise InputError(f"rate must be from {FILE_RATES[0]} to {MAX_RATE} Hz; got {rate}")
    return Analysis.for_output(rate or min(MAX_RATE, *(each.usual_rate for each in speakers)))


def analysed(
    utterances: Sequence[Audio], analysis: Analysis, aperiodicity_step: int = 0
) -> list[Features]:
    """One speaker's features, all with one bandwidth."""
    analyse = partial(analyse_recording, analysis=analysis, aperiodicity_step=aperiodicity_step)
    return evened(Workers(all_cores())(analyse, utterances), analysis)


def _inspect(max_seconds: float, item: tuple[str, Recording]) -> Inspection:
    name, recording = item
    return inspect_recording(audio_of(recording, name=name, max_seconds=max_seconds))


def _utterances(rate: int, cut: bool, recording: Recording) -> list[Audio]:
    audio = audio_of(recording, rate, max_seconds=MAX_SECONDS)
    spans = utterance_spans(audio.wave, rate) if cut else [(0, len(audio.wave))]
    return [replace(audio, wave=audio.wave[start:end]) for start, end in spans]
