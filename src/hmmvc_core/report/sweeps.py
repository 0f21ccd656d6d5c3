"""Plots of scores against the settings that a sweep varies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.evaluation.intervals import Interval
from hmmvc_core.report import metrics
from hmmvc_core.report.conditions import Condition, describe
from hmmvc_core.report.contents import OWN_TREES
from hmmvc_core.report.formats import one_line
from hmmvc_core.report.metrics import JUDGED, PREDICTIONS, Metric
from hmmvc_core.report.study import Study
from hmmvc_core.report.tables import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from hmmvc_core.report.plotting import Plot

_MAX_LINES = 12
_MAX_POINTS = 100
_MAX_TICKS = 9
_MAX_RANKED = 40
_DODGE = 0.03  # The share of the axis over which the points at one setting are spread.
_AXES = {"train_pairs": "Training pairs"}
_FILE_NAMES = {"train_pairs": "training_size"}
_TREE_SETTINGS = "trees", "mdl_factor", "threshold", "leaves"
_PLOTTED = metrics.AUDIO_DISTORTION, metrics.VOICE_DISTANCE, *JUDGED, metrics.DISTORTION


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """A metric along one setting."""

    name: str
    setting: str
    metric: Metric
    lines: dict[str, list[Condition]]
    marks: Sequence[tuple[str, Condition]] = ()
    rivals: Sequence[tuple[str, Interval]] = ()
    scope: str = ""  # Any speaker pairs that it is confined to.

    @property
    def axis(self) -> str:
        return _AXES.get(self.setting, self.setting.replace("_", " ").capitalize())

    @property
    def drawn(self) -> dict[str, list[Condition]]:
        """The lines with the best points, as many as a plot has room for."""

        def best(name: str) -> float:
            return min(self.metric.badness(c.means[self.metric].mean) for c in self.lines[name])

        kept = sorted(self.lines, key=best)[:_MAX_LINES]
        return {name: line for name, line in self.lines.items() if name in kept}

    def points(self, conditions: Sequence[Condition]) -> Any:
        """Return (4, N) settings in rising order, with their means and their intervals' ends."""
        rows = sorted(
            (each.settings[self.setting], *astuple(self.metric.shown(each.means[self.metric])))
            for each in conditions
        )
        return np.array(rows[:: -(-len(rows) // _MAX_POINTS)], np.float64).T


def find_sweeps(study: Study) -> list[Sweep]:
    """Return the sweeps that the conditions make up."""
    sweeps = []
    for metric in _PLOTTED:
        part, scope = _beside_rivals(study, metric)
        systems = [each for each in part.conditions if each.role == "system"]
        rivals = [each for each in part.having("rival") if metric in each.means][:_MAX_LINES]
        sweeps += [
            Sweep(
                name=_file_name(_FILE_NAMES.get(setting, setting), metric, metrics.DISTORTION),
                setting=setting,
                metric=metric,
                lines=lines,
                rivals=[(label(part, each), metric.shown(each.means[metric])) for each in rivals],
                scope=scope,
            )
            for setting in dict.fromkeys(key for each in systems for key in each.settings)
            if setting not in _TREE_SETTINGS
            and (lines := _lines(_having(systems, setting, metric), setting))
        ]
    return [*sweeps, *_clustering([each for each in study.conditions if each.role == "system"])]


def plot_sweep(sweep: Sweep, warning: str) -> "Plot":
    """Draw a sweep."""
    from hmmvc_core.report.plotting import plot, wrapped

    caption = (
        f"{sweep.metric.title} against {sweep.axis.lower()}, with 95% intervals. {sweep.metric.aim}"
    )
    if sweep.metric in JUDGED:
        caption += f" {PREDICTIONS}"
    if len(sweep.lines) > _MAX_LINES:
        caption += f" These are the best {_MAX_LINES} of {len(sweep.lines)} lines."
    labels = [*sweep.drawn, *(name for name, _ in (*sweep.marks, *sweep.rivals))]
    labels = list(map(wrapped, labels))
    height = 3.4 + 0.09 * sum(each.count("\n") + 1 for each in labels)  # For the legend.
    title = "\n".join(filter(None, [warning, sweep.scope]))
    return plot(sweep.name, caption, partial(_draw, sweep, labels), warning=title, height=height)


def plot_ranking(study: Study, warning: str) -> list["Plot"]:
    """The ranking for a paper, if there is more to it than two of our systems."""
    if not study.metric or (len(study.ranked) < 3 and not study.having("rival")):
        return []
    from hmmvc_core.report.plotting import ranking_plot

    plots = []
    for metric in dict.fromkeys([study.metric, *JUDGED]):
        part, scope = _beside_rivals(study, metric)
        title = "\n".join(filter(None, [warning, scope]))
        ranked = [each for each in part.ranking(metric) if not each.is_baseline]
        shown = [each for i, each in enumerate(ranked) if i < _MAX_RANKED or each.role == "rival"]
        if shown:
            intervals = {label(part, each): metric.shown(each.means[metric]) for each in shown}
            name = _file_name("ranking", metric, study.metric)
            plots.append(ranking_plot(name, "", intervals, axis=metric.heading, warning=title))
    return plots


def _beside_rivals(study: Study, metric: Metric) -> tuple[Study, str]:
    """The part of a study in which a score can be plotted beside the rivals', and its title."""
    if study.with_rivals is study or not any(metric in r.grids for r in study.having("rival")):
        return study, ""
    return study.with_rivals, one_line(
        f"Only {', '.join(map(str, study.with_rivals.speakers))}", 40
    )


def _file_name(stem: str, metric: Metric, usual: Metric) -> str:
    return stem if metric is usual else f"{stem}_{metric.key}"


def _clustering(systems: Sequence[Condition]) -> Iterator[Sweep]:
    """Voices against their number of leaves, with the MDL point and reused trees marked."""
    for metric in (metrics.LOG_PROBABILITY, *JUDGED):
        voices = _having(systems, "leaves", metric)
        if len({tuple(map(each.settings.get, _TREE_SETTINGS)) for each in voices}) < 2:
            continue
        own = [each for each in voices if each.settings.get("trees", OWN_TREES) == OWN_TREES]
        marks = [("MDL point", each) for each in own if each.settings.get("mdl_factor") == 1]
        marks += [(f"Reused trees: {each.name}", each) for each in voices if each not in own]
        lines = defaultdict(list)
        for each in own:
            rest = {key: value for key, value in each.settings.items() if key not in _TREE_SETTINGS}
            lines[describe(rest) or "Autoregressive clustering"].append(each)
        yield Sweep(
            name=_file_name("clustering", metric, metrics.LOG_PROBABILITY),
            setting="leaves",
            metric=metric,
            lines=dict(lines),
            marks=marks[:_MAX_LINES],
        )


def _having(conditions: Sequence[Condition], setting: str, metric: Metric) -> list[Condition]:
    return [
        each
        for each in conditions
        if isinstance(value := each.settings.get(setting), int | float | np.number)
        and not isinstance(value, bool)
        and metric in each.means
    ]


def _lines(conditions: Sequence[Condition], setting: str) -> dict[str, list[Condition]]:
    """Group the conditions that differ in the setting alone."""
    by_method = defaultdict(list)
    for condition in conditions:
        by_method[condition.settings.get("method")].append(condition)
    lines = defaultdict(list)
    for members in by_method.values():
        varied = {setting, "leaves"}
        # By default a model's size follows the data and the other settings. That is still one line.
        if len({member.settings[setting] for member in members}) == len(members):
            sizes = ("states", "mdl_factor")
            varied |= {key for key in sizes if len({m.settings.get(key) for m in members}) > 1}
        for member in members:
            fixed = {key: value for key, value in member.settings.items() if key not in varied}
            lines[describe(fixed)].append(member)
    return {
        name: members
        for name, members in lines.items()
        if len({member.settings[setting] for member in members}) > 1
    }


def _draw(sweep: Sweep, labels: Sequence[str], axes: "Axes") -> None:
    lines = [sweep.points(each) for each in sweep.drawn.values()]
    marks = [sweep.points([condition]) for _, condition in sweep.marks]
    positions = np.unique(np.concatenate([points[0] for points in lines + marks]))
    axes.set_xscale("log" if positions[0] > 0 else "linear")
    scale = axes.xaxis.get_transform()
    span = np.ptp(scale.transform(positions))

    handles = []
    for place, (x, mean, low, high) in enumerate(lines):
        # Side by side, or one line's bars would hide another's.
        offset = _DODGE * span * ((place + 0.5) / len(lines) - 0.5)
        dodged = scale.inverted().transform(scale.transform(x) + offset)
        handles += axes.plot(dodged, mean, marker="o")
        axes.vlines(dodged, low, high, color=handles[-1].get_color(), alpha=0.45, linewidth=1)
    for (x, mean, _, _), marker in zip(marks, cycle("os^Dv")):
        handles += axes.plot(x, mean, marker, markersize=10, fillstyle="none", markeredgewidth=1.6)
    for (_, interval), dashes in zip(sweep.rivals, cycle(["--", ":", "-."])):
        handles.append(axes.axhline(interval.mean, color="0.25", linestyle=dashes, linewidth=1.2))
        if np.isfinite(interval.low):
            axes.axhspan(interval.low, interval.high, color="0.25", alpha=0.08, linewidth=0)

    ticks = positions[_spaced(scale.transform(positions), span / _MAX_TICKS)]
    axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    axes.minorticks_off()
    axes.grid()
    axes.set(xlabel=sweep.axis, ylabel=sweep.metric.heading)
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=2)


def _spaced(positions: Floats, room: float) -> list[int]:
    """The indices of those rising positions whose labels have room."""
    kept = [0]
    for index, position in enumerate(positions[1:], 1):
        if position >= positions[kept[-1]] + room:
            kept.append(index)
    return kept
