"""Turning listeners' results files into tables, plots and a page."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from matplotlib.axes import Axes

from hmmvc_core.evaluation.opinions import Opinion, RankTest, Rating, opinions, rank_tests
from hmmvc_core.evaluation.significance import LEVEL, fewest_for_significance
from hmmvc_core.hashes import digest
from hmmvc_core.listening.answers import Sheet, read_sheets
from hmmvc_core.listening.design import QUESTIONS, SCORES, Key, Wording
from hmmvc_core.listening.sources import NATURAL
from hmmvc_core.report.formats import (
    Cell,
    Table,
    counted,
    interval_cell,
    number,
    p_value,
    to_csv,
    to_html,
    to_latex,
)
from hmmvc_core.report.plotting import Plot, ranking_plot
from hmmvc_core.storage.ledger import Ledger

ANALYSIS_FOLDER = "analysis"
MADE_UP = "Made-up answers: not from listeners"
_DESCRIPTIONS = {
    "opinions.csv": "each system's mean",
    "rank_tests.csv": "every pair of systems",
    "ratings.csv": "every answer",
}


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
        lowest, *_, highest = self.wording.scale
        return Table(
            name=self.question,
            title=self.question.capitalize(),
            caption=f"From 1 ({lowest.lower()}) to 5 ({highest.lower()}), with any 95% bootstrap "
            "intervals over listeners and sentences.",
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
            caption="Wilcoxon's exact signed-rank test on each listener's means, with Holm's "
            f"correction for the number of pairs. Bold differences have a p under {LEVEL}.",
            header=["System", "Difference", "Corrected p", "Listeners"],
            rows=[
                [
                    Cell(test.system, f"against {test.other}"),
                    Cell(number(test.difference, 2, signed=True), mark=_mark(test)),
                    Cell(p_value(test.p_holm)),
                    Cell(str(test.n_listeners)),
                ]
                for test in self.tests
            ],
        )

    @property
    def wording(self) -> Wording:
        return QUESTIONS[self.question]

    def cautions(self) -> list[str]:
        """What so few listeners cannot show."""
        n_listeners = len({rating.listener for rating in self.ratings})
        cautions = []
        if n_listeners == 1:
            cautions.append("One listener says nothing about others, so there are no intervals.")
        needed = fewest_for_significance(len(self.tests)) if self.tests else 0
        if n_listeners < needed:
            cautions.append(
                f"With {counted(n_listeners, 'listener')}, no difference can reach p < {LEVEL}, "
                f"however large it is. Comparing {len(self.opinions)} systems takes at least "
                f"{needed} listeners."
            )
        return cautions

    def plot(self) -> Plot:
        return ranking_plot(
            self.question,
            f"Mean {self.question} with any 95% intervals; the diamonds are medians.",
            {each.system: each.interval for each in self.opinions},
            axis=f"{self.question.capitalize()}, from 1 to 5",
            warning=self.warning,
            decorate=self._add_scale,
        )

    def _add_scale(self, axes: Axes) -> None:
        medians = [each.median for each in self.opinions]
        axes.plot(medians, range(len(medians)), "D", color="0.75", markersize=8, zorder=1)
        axes.set(xticks=SCORES, xlim=(0.8, 5.2))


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
        sections=list(zip(findings, sections, strict=True)),
        natural=NATURAL if NATURAL in key.systems else None,
        files={name: _DESCRIPTIONS.get(name, "") for name in sorted(files)},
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
    if test.p_holm >= LEVEL:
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
