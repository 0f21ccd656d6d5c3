"""An experiment's conditions, ranked, and compared pair by pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from hmmvc_core.evaluation.intervals import Interval
from hmmvc_core.evaluation.results import Result, Role, Setting
from hmmvc_core.evaluation.significance import LEVEL, holm, signed_rank_p
from hmmvc_core.report.conditions import Condition, Grid, levels, pool, stems_of
from hmmvc_core.report.metrics import DECISIVE, METRICS, Metric

MAX_PAIRS = 21_000  # Every pair of 200 conditions and their baselines.


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One condition's score less another's, on the utterances that both have."""

    metric: Metric
    interval: Interval
    n_utterances: int
    p: float
    p_holm: float = np.nan  # Corrected for all the pairs that are compared in this metric.

    @property
    def mark(self) -> str:
        """Return "better" or "worse" if the difference clearly is, and otherwise nothing.

        The test sees only the utterances, so the interval must also allow for seeds and speakers.
        """
        sign = self.metric.direction * self.interval.sign * (self.p_holm < LEVEL)
        return {1: "better", -1: "worse", 0: ""}[sign]


class Study:
    """All that the scores say. The first result must be of the run's main system."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.conditions = pool(results)
        self.speakers = levels(results, "speakers")
        self.stems = stems_of(results)
        self.metrics = [m for m in METRICS if any(m in each.grids for each in self.conditions)]
        contenders = [each for each in self.conditions if not each.is_baseline]
        scored = [each for each in contenders if each.grids]
        self._decisive = [m for m in DECISIVE if scored and all(m in c.grids for c in scored)]
        # Systems and rivals, from the best down.
        self.ranked = sorted(
            contenders, key=lambda each: [self._badness(each, m) for m in self._decisive]
        )

    @property
    def metric(self) -> Metric | None:
        """The score that ranks the conditions."""
        return next(iter(self._decisive), None)

    @cached_property
    def leader(self) -> Condition:
        """The best of our own systems."""
        return self.having("system")[0]

    @property
    def baselines(self) -> list[Condition]:
        return [each for each in self.conditions if each.is_baseline]

    def having(self, role: Role) -> list[Condition]:
        return [each for each in (*self.ranked, *self.baselines) if each.role == role]

    def ranking(self, metric: Metric) -> list[Condition]:
        """The conditions that have the score, baselines too, from the best down."""
        scored = [each for each in (*self.ranked, *self.baselines) if metric in each.grids]
        return sorted(scored, key=lambda each: self._badness(each, metric))

    def of_speakers(self, speakers: Setting, conditions: Sequence[Condition]) -> "Study":
        """The study of these conditions on one pair of speakers."""
        results = (result for each in conditions for result in each.results)
        return Study([result for result in results if result.settings.get("speakers") == speakers])

    def coverage(self, condition: Condition) -> str:
        """A caveat for a condition that was scored on less than the leader, or else nothing."""
        shares = {
            "speaker pairs": (len(condition.levels("speakers")), len(self.speakers)),
            "sentences": (condition.n_utterances, self.leader.n_utterances),
        }
        partial = (f"on {n} of {most} {what}" for what, (n, most) in shares.items() if 0 < n < most)
        return next(partial, "")

    def difference(
        self, condition: Condition, reference: Condition, metric: Metric
    ) -> Difference | None:
        if found := self.differences.get((reference, condition), {}).get(metric):
            return replace(found, interval=-found.interval)
        return self.differences.get((condition, reference), {}).get(metric)

    @cached_property
    def references(self) -> list[Condition]:
        """The conditions that are compared with every other: all, unless there are too many."""
        foremost = [self.conditions[0], self.leader, *self.baselines, *self.having("rival")]
        count = max(MAX_PAIRS // len(self.conditions), len(foremost))
        if len(self.conditions) * (len(self.conditions) - 1) <= 2 * MAX_PAIRS:
            count = len(self.conditions)
        return list(dict.fromkeys([*foremost, *self.ranked]))[:count]

    @cached_property
    def differences(self) -> dict[tuple[Condition, Condition], dict[Metric, Difference]]:
        """By condition and reference. Each pair is here one way round only."""
        families = defaultdict(list)
        for condition, reference in self._pairs():
            for metric in self.metrics:
                if gaps := _gaps(condition, reference, metric):
                    # Tests against baselines are no reason to doubt those between systems.
                    family = metric, condition.is_baseline or reference.is_baseline
                    families[family].append(((condition, reference), _tested(gaps, metric)))
        found: dict[tuple[Condition, Condition], dict[Metric, Difference]] = defaultdict(dict)
        for members in families.values():
            corrected = holm(np.array([difference.p for _, difference in members]))
            for (pair, difference), p in zip(members, corrected.tolist(), strict=True):
                found[pair][difference.metric] = replace(difference, p_holm=p)
        return dict(found)

    def _pairs(self) -> Iterator[tuple[Condition, Condition]]:
        """The reference is a baseline, or else of the main method, or else the earlier one."""
        main_method, references = self.results[0].settings.get("method"), set(self.references)
        ordered = sorted(
            self.conditions,
            key=lambda each: (not each.is_baseline, each.settings.get("method") != main_method),
        )
        for reference, condition in combinations(ordered, 2):
            if reference in references or condition in references:
                yield condition, reference

    def _badness(self, condition: Condition, metric: Metric) -> float:
        """Go by the gap to the main system, so that lacking the hard sentences is no advantage."""
        if metric not in condition.grids:
            return np.inf
        main, mean = self.conditions[0], condition.means[metric].mean
        if gaps := _gaps(condition, main, metric):
            mean = main.means[metric].mean + float(np.average(gaps.values, weights=gaps.weights))
        return metric.badness(round(mean, 9))


def _gaps(condition: Condition, reference: Condition, metric: Metric) -> Grid | None:
    if metric in condition.grids and metric in reference.grids:
        return condition.grids[metric].less(reference.grids[metric])
    return None


def _tested(gaps: Grid, metric: Metric) -> Difference:
    """A sentence counts once in the test, however many seeds and speakers repeat it."""
    repeats = np.maximum((gaps.weights > 0).sum(axis=(0, 1)), 1)
    by_sentence = (gaps.values * gaps.weights).sum(axis=(0, 1)) / repeats
    return Difference(
        metric=metric,
        interval=gaps.interval(),
        n_utterances=gaps.n_utterances,
        p=np.nan if gaps.is_summary else signed_rank_p(by_sentence),
    )
