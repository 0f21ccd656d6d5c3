"""Means, medians and rank tests of listeners' ratings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from hmmvc_core.evaluation.intervals import Interval, mean_interval
from hmmvc_core.evaluation.significance import holm, signed_rank_p


@dataclass(frozen=True, kw_only=True)
class Rating:
    """One listener's score for one system's version of a sentence."""

    listener: str
    system: str
    sentence: str
    score: int


@dataclass(frozen=True, kw_only=True)
class Opinion:
    """What the listeners made of one system."""

    system: str
    interval: Interval  # Over listeners and sentences. One listener says nothing about others.
    median: float
    n_ratings: int


@dataclass(frozen=True, kw_only=True)
class RankTest:
    """Whether listeners prefer one of two systems."""

    system: str
    other: str
    difference: float  # The mean over listeners, of the system's score less the other's.
    n_listeners: int
    p: float
    p_holm: float  # Adjusted for all the pairs of systems.


def opinions(ratings: Sequence[Rating]) -> list[Opinion]:
    """Summarise each system's ratings, best first."""
    by_system = defaultdict(list)
    for rating in ratings:
        by_system[rating.system].append(rating)
    summaries = []
    for system, own in by_system.items():
        scores = np.array([rating.score for rating in own], np.float64)
        listeners = [rating.listener for rating in own]
        interval = mean_interval(scores, [listeners, [rating.sentence for rating in own]])
        summaries.append(
            Opinion(
                system=system,
                interval=interval if len(set(listeners)) > 1 else Interval(interval.mean),
                median=float(np.median(scores)),
                n_ratings=len(own),
            )
        )
    return sorted(summaries, key=lambda opinion: (-opinion.interval.mean, opinion.system))


def rank_tests(ratings: Sequence[Rating], systems: Sequence[str]) -> list[RankTest]:
    """Run Wilcoxon's two-sided signed-rank test on each pair of systems.

    One person's ratings are not independent, so each listener gives one mean for each system.
    """
    scores: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        scores[rating.system][rating.listener].append(rating.score)
    tests = []
    for system, other in combinations(systems, 2):
        ours, theirs = scores[system], scores[other]
        if listeners := sorted(ours.keys() & theirs.keys()):
            gaps = np.array([np.mean(ours[each]) - np.mean(theirs[each]) for each in listeners])
            p = signed_rank_p(gaps)
            tests.append(
                RankTest(
                    system=system,
                    other=other,
                    difference=float(gaps.mean()),
                    n_listeners=len(listeners),
                    p=p,
                    p_holm=p,
                )
            )
    adjusted = holm(np.array([test.p for test in tests]))
    return [replace(test, p_holm=float(p)) for test, p in zip(tests, adjusted, strict=True)]
