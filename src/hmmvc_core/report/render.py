"""A report's contents as files."""

import numpy as np

from hmmvc_core.report import standings, tables
from hmmvc_core.report.charts import curve_chart, inside_charts
from hmmvc_core.report.clips import playlist
from hmmvc_core.report.conditions import Condition, describe
from hmmvc_core.report.contents import Contents
from hmmvc_core.report.formats import to_html, to_latex
from hmmvc_core.report.metrics import JUDGED, PREDICTIONS
from hmmvc_core.report.ranking import ranking_data
from hmmvc_core.report.spreadsheets import csv_files
from hmmvc_core.report.sweeps import find_sweeps, plot_ranking, plot_sweep
from hmmvc_core.report.trees import questions_table, trees_data
from hmmvc_core.report.verdict import verdict

_DESCRIPTIONS = {
    "metrics.csv": "each system's scores",
    "scores.csv": "each sentence's scores",
    "intervals.csv": "means with their intervals",
    "comparisons.csv": "every pair of systems",
    "baselines.csv": "the baselines' scores",
    "speaker_pairs.csv": "means by speaker pair",
}


def render(contents: Contents) -> dict[str, bytes]:
    """Return the report's files by relative name. The same contents give the same bytes.

    There are always report.html, verdict.txt, metrics.csv, scores.csv, intervals.csv,
    comparisons.csv and tables/metrics.tex. The other files appear if they have anything to show.
    """
    study = contents.study
    by_speakers = tables.speaker_pair_tables(study)
    candidates = (
        tables.scores_table(study),
        tables.comparisons_table(study),
        *by_speakers,
        tables.systems_table(study),
        tables.worst_table(study),
        questions_table(contents.trees),
    )
    filled = {table.name: table for table in candidates if table.rows}
    warning = "Synthetic speech" if contents.synthetic else ""
    plots = [plot_sweep(sweep, warning) for sweep in find_sweeps(study)]
    judgement = verdict(contents)
    answer = [[judgement.headline, *judgement.reasons], standings.standings(study)]
    if len(study.having("system")) > 1:
        answer.reverse()  # The leader must be named before it is judged.
    answer = list(
        filter(None, [*answer, judgement.causes and ["Likely cause:", *judgement.causes]])
    )
    leaders_model = standings.where_leader_is(study)
    files = {
        **csv_files(study),
        **contents.other_files,
        **{f"tables/{name}.tex": to_latex(table, warning) for name, table in filled.items()},
        **{f"figures/{plot.name}.pdf": plot.pdf for plot in plots + plot_ranking(study, warning)},
    }
    curves = [curve for curve in contents.curves if np.isfinite(curve.values).sum() > 1]
    page = to_html(
        "report.html",
        contents=contents,
        study=study,
        settings=_settings(study.leader),
        leaders_model=leaders_model,
        verdict=judgement,
        answer=answer,
        scope=standings.scope(study),
        cautions=standings.cautions(study),
        predictions=PREDICTIONS if set(JUDGED) & set(study.metrics) else "",
        testing=tables.TESTING,
        scorecards=tables.scorecards(study, is_voice=contents.is_voice),
        ranking=ranking_data(study) if len(study.ranked) > 1 and study.metrics else None,
        playlist=playlist(contents),
        tables=filled,
        by_speakers=by_speakers,
        plots=plots,
        charts=inside_charts(contents.inside) if contents.inside else {},
        curves=[(curve, curve_chart(curve)) for curve in curves],
        trees=trees_data(contents.trees),
        files={
            name: _DESCRIPTIONS.get(name, "") for name in files if not _is_empty(name, files[name])
        },
    )
    text = "".join(
        " ".join(paragraph) + "\n" for paragraph in [*answer, leaders_model] if paragraph
    )
    return {"report.html": page, "verdict.txt": text.encode(), **files}


def _settings(leader: Condition) -> str:
    """Its settings but the method. Recordings without partners are not counted as pairs."""
    settings = leader.settings | {"method": None}
    if leader.results[0].summary.get("train_pairs") == 0:
        settings["train_pairs"] = None
    return describe(settings)


def _is_empty(name: str, content: bytes) -> bool:
    return name.endswith(".csv") and content.count(b"\n") == 1
