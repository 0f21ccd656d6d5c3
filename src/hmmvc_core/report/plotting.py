"""Plots for papers. Import this only to plot something: matplotlib is slow to load."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from hmmvc_core.evaluation.intervals import Interval
from hmmvc_core.report.formats import data_uri, one_line

# Okabe and Ito's colours, which people with any colour vision can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
_STYLE = {
    "text.parse_math": False,  # Names may hold dollar signs.
    "svg.hashsalt": "hmmvc",  # Otherwise the ids are random.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "axes.prop_cycle": cycler(linestyle=["-", "--"]) * cycler(color=_COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.markersize": 4.5,
}
_LABEL_WIDTH = 30
_LOCK = threading.Lock()  # Styles are global.


@dataclass(frozen=True)
class Plot:
    """One plot, for a page and for a paper."""

    name: str  # The stem of its PDF file.
    caption: str
    image: str
    pdf: bytes


def plot(
    name: str, caption: str, draw: Callable[[Axes], None], *, warning: str, height: float
) -> Plot:
    """Let `draw` fill a figure, under any warning. The same drawing gives the same bytes."""
    svg, pdf = io.BytesIO(), io.BytesIO()
    with _LOCK, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(5, height), layout="constrained")
        if warning:
            figure.suptitle(warning)
        draw(figure.add_subplot())
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.set_layout_engine("none")  # It is laid out already.
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Plot(name, caption, data_uri("image/svg+xml", svg.getvalue()), pdf.getvalue())


def ranking_plot(
    name: str,
    caption: str,
    intervals: Mapping[str, Interval],
    *,
    axis: str,
    warning: str,
    decorate: Callable[[Axes], None] = lambda axes: None,
) -> Plot:
    """Plot one named interval a row, from the top down. `decorate` may add to the axes."""
    labels = [wrapped(label) for label in intervals]
    rows = range(len(labels))

    def draw(axes: Axes) -> None:
        mean, low, high = zip(*map(astuple, intervals.values()), strict=True)
        (dots,) = axes.plot(mean, rows, "o")
        axes.hlines(rows, low, high, color=dots.get_color())
        axes.set_yticks(rows, labels, fontsize=9)
        axes.set(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="x")
        decorate(axes)

    row_height = 0.12 + 0.15 * max(label.count("\n") + 1 for label in labels)
    return plot(name, caption, draw, warning=warning, height=1.2 + row_height * len(rows))


def wrapped(label: str) -> str:
    """Break a label into lines. Cutting it short could make two labels alike."""
    return textwrap.fill(one_line(label), _LABEL_WIDTH)
