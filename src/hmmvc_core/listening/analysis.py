"""Turning listeners' results files into tables, plots and a page."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from matplotlib.axes import Axes

from hmmvc_core.evaluation.opinions import Opinion, RankTest, Rating, opinions, rank_tests
from hmmvc_core.hashes import digest
from hmmvc_core.listening.answers import Sheet, read_sheets
from hmmvc_core.listening.design import QUESTIONS, SCORES, Key
from hmmvc_core.report.formats import (
    Cell,
    Table,
    interval_cell,
    number,
    one_line,
    to_csv,
    to_html,
    to_latex,
)
from hmmvc_core.report.plotting import Plot, plot
from hmmvc_core.storage.ledger import Ledger

ANALYSIS_FOLDER = "analysis"
MADE_UP = "Made-up answers: not from listeners"
_SIGNIFICANCE = 0.05


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The answers to one question."""

    question: str
    ratings: Sequence[Rating]
    opinions: Sequence[Opinion]
    tests: Sequence[RankTest]
    made_up: bool

    @property
    def warning(self) -> str:
        return MADE_UP if self.made_up else ""

    def scores_table(self) -> Table:
        return Table(
            name=self.question,
            title=self.question.capitalize(),
            caption="From 1 to 5, with 95% bootstrap intervals over listeners and sentences.",
            header=["System", "Mean", "Median", "Ratings"],
            rows=[
                [
                    Cell(each.system),
                    interval_cell(each.interval, 2),
                    Cell(f"{each.median:g}"),
                    Cell(str(each.n_ratings)),
                ]
                for each in self.opinions
            ],
        )

    def tests_table(self) -> Table:
        return Table(
            name=f"{self.question}_tests",
            title=f"Rank tests of {self.question}",
            caption="Wilcoxon's signed-rank test on each listener's means, with Holm's correction "
            f"for the number of pairs. Bold differences have a corrected p under {_SIGNIFICANCE}.",
            header=["System", "Difference", "Corrected p", "Listeners"],
            rows=[
                [
                    Cell(test.system, f"against {test.other}"),
                    Cell(number(test.difference, 2, signed=True), mark=_mark(test)),
                    Cell(f"{test.p_holm:.2g}"),
                    Cell(str(test.n_listeners)),
                ]
                for test in self.tests
            ],
        )

    def plot(self) -> Plot:
        caption = f"Mean {self.question} with 95% intervals; the diamonds are medians."
        height = 1.2 + 0.35 * len(self.opinions)
        return plot(self.question, caption, self._draw, warning=self.warning, height=height)

    def _draw(self, axes: Axes) -> None:
        rows = range(len(self.opinions))
        mean, low, high = zip(*(astuple(each.interval) for each in self.opinions), strict=True)
        axes.plot([each.median for each in self.opinions], rows, "D", color="0.75", markersize=8)
        (dots,) = axes.plot(mean, rows, "o")
        axes.hlines(rows, low, high, color=dots.get_color(), zorder=3)
        axes.set_yticks(rows, [one_line(each.system, 24) for each in self.opinions])
        axes.set(xticks=SCORES, xlim=(0.8, 5.2), ylim=(len(rows) - 0.5, -0.5))
        axes.set_xlabel(self.question.capitalize())
        axes.grid(axis="x")


def analyse_test(folder: Path, sources: Sequence[Path]) -> tuple[list[Finding], list[str]]:
    """Write the analysis into the test's folder, and return its findings and remarks."""
    key = Key.of(folder)
    sheets, remarks = read_sheets(sources, key)
    made_up = any(sheet.made_up for sheet in sheets)
    findings = []
    for question in QUESTIONS:
        if ratings := _ratings(sheets, key, question):
            ranking = opinions(ratings)
            tests = rank_tests(ratings, [opinion.system for opinion in ranking])
            findings.append(
                Finding(
                    question=question,
                    ratings=ratings,
                    opinions=ranking,
                    tests=tests,
                    made_up=made_up,
                )
            )

    files = _csv_files(findings)
    sections = [(each.scores_table(), each.tests_table(), each.plot()) for each in findings]
    for finding, (*tables, figure) in zip(findings, sections, strict=True):
        files |= {f"tables/{t.name}.tex": to_latex(t, finding.warning) for t in tables if t.rows}
        files[f"figures/{figure.name}.pdf"] = figure.pdf
    files["results.html"] = to_html(
        "opinions.html",
        sections=sections,
        n_listeners=len(sheets),
        remarks=remarks,
        made_up=made_up,
    )
    ledger = Ledger.of(folder / ANALYSIS_FOLDER, "an analysis")
    contents = digest([(sheet.session, sheet.revision) for sheet in sheets])
    ledger.publish([files], ledger.edition_for(contents), contents)
    return findings, remarks


def _ratings(sheets: Sequence[Sheet], key: Key, question: str) -> list[Rating]:
    return [
        Rating(
            listener=f"{sheet.listener}/{sheet.session}",
            system=trial.system,
            sentence=trial.sentence,
            score=sheet.answers[name],
        )
        for sheet in sheets
        for name, trial in key.trials_of(sheet.listener).items()
        if trial.question == question and name in sheet.answers
    ]


def _mark(test: RankTest) -> str:
    if test.p_holm >= _SIGNIFICANCE:
        return ""
    return "better" if test.difference > 0 else "worse"


def _csv_files(findings: Sequence[Finding]) -> dict[str, bytes]:
    return {
        "ratings.csv": to_csv(
            ["question", "listener", "system", "sentence", "score", "made_up"],
            ([f.question, *astuple(each), f.made_up] for f in findings for each in f.ratings),
        ),
        "opinions.csv": to_csv(
            ["question", "system", "mean", "low", "high", "median", "ratings", "made_up"],
            (
                [f.question, o.system, *astuple(o.interval), o.median, o.n_ratings, f.made_up]
                for f in findings
                for o in f.opinions
            ),
        ),
        "rank_tests.csv": to_csv(
            ["question", "system", "other", "difference", "listeners", "p", "p_holm", "made_up"],
            ([f.question, *astuple(each), f.made_up] for f in findings for each in f.tests),
        ),
    }
