"""Results pooled over seeds and speaker pairs, with their intervals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.evaluation.intervals import Interval, grid_interval
from hmmvc_core.evaluation.results import Result, Role, Setting
from hmmvc_core.report.metrics import METRICS, Metric

REPLICATES = "speakers", "seed"
BASELINES = {"unconverted": "Unconverted source", "resynthesised": "Target through the renderer"}
_PHRASES = {
    "method": "{}",
    "trees": "{} trees",
    "states": "{} states",
    "train_pairs": "{} pairs",
    "mdl_factor": "MDL factor {}",
    "leaves": "{} leaves",
}
_SINGULARS = {"states": "1 state", "train_pairs": "1 pair"}


@dataclass(frozen=True, eq=False)
class Grid:
    """One metric's (speaker pairs, seeds, utterances) values. A missing one has a weight of 0."""

    values: Floats
    weights: Floats
    seeds: Sequence[Setting]
    is_summary: bool  # Whether each value is of a whole test set, so that nothing can be resampled.

    @property
    def n_utterances(self) -> int:
        return 0 if self.is_summary else int(self.weights.any(axis=(0, 1)).sum())

    def interval(self) -> Interval:
        interval = grid_interval(self.values * self.weights, self.weights)
        return Interval(interval.mean) if self.is_summary else interval

    def less(self, other: "Grid") -> "Grid | None":
        """The differences wherever both have a value, if they have any in common."""
        ours, theirs = self, other
        if ours.is_summary != theirs.is_summary:
            return None
        if ours.seeds != theirs.seeds:  # Each seed of one then meets the mean of the other.
            if len(ours.seeds) < len(theirs.seeds):
                ours = ours.over_seeds()
            else:
                theirs = theirs.over_seeds()
        weights = np.minimum(ours.weights, theirs.weights)
        seeds = max(ours.seeds, theirs.seeds, key=len)
        gaps = Grid(ours.values - theirs.values, weights, seeds, self.is_summary)
        return gaps if weights.any() else None

    def by_sentence(self) -> Floats:
        """(N,) weighted values. A sentence counts once, however many seeds and speakers say it."""
        repeats = np.maximum((self.weights > 0).sum(axis=(0, 1)), 1)
        return (self.values * self.weights).sum(axis=(0, 1)) / repeats

    def over_seeds(self) -> "Grid":
        """The mean of the seeds."""
        counts = np.maximum((self.weights > 0).sum(axis=1, keepdims=True), 1)
        values, weights = (
            x.sum(axis=1, keepdims=True) / counts for x in (self.values, self.weights)
        )
        return Grid(values, weights, [None], self.is_summary)


@dataclass(frozen=True, eq=False, kw_only=True)
class Condition:
    """The systems that differ only in their seed and speakers."""

    name: str
    settings: dict[str, Setting]  # Those that they all share.
    results: Sequence[Result]
    grids: dict[Metric, Grid]

    @property
    def role(self) -> Role:
        return self.results[0].role

    @property
    def is_baseline(self) -> bool:
        return self.role in BASELINES

    @property
    def title(self) -> str:
        return BASELINES.get(self.role, self.name)

    @property
    def n_utterances(self) -> int:
        return max((grid.n_utterances for grid in self.grids.values()), default=0)

    @cached_property
    def means(self) -> dict[Metric, Interval]:
        return {metric: grid.interval() for metric, grid in self.grids.items()}

    def levels(self, setting: str) -> list[Setting]:
        return levels(self.results, setting)


def pool(results: Sequence[Result]) -> list[Condition]:
    """Group the results into conditions, in the order of their first members."""
    swept = _swept_settings(results)
    groups: dict[Any, list[Result]] = defaultdict(list)
    repeats: Counter[Any] = Counter()
    for result in results:
        method = result.settings.get("method")
        design = result.role, method, *map(result.settings.get, swept[method])
        # Two systems with all the same settings are not replicates of each other.
        repeats[everything := (design, *map(result.settings.get, REPLICATES))] += 1
        groups[design, repeats[everything]].append(result)

    is_pooled = any(len(group) > 1 for group in groups.values())
    speakers = {name: index for index, name in enumerate(levels(results, "speakers"))}
    stems = np.array(stems_of(results), str)
    conditions = []
    for group in groups.values():
        settings = {
            key: value
            for key, value in group[0].settings.items()
            if key not in REPLICATES and len(levels(group, key)) == 1
        }
        grids = {metric: _grid(group, metric, speakers, stems) for metric in METRICS}
        conditions.append(
            Condition(
                name=describe(settings) if is_pooled and settings else group[0].name,
                settings=settings,
                results=group,
                grids={metric: grid for metric, grid in grids.items() if grid.weights.any()},
            )
        )
    return conditions


def levels(results: Iterable[Result], setting: str) -> list[Setting]:
    """The values that a setting takes, in order of appearance."""
    return list(dict.fromkeys(result.settings.get(setting) for result in results))


def stems_of(results: Iterable[Result]) -> list[str]:
    """All the test utterances, in the order that a grid has them."""
    return sorted({stem for result in results for stem in result.stems})


def describe(settings: Mapping[str, Setting]) -> str:
    """Return, say, "lse, 30 states, 150 pairs"."""
    return ", ".join(
        (_SINGULARS.get(key) if value == 1 else None)
        or _PHRASES.get(key, key + " {}").format(value)
        for key, value in settings.items()
        if value is not None
    )


def _swept_settings(results: Sequence[Result]) -> dict[Setting, list[str]]:
    """By method, the settings that vary for one pair of speakers.

    One that only follows the corpus, such as the number of training pairs, must not keep the
    speaker pairs apart.
    """
    values: dict[tuple[Any, ...], set[Setting]] = defaultdict(set)
    for result in results:
        for key in result.settings.keys() - set(REPLICATES):
            group = map(result.settings.get, ("method", "speakers"))
            values[key, *group].add(result.settings[key])
    varied = {(method, key) for (key, method, *_), seen in values.items() if len(seen) > 1}
    return {
        method: sorted(key for its_method, key in varied if its_method == method)
        for method in levels(results, "method")
    }


def _grid(
    group: Sequence[Result], metric: Metric, speakers: Mapping[Setting, int], stems: Any
) -> Grid:
    seeds = sorted(levels(group, "seed"), key=str)
    is_summary = not any((metric.count or metric.key) in result.scores for result in group)
    values, weights = np.zeros((2, len(speakers), len(seeds), 1 if is_summary else len(stems)))
    for result in group:
        row = speakers[result.settings.get("speakers")], seeds.index(result.settings.get("seed"))
        if is_summary:
            values[row], weights[row] = result.summary.get(metric.key, np.nan), 1
        else:
            columns = np.searchsorted(stems, np.array(result.stems, str))
            values[row][columns], weights[row][columns] = metric.read(result)
    usable = np.isfinite(values) & (weights > 0)
    return Grid(np.where(usable, values, 0), np.where(usable, weights, 0), seeds, is_summary)
