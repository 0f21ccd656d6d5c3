"""An experiment's conditions, ranked, and compared pair by pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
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
    p: float  # NaN against a baseline, and for a score of the whole test set.
    p_holm: float = np.nan  # Corrected for all the pairs that are tested in this metric.

    @property
    def mark(self) -> str:
        """Return "better" or "worse" if the difference clearly is, and otherwise nothing.

        The test sees only the utterances, so the interval must also allow for seeds and speakers.
        """
        sign = self.metric.direction * self.interval.sign * (self.p_holm < LEVEL)
        return {1: "better", -1: "worse", 0: ""}[sign]


class Study:
    """All that the scores say. The first result must be of the run's main system.

    `leader` is the best of our own systems, and `ranked` has them and the rivals, best first.
    """

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.conditions = pool(results)
        self.speakers = levels(results, "speakers")
        self.stems = stems_of(results)
        self.metrics = [m for m in METRICS if any(m in each.grids for each in self.conditions)]
        contenders = [each for each in self.conditions if not each.is_baseline]
        scored = [each for each in contenders if each.grids]
        shared = [m for m in DECISIVE if scored and all(m in c.grids for c in scored)]
        self._decisive = _telling_apart(shared, scored)
        # The leader is found by its gap to the main system, and the others are placed around it.
        systems = [each for each in contenders if each.role == "system"] or self.conditions
        self.leader = min(systems, key=partial(self._standing, anchor=self.conditions[0]))
        self.ranked = sorted(contenders, key=partial(self._standing, anchor=self.leader))

    @property
    def metric(self) -> Metric | None:
        """The score that ranks the conditions."""
        return next(iter(self._decisive), None)

    def metric_against(self, other: Condition) -> Metric:
        """The score that puts the leader before another condition. There must be a `metric`."""
        pair = [self.leader, other] if other.grids else []
        return _telling_apart(self._decisive, pair)[0]

    @property
    def baselines(self) -> list[Condition]:
        return [each for each in self.conditions if each.is_baseline]

    def having(self, role: Role) -> list[Condition]:
        return [each for each in (*self.ranked, *self.baselines) if each.role == role]

    def ranking(self, metric: Metric) -> list[Condition]:
        """The conditions that have the score, baselines too, from the best down."""
        scored = [each for each in (*self.ranked, *self.baselines) if metric in each.grids]
        return sorted(scored, key=lambda each: _badness(each, self.leader, metric))

    def of_speakers(self, speakers: Sequence[Setting], conditions: Sequence[Condition]) -> "Study":
        """The study of these conditions on these pairs of speakers."""
        results = (result for each in conditions for result in each.results)
        return Study([result for result in results if result.settings.get("speakers") in speakers])

    @cached_property
    def with_rivals(self) -> "Study":
        """The study on the speaker pairs that every rival has, where means can be compared."""
        rivals = [each.levels("speakers") for each in self.having("rival")]
        shared = [pair for pair in self.speakers if all(pair in own for own in rivals)]
        is_part = 0 < len(shared) < len(self.speakers)
        return self.of_speakers(shared, self.conditions) if is_part else self

    def has_all_speakers(self, condition: Condition) -> bool:
        return len(condition.levels("speakers")) == len(self.speakers)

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
        found: dict[tuple[Condition, Condition], dict[Metric, Difference]] = defaultdict(dict)
        pairs = list(self._pairs())
        for metric in self.metrics:
            for condition, reference in pairs:
                if gaps := _gaps(condition, reference, metric):
                    is_tested = not (gaps.is_summary or reference.is_baseline)
                    found[condition, reference][metric] = Difference(
                        metric=metric,
                        interval=gaps.interval(),
                        n_utterances=gaps.n_utterances,
                        p=signed_rank_p(gaps.by_sentence()) if is_tested else np.nan,
                    )
            tested = [each for each in found.values() if metric in each and each[metric].p >= 0]
            corrected = holm(np.array([each[metric].p for each in tested]))
            for each, p in zip(tested, corrected.tolist(), strict=True):
                each[metric] = replace(each[metric], p_holm=p)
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

    def _standing(self, condition: Condition, anchor: Condition) -> list[float]:
        return [_badness(condition, anchor, metric) for metric in self._decisive]


def _badness(condition: Condition, anchor: Condition, metric: Metric) -> float:
    """Go by the gap to the anchor, so that lacking the hard sentences is no advantage."""
    if metric not in condition.grids:
        return np.inf
    mean = condition.means[metric].mean
    if gaps := _gaps(condition, anchor, metric):
        mean = anchor.means[metric].mean + float(np.average(gaps.values, weights=gaps.weights))
    return metric.badness(round(mean, 9))


def _gaps(condition: Condition, reference: Condition, metric: Metric) -> Grid | None:
    if metric in condition.grids and metric in reference.grids:
        return condition.grids[metric].less(reference.grids[metric])
    return None


def _telling_apart(metrics: list[Metric], conditions: list[Condition]) -> list[Metric]:
    """The scores that differ, or else all. Voices that share an HMM tie in log probability."""
    return [m for m in metrics if len({each.means[m].mean for each in conditions}) > 1] or metrics
