"""Tables and pages as bytes. In every format, users' text stays text."""

import base64
import csv
import io
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import jinja2
import numpy as np

from hmmvc_core.evaluation.intervals import Interval

MISSING = "\N{EN DASH}"
_FORMULA_STARTS = "=", "+", "-", "@"
_HEADING_WIDTH = 16
_ROWS_ON_A_PAGE = 16  # A row may have three lines.
_MAX_COLUMNS = 5  # Of numbers, in a table on a page.
_LATEX = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    | {special: "{" + special + "}" for special in "[*`"}  # Each can join what precedes it.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "\N{MINUS SIGN}": "$-$",
        "“": "``",
        "”": "''",
        MISSING: "--",
    }
)


@dataclass(frozen=True)
class Cell:
    """A table's entry."""

    text: str
    detail: str = ""  # In smaller type.
    mark: str = ""  # "better", "worse" or "ours"; each is set in bold.
    note: str = ""  # Under the detail.


@dataclass(frozen=True, kw_only=True)
class Table:
    """A table for a page and for a paper. Its first column names the rows."""

    name: str  # The stem of its LaTeX file.
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def narrowed(self) -> list["Table"]:
        """The same as tables that fit a sheet of paper, each with the first column."""
        n_parts = -(-(len(self.header) - 1) // _MAX_COLUMNS)
        parts = [[0, *part] for part in np.array_split(range(1, len(self.header)), n_parts)]
        return [
            replace(
                self,
                name=self.name + f"-{index + 1}" * (index > 0),
                caption="" if index else self.caption,
                header=[self.header[i] for i in columns],
                rows=[[row[i] for i in columns] for row in self.rows],
            )
            for index, columns in enumerate(parts)
        ]


def number(value: float, digits: int, *, signed: bool = False) -> str:
    """Format a figure for people."""
    if not np.isfinite(value):
        return MISSING
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z.{digits}f}".replace("-", "\N{MINUS SIGN}")


def p_value(p: float) -> str:
    """Format a p-value. It is rounded down, so that 0.0499 does not read as 0.05."""
    return "< 0.001" if p < 0.001 else number(np.floor(1000 * p + 1e-9) / 1000, 3)


def interval_cell(interval: Interval, digits: int, *, signed: bool = False) -> Cell:
    """A mean, with its interval if it has one."""
    mean, low, high = (
        number(value, digits, signed=signed)
        for value in (interval.mean, interval.low, interval.high)
    )
    return Cell(mean, "" if low == MISSING else f"{low} to {high}")


def one_line(text: object, limit: int = 300) -> str:
    """Return text that any font and markup can hold, cut in the middle if it is too long."""
    line = str(text)
    if len(line) > limit:
        line = f"{line[: limit // 2]}\N{HORIZONTAL ELLIPSIS}{line[-limit // 2 + 1 :]}"
    return "".join(character if character.isprintable() else " " for character in line)


def counted(count: int, noun: str) -> str:
    """Return, say, "1 seed" or "2 seeds"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: Sequence[str], conjunction: str = "and") -> str:
    """Return, say, "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def to_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Write CSV in which None and NaN are empty, and no text can run as a formula."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(_csv_field, header))
    writer.writerows(map(_csv_field, row) for row in rows)
    return _encoded(buffer.getvalue())


def _csv_field(value: object) -> object:
    if isinstance(value, str):
        text = value.replace("\r", "\n")  # The writer quotes only its own line ending.
        return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.7g}"
    return value


def to_latex(table: Table, warning: str) -> bytes:
    """Write floats for booktabs and graphicx that each fit a page. Captions hold any warning."""
    starts = range(0, len(table.rows) or 1, _ROWS_ON_A_PAGE)
    parts = (replace(table, rows=table.rows[start : start + _ROWS_ON_A_PAGE]) for start in starts)
    return _encoded("\n".join(_latex_float(part, warning) for part in parts))


def _latex_float(table: Table, warning: str) -> str:
    caption = " ".join(". ".join(filter(None, [warning, table.title, table.caption])).split())
    alignment = "l" + "r" * (len(table.header) - 1)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption.translate(_LATEX)}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(_latex_heading, table.header, alignment)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_latex_cell, row, alignment)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_heading(title: str, side: str) -> str:
    lines = textwrap.wrap(title, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
    return _stacked([line.translate(_LATEX) for line in lines], side, anchor="b")


def _latex_cell(cell: Cell, side: str) -> str:
    text, *small = (one_line(x).translate(_LATEX) for x in (cell.text, cell.detail, cell.note))
    text = rf"\textbf{{{text}}}" if cell.mark else text
    return _stacked([text, *(rf"\scriptsize {line}" for line in small if line)], side, anchor="t")


def _stacked(lines: Sequence[str], side: str, anchor: str) -> str:
    body = r"\\[-2pt]".join(lines)
    stack = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"
    return stack if len(lines) > 1 else body


def to_html(template: str, **context: object) -> bytes:
    """Fill one of the templates, escaping every value."""
    return _encoded(_templates().get_template(template).render(context))


def data_uri(media_type: str, content: bytes) -> str:
    """Return an address that holds the content itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters.update(one_line=one_line, counted=counted)
    return environment


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # A file's name need not be valid Unicode.
