"""The report's figures in full, as CSV files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple

from hmmvc_core.evaluation.results import Result
from hmmvc_core.report.conditions import BASELINES, Condition
from hmmvc_core.report.formats import to_csv
from hmmvc_core.report.metrics import JUDGED, Metric
from hmmvc_core.report.study import Study

_ESTIMATE = "metric", "mean", "low", "high", "utterances"
_JUDGED_BY = "predicted_by_model"


def csv_files(study: Study) -> dict[str, bytes]:
    """Return the CSV files by name. Only baselines.csv has rows that are not of systems."""
    systems = [each for each in study.conditions if not each.is_baseline]
    files = {
        "metrics.csv": to_csv(*summaries(study)),
        "scores.csv": _utterances(_without_baselines(study)),
        "intervals.csv": _intervals(systems),
        "comparisons.csv": _comparisons(study),
    }
    if study.baselines:
        files["baselines.csv"] = _intervals(study.baselines)
    if len(study.speakers) > 1:
        files["speaker_pairs.csv"] = to_csv(
            ["system", "speakers", *_ESTIMATE, _JUDGED_BY],
            (
                [condition.name, speakers, *row]
                for condition in systems
                for speakers in condition.levels("speakers")
                for row in _estimates(study.of_speakers([speakers], [condition]).conditions[0])
            ),
        )
    return files


def summaries(study: Study) -> tuple[list[str], list[list[object]]]:
    """The header and the rows of metrics.csv."""
    results = _without_baselines(study)
    synonyms = {metric.key: metric.synonym for metric in study.metrics if metric.synonym}
    figures = [
        each.summary | {synonyms[k]: v for k, v in each.summary.items() if k in synonyms}
        for each in results
    ]
    header = _keys([*(each.settings for each in results), *figures])
    rows: list[list[object]] = [
        [each.name, *map({**each.settings, **own}.get, header)]
        for each, own in zip(results, figures, strict=True)
    ]
    return ["system", *header], rows


def _utterances(results: Sequence[Result]) -> bytes:
    settings = _keys(result.settings for result in results)
    scores = _keys(result.scores for result in results)
    return to_csv(
        ["system", *settings, "utterance", *scores],
        (
            [result.name, *map(result.settings.get, settings), *row]
            for result in results
            for row in zip(
                result.stems,
                *(result.scores.get(key, [None] * len(result.stems)) for key in scores),
                strict=True,
            )
        ),
    )


def _intervals(conditions: Sequence[Condition]) -> bytes:
    rows = (
        [each.role if each.is_baseline else each.name, *row]
        for each in conditions
        for row in _estimates(each)
    )
    return to_csv(["system", *_ESTIMATE, _JUDGED_BY], rows)


def _comparisons(study: Study) -> bytes:
    return to_csv(
        ["system", "reference", *_ESTIMATE, "p", "p_holm", _JUDGED_BY],
        (
            [
                *(condition.name, reference.name, key),
                *(each.interval.mean, each.interval.low, each.interval.high, each.n_utterances),
                *(each.p, each.p_holm, metric in JUDGED),
            ]
            for (condition, reference), differences in study.differences.items()
            if not reference.is_baseline
            for metric, each in differences.items()
            for key in _names(metric)
        ),
    )


def _estimates(condition: Condition) -> Iterator[list[object]]:
    for metric, interval in condition.means.items():
        for key in _names(metric):
            yield [key, *astuple(interval), condition.grids[metric].n_utterances, metric in JUDGED]


def _names(metric: Metric) -> list[str]:
    return list(filter(None, [metric.key, metric.synonym]))


def _without_baselines(study: Study) -> list[Result]:
    return [result for result in study.results if result.role not in BASELINES]


def _keys(mappings: Iterable[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(key for mapping in mappings for key in mapping))
