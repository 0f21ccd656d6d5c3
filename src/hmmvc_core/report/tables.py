"""The report's tables, rounded for people."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hmmvc_core.evaluation.intervals import Interval
from hmmvc_core.evaluation.significance import LEVEL
from hmmvc_core.report import metrics
from hmmvc_core.report.conditions import Condition
from hmmvc_core.report.formats import MISSING, Cell, Table, joined, number, p_value
from hmmvc_core.report.metrics import JUDGED, MAIN, PREDICTIONS, Metric
from hmmvc_core.report.spreadsheets import summaries
from hmmvc_core.report.study import Difference, Study

TESTING = (
    "p is from Wilcoxon's exact signed-rank test over the sentences, with Holm's correction for "
    f"the number of pairs. A bold difference has p < {LEVEL} and an interval that excludes zero."
)
_N_WORST = 5
_MAX_RIVALS = 2  # Beside the leader and the baselines.
_MAX_PAIRS = 120


def scorecards(study: Study, *, is_voice: bool) -> list[Table]:
    """The leader between its baselines, with each score's meaning: main scores, then the rest."""
    columns = [
        *study.having("unconverted"),
        study.leader,
        *list(filter(study.has_all_speakers, study.having("rival")))[:_MAX_RIVALS],
        *study.having("resynthesised"),
    ]
    leader = "Synthesised" if is_voice else "Converted"
    leader = leader if len(study.ranked) == 1 else f"{leader} by {study.leader.name}"
    titles = [leader if each is study.leader else label(study, each) for each in columns]
    own = [metric for metric in study.metrics if metric in study.leader.grids]
    first = [metric for metric in own if metric in MAIN] or own

    def row(metric: Metric) -> list[Cell]:
        cells = (
            replace(metric.cell(each.means.get(metric)), mark="ours" * (each is study.leader))
            for each in columns
        )
        return [Cell(metric.heading, f"{metric.meaning} {metric.aim}"), *cells]

    parts = {"main": first, "more": [metric for metric in own if metric not in first]}
    return [
        Table(
            name=name, title="Scores", caption="", header=["Score", *titles], rows=[*map(row, part)]
        )
        for name, part in parts.items()
    ]


def scores_table(study: Study) -> Table:
    """Each condition's scores and their intervals, best first."""
    resampled = ["test sentences"] + [
        plural
        for key, plural in [("speakers", "speaker pairs"), ("seed", "seeds")]
        if any(len(each.levels(key)) > 1 for each in study.conditions)
    ]
    return Table(
        name="scores",
        title="Scores",
        caption=_caption(
            f"Means with 95% bootstrap intervals over {joined(resampled)}.", study.metrics
        ),
        header=["System", *(metric.heading for metric in study.metrics)],
        rows=[
            [Cell(each.title, study.coverage(each))]
            + [metric.cell(each.means.get(metric)) for metric in study.metrics]
            for each in (*study.ranked, *study.baselines)
            if each.grids
        ],
    )


def comparisons_table(study: Study) -> Table:
    """Every pair of systems or, if they are too many, the leader against each."""
    pairs, which = list(combinations(study.ranked, 2)), "Every pair of systems"
    if len(pairs) > _MAX_PAIRS:
        pairs = [(study.leader, other) for other in study.ranked if other is not study.leader]
        which = "The leader against every other system (comparisons.csv has the other pairs)"
    shown = [metric for metric in study.metrics if metric.direction]
    return Table(
        name="comparisons",
        title="Paired comparisons",
        caption=_caption(
            f"{which}: the first less the second on the sentences that both have, with uncorrected "
            f"95% intervals. {TESTING}",
            shown,
        ),
        header=["System", *(metric.heading for metric in shown)],
        rows=[
            [Cell(first.name, f"against {second.name}"), *map(_difference_cell, differences)]
            for first, second in pairs
            if any(differences := [study.difference(first, second, metric) for metric in shown])
        ],
    )


def speaker_pair_tables(study: Study) -> list[Table]:
    """Systems by speaker pair, for the ranking's score and for each of the judges'."""
    if len(study.speakers) < 2 or not study.metric:
        return []
    conditions = [*study.ranked, *study.baselines]
    apart = {
        (each, speakers): study.of_speakers([speakers], [each]).conditions[0].means
        for each in conditions
        for speakers in each.levels("speakers")
    }
    return [
        Table(
            name="speaker_pairs" + f"_{metric.key}" * (metric is not study.metric),
            title=f"{metric.heading} by speaker pair",
            caption=_caption(f"Means with 95% bootstrap intervals. {metric.aim}", [metric]),
            header=["System", *map(str, study.speakers)],
            rows=[
                [Cell(each.title)]
                + [metric.cell(apart.get((each, pair), {}).get(metric)) for pair in study.speakers]
                for each in study.ranking(metric)
            ],
        )
        for metric in dict.fromkeys([study.metric, *JUDGED])
        if metric in study.metrics
    ]


def systems_table(study: Study) -> Table:
    """metrics.csv, rounded."""
    header, rows = summaries(study)
    return Table(
        name="metrics",
        title="Every system",
        caption=_caption("The settings and figures of each system.", study.metrics),
        header=header,
        rows=[[_rounded(value) for value in row] for row in rows],
    )


def worst_table(study: Study) -> Table:
    """The sentences on which the leader does worst, over all speaker pairs."""
    grids = {m: grid.over_seeds() for m, grid in study.leader.grids.items() if not grid.is_summary}
    candidates = (m for m in metrics.DECISIVE if m in grids and m is not metrics.LOG_PROBABILITY)
    if not (by := next(candidates, None)):
        return Table(name="worst", title="", caption="", header=[], rows=[])
    shown = [m for m in dict.fromkeys([by, *JUDGED, metrics.F0_ERROR]) if m in grids]
    scored = [tuple(cell) for cell in np.argwhere(grids[by].weights)]
    worst = sorted(scored, key=lambda cell: -by.badness(float(grids[by].values[cell])))[:_N_WORST]
    return Table(
        name="worst",
        title="Worst sentences",
        caption=_caption(
            f"Where “{study.leader.name}” does worst. One far from the rest may be misread, or a "
            "faulty recording.",
            shown,
        ),
        header=["Sentence", *(metric.heading for metric in shown)],
        rows=[
            [Cell(study.stems[cell[2]], str(study.speakers[cell[0]]) * (len(study.speakers) > 1))]
            + [
                m.cell(Interval(grids[m].values[cell]) if grids[m].weights[cell] else None)
                for m in shown
            ]
            for cell in worst
        ],
    )


def label(study: Study, condition: Condition) -> str:
    """A condition's title, with any caveat."""
    return ", ".join(filter(None, [condition.title, study.coverage(condition)]))


def _caption(text: str, shown: Sequence[Metric]) -> str:
    return f"{text} {PREDICTIONS}" if set(shown) & set(JUDGED) else text


def _difference_cell(difference: Difference | None) -> Cell:
    if not difference:
        return Cell(MISSING)
    cell, p = difference.metric.cell(difference.interval, signed=True), p_value(difference.p_holm)
    note = "" if p == MISSING else f"p {p}" if p.startswith("<") else f"p = {p}"
    return replace(cell, mark=difference.mark, note=note)


def _rounded(value: object) -> Cell:
    if isinstance(value, float | np.floating):
        return Cell(number(float(value), 3).rstrip("0").rstrip("."))
    return Cell(MISSING if value is None else str(value))
