"""The figures behind the page's ranking, whose score and reference the reader picks."""

from dataclasses import astuple

import numpy as np

from hmmvc_core.evaluation.intervals import Interval
from hmmvc_core.report.conditions import Condition
from hmmvc_core.report.formats import p_value
from hmmvc_core.report.metrics import JUDGED, PREDICTIONS, Metric
from hmmvc_core.report.study import Difference, Study


def ranking_data(study: Study) -> dict[str, object]:
    """Return what ranking.js reads. Conditions are known by their places in `systems`."""
    conditions = [*study.ranked, *study.baselines]
    place = {condition: index for index, condition in enumerate(conditions)}

    def of_metric(metric: Metric) -> dict[str, object]:
        # One string for each reference, since a browser is slow to load so many small objects.
        differences = ["" for _ in conditions]
        for (condition, reference), found in study.differences.items():
            if metric in found:
                differences[place[reference]] += f";{place[condition]}:{_packed(found[metric])}"
        rows = []
        for condition in study.ranking(metric):
            interval = condition.means[metric]
            cell, ends = metric.cell(interval), np.nan_to_num(astuple(interval), nan=interval.mean)
            # A mean over fewer speaker pairs would mislead on the others' scale.
            has_bar = study.has_all_speakers(condition) and not condition.is_baseline
            bar = ends.round(5).tolist() * has_bar
            rows.append(
                [place[condition], cell.text, cell.detail, bar, _beside(study, condition, metric)]
            )
        return {
            "heading": metric.heading,
            "meaning": " ".join([metric.meaning, metric.aim, *[PREDICTIONS] * (metric in JUDGED)]),
            "digits": metric.digits,
            "rows": rows,
            "differences": differences,
        }

    return {
        "systems": [
            {"name": each.title, "role": each.role, "coverage": study.coverage(each)}
            for each in conditions
        ],
        "references": sorted(place[each] for each in study.references),
        "reference": place[next(iter(study.having("rival")), study.leader)],
        "metric": study.metrics.index(study.metric) if study.metric else 0,
        "metrics": [of_metric(metric) for metric in study.metrics],
    }


def _beside(study: Study, condition: Condition, metric: Metric) -> str:
    """For a rival that lacks some of the test set, the leader's score on the part that it has."""
    if condition.role != "rival" or not study.coverage(condition):
        return ""
    if not (gap := study.difference(study.leader, condition, metric)):
        return ""
    there = Interval(condition.means[metric].mean + gap.interval.mean)
    return f"where “{study.leader.name}” has {metric.cell(there).text}"


def _packed(difference: Difference) -> str:
    """The mean, its ends, p and 1 if better or -1 if worse."""
    shown, digits = difference.metric.shown(difference.interval), difference.metric.digits
    figures = (f"{value:.{digits}f}" for value in (shown.mean, shown.low, shown.high))
    sign = {"better": "1", "worse": "-1", "": ""}[difference.mark]
    return "|".join([*figures, p_value(difference.p_holm).replace("< 0.001", ""), sign])
