"""Whether it worked, in plain words. The limits here are rules of thumb, which the manual lists."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from hmmvc_core.evaluation.results import Role
from hmmvc_core.report import metrics
from hmmvc_core.report.contents import Contents
from hmmvc_core.report.formats import joined, one_line
from hmmvc_core.report.metrics import Metric
from hmmvc_core.report.study import Study
from hmmvc_core.synthesis.settings import LEAST_MINUTES

# Shares of the unconverted source's distortion that conversion removes.
_NO_GAIN, _SMALL_GAIN = 0.05, 0.15
_CLOSE_DB, _FAR_DB, _FAR_VOICE_DB = 6.5, 7.5, 7.0
# Shares of the way from the unconverted source to the target through the renderer.
_NO_WAY = 0.15
_SHORT_WAY = {metrics.SIMILARITY: 0.6, metrics.VOICE_DISTANCE: 0.4}
# Baselines that lie closer together than this make no scale.
_LEAST_SPAN = {metrics.SIMILARITY: 0.05, metrics.VOICE_DISTANCE: 0.5}
_SOME_WORDS, _MANY_WORDS = 0.03, 0.15
_LESS_NATURAL, _UNNATURAL = 0.2, 1.0
_POOR_RENDERING = 2.5  # Predicted naturalness.
_MUFFLED, _HARSH = 0.6, 1.6
_OFF_PITCH_SEMITONES, _OFF_PITCH_CENTS = 3, 600  # Of the level, and of each moment.
_LITTLE_SPEECH_S, _LITTLE_FOR_A_VOICE_S = 90, 600


class Grade(IntEnum):
    """From the best to the worst."""

    GOOD = 0
    POOR = 1
    FAILED = 2


_OUTCOMES = {Grade.GOOD: "worked", Grade.POOR: "is poor", Grade.FAILED: "did not work"}


class _Observation(NamedTuple):
    grade: Grade
    text: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """How the leading system did."""

    grade: Grade | None  # None if nothing tells.
    headline: str
    reasons: list[str]
    causes: list[str]  # The likely ones, if it did badly.


def verdict(contents: Contents) -> Verdict:
    """Judge the leader against the baselines. Its worst pair of speakers decides the grade."""
    study = contents.study
    observations = _observe(study, contents)
    if not observations:
        headline = "These scores cannot tell whether it worked."
        if not study.leader.grids:
            headline = "The model is trained. It has no scores, as there was nothing to test it on."
        return Verdict(grade=None, headline=headline, reasons=[], causes=[])
    grade, what = max(observations).grade, "voice" if contents.is_voice else "conversion"
    headline = f"The {what} {_OUTCOMES[grade]}."
    reasons = [text for _, text in sorted(observations, key=lambda each: -each.grade)]
    if len(study.speakers) > 1:
        worst = {
            one_line(speakers): max(seen)
            for speakers in study.leader.levels("speakers")
            if (
                seen := _observe(
                    study.of_speakers([speakers], [study.leader, *study.baselines]), contents
                )
            )
        }
        bad = {speakers: each for speakers, each in worst.items() if each.grade > Grade.GOOD}
        if bad:  # Pooled scores can hide faults, as when one pair is too high and one too low.
            n_good = len(worst) - len(bad)
            grade = Grade.POOR if n_good else min(bad.values()).grade
            outcome = f"worked for {n_good} of {len(worst)} speaker pairs"
            headline = f"The {what} {outcome if n_good else _OUTCOMES[grade]}."
            reasons = [f"For {speakers}: {each.text}" for speakers, each in bad.items()]
    causes = list(_causes(contents)) if grade > Grade.GOOD else []
    return Verdict(grade=grade, headline=headline, reasons=reasons, causes=causes)


def _observe(study: Study, contents: Contents) -> list[_Observation]:
    """What each score says of the leader; nothing, if none shows whose voice it has."""
    identity = [*_distortion(study, contents.is_voice), *_likeness(study)]
    if not identity:
        return []
    if max(identity).grade == Grade.GOOD:
        identity = list(_unclear_voice(study, contents)) or identity
    pitch = [] if contents.moves_pitch else _pitch(study)
    return [*identity, *_words(study), *_naturalness(study), *_variance(study), *pitch]


def _mean(study: Study, role: Role, metric: Metric) -> float | None:
    """The leader's score, or a baseline's."""
    conditions = [study.leader] if role == "system" else study.having(role)
    means = (each.means.get(metric) for each in conditions)
    return next((interval.mean for interval in means if interval), None)


def _distortion(study: Study, is_voice: bool) -> Iterator[_Observation]:
    is_audio = metrics.AUDIO_DISTORTION in study.leader.grids
    metric = metrics.AUDIO_DISTORTION if is_audio else metrics.DISTORTION
    ours, before = _mean(study, "system", metric), _mean(study, "unconverted", metric)
    if ours is None:
        return
    # A user's own features have no known scale.
    is_far = is_audio and ours > (_FAR_VOICE_DB if is_voice else _FAR_DB)
    if is_voice and is_far:
        yield _Observation(
            Grade.POOR,
            "It is far from the speaker's own recordings, and may be hard to understand.",
        )
    elif is_voice:
        yield _Observation(
            Grade.GOOD,
            "On sentences that it never saw, its spectrum comes close to the speaker's own.",
        )
    elif before is not None:
        gain = 1 - ours / before if before else 0
        closer = f"It is {gain:.0%} closer to the target's recordings than the unconverted source"
        if gain < _NO_GAIN:
            yield _Observation(
                Grade.FAILED,
                "It is hardly closer to the target than the unconverted source, if at all.",
            )
        elif is_far or (gain < _SMALL_GAIN and is_audio and ours > _CLOSE_DB):
            yield _Observation(Grade.POOR, f"{closer}, but still far from them.")
        else:
            yield _Observation(Grade.GOOD, f"{closer}.")


def _unclear_voice(study: Study, contents: Contents) -> Iterator[_Observation]:
    """A voice that has heard too little mumbles, and mumbling has a low distortion."""
    if not contents.is_voice or contents.is_adapted or metrics.WORD_ERRORS in study.leader.grids:
        return
    if _train_seconds(contents) < 60 * LEAST_MINUTES:
        yield _Observation(
            Grade.POOR,
            "A voice from so little speech is hard to understand, even if its distortion is low.",
        )


def _likeness(study: Study) -> Iterator[_Observation]:
    measures = {metrics.SIMILARITY: "By a model's prediction of similarity"}
    if metrics.AUDIO_DISTORTION not in study.leader.grids:
        measures[metrics.VOICE_DISTANCE] = "By voice distance, which hears only timbre"
    for metric, opening in measures.items():
        roles: tuple[Role, ...] = "unconverted", "system", "resynthesised"
        start, ours, goal = (_mean(study, role, metric) for role in roles)
        if start is None or ours is None or goal is None:
            continue
        if metric.badness(start) - metric.badness(goal) < _LEAST_SPAN[metric]:
            continue
        way = (ours - start) / (goal - start)
        grade = Grade((way < _SHORT_WAY[metric]) + (way < _NO_WAY))
        share = (
            "all" if way >= 0.995 else f"{'only ' * bool(grade)}{way:.0%}" if way > 0 else "none"
        )
        yield _Observation(
            grade,
            f"{opening}, it goes {share} of the way from the unconverted source to the target's "
            "own speech through the renderer.",
        )


def _words(study: Study) -> Iterator[_Observation]:
    role: Role = "unconverted" if study.having("unconverted") else "resynthesised"
    ours, before = (_mean(study, each, metrics.WORD_ERRORS) for each in ("system", role))
    if ours is not None and before is not None:
        if ours - before > _MANY_WORDS:
            yield _Observation(Grade.POOR, "A speech recogniser misses many of its words.")
        else:
            how = "less well than" if ours - before > _SOME_WORDS else "about as well as"
            yield _Observation(
                Grade.GOOD, f"A speech recogniser understands it {how} the original."
            )


def _naturalness(study: Study) -> Iterator[_Observation]:
    ours, goal = (_mean(study, role, metrics.NATURALNESS) for role in ("system", "resynthesised"))
    if ours is not None and goal is not None:
        gap = goal - ours
        how = "far less natural than" if gap > _UNNATURAL else "less natural than"
        how = how if gap > _LESS_NATURAL else "about as natural as"
        how = how if gap > -_LESS_NATURAL else "more natural than"
        yield _Observation(
            Grade(gap > _UNNATURAL),
            f"A model expects it to sound {how} the target through the renderer.",
        )


def _variance(study: Study) -> Iterator[_Observation]:
    ratio = _mean(study, "system", metrics.AUDIO_VARIANCE)
    # Noise and a room flatten the target's recordings, so even their cleaned copy varies more.
    natural = max(1, _mean(study, "resynthesised", metrics.AUDIO_VARIANCE) or 1)
    if ratio is not None and not _MUFFLED <= ratio <= _HARSH * natural:
        amount, sound = ("little", "muffled") if ratio < _MUFFLED else ("much", "harsh")
        yield _Observation(Grade.POOR, f"Its spectrum moves too {amount}, which sounds {sound}.")


def _pitch(study: Study) -> Iterator[_Observation]:
    offset = _mean(study, "system", metrics.PITCH_OFFSET)
    if offset is not None and abs(offset) > _OFF_PITCH_SEMITONES:
        side = "higher" if offset > 0 else "lower"
        yield _Observation(Grade.POOR, f"It speaks much {side} than the target.")
    elif (_mean(study, "system", metrics.F0_ERROR) or 0) > _OFF_PITCH_CENTS:
        yield _Observation(Grade.POOR, "Its pitch is far from the target's.")


def _causes(contents: Contents) -> Iterator[str]:
    study, causes = contents.study, []
    enough, advice = _LITTLE_SPEECH_S, "Five minutes or more is better."
    if contents.is_voice and not contents.is_adapted:
        enough = _LITTLE_FOR_A_VOICE_S
        advice = "Record 15 minutes or more, or start from another voice with --adapt."
    if (seconds := _train_seconds(contents)) < enough:
        causes.append(f"It was trained on only {seconds:.0f} seconds of recordings. {advice}")
    if (_mean(study, "unconverted", metrics.AUDIO_DISTORTION) or _FAR_DB) < _CLOSE_DB:
        causes.append("The two speakers are much alike already. Check that they are two people.")
    if (_mean(study, "resynthesised", metrics.NATURALNESS) or _POOR_RENDERING) < _POOR_RENDERING:
        causes.append(
            "The target's own speech sounds poor through the renderer, as noisy or reverberant "
            "recordings do."
        )
    suspects = ["noise", "an echoing room", "a change of microphone", "more than one speaker"]
    yield from causes or [f"Listen to the recordings for {joined(suspects, 'or')}."]
    if contents.remarks:
        yield "The run's remarks may say more."


def _train_seconds(contents: Contents) -> float:
    """The least that any of the leader's models learned from; infinite if that is not known."""
    return min(contents.train_seconds.get(r.name, math.inf) for r in contents.study.leader.results)
