"""Rows of cells, as spreadsheets save them and as people type them."""

import csv
import re
from collections.abc import Iterator

from hmmvc_core.labels.text import COMMENT_MARKS, Line, split_lines

Row = tuple[int, list[str]]  # The number of its first line, and its cells.

_CONTENT = re.compile(r'[^\s,;|"]')
_SKIPPED = *COMMENT_MARKS, ";;", "sep=", "```"
# A comma or semicolon ends the first cell if that is one word, quoted, or a file's name. It also
# does if no space follows it, since one follows every comma of a sentence.
_FIRST_CELL = re.compile(
    r'(?:"[^"]*+"|[^\s,;]++|[^,;]*\.\w{3,4}) *+([,;])|[^,;]*+([,;])(?![\s\'"”]|\d{3}\b|\Z)'
)


def table_lines(text: str, name: str) -> list[Line]:
    """The lines that are neither comments nor empty rows."""
    return [
        (number, line)
        for number, line in enumerate(split_lines(text, name), start=1)
        if _CONTENT.search(line) and not line.lstrip().startswith(_SKIPPED)
    ]


def separator_of(line: str) -> str:
    """What follows a line's first cell: a tab, bar, comma, semicolon or space."""
    if match := re.search(r"[\t|]", line.strip()) or _FIRST_CELL.match(line.strip()):
        return match[0][-1]
    return " "


def split_rows(lines: list[Line], separator: str) -> list[Row]:
    """The cells of each row, up to its last filled one. A space separates only the first cell.

    Quotes are taken as a spreadsheet's if the whole table allows it, and otherwise as the text's.
    """
    if separator == " ":
        return [(number, _split_at_space(line.strip())) for number, line in lines]
    try:
        rows = list(_quoted_rows(lines, separator))
    except csv.Error:
        rows = [(number, [*map(_unquoted_cell, line.split(separator))]) for number, line in lines]
    for _, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
    return rows


def _split_at_space(line: str) -> list[str]:
    if quoted := re.match(r'"([^"]+)"\s', line):
        return [quoted[1], _unquoted_cell(line[quoted.end() :])]
    return [_unquoted_cell(cell) for cell in line.split(maxsplit=1)]


def _quoted_rows(lines: list[Line], separator: str) -> Iterator[Row]:
    # A quotation that runs over several of a book's sentences would swallow the rows between.
    another_row = re.compile(
        rf"\n[^\s,;]++{separator}(?! )"
        if separator in ",;"
        else rf"\n[^\n{separator}]*+[{separator}]"
    )
    texts = (line.strip(" ") + "\n" for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, strict=True)
    first = 0
    for cells in reader:
        if reader.line_num > first + 1 and any(map(another_row.search, cells)):
            raise csv.Error
        yield lines[first][0], cells
        first = reader.line_num


def _unquoted_cell(cell: str) -> str:
    quoted = re.fullmatch(r'\s*+"((?:[^"]|"")*+)"\s*+', cell)
    return quoted[1].replace('""', '"') if quoted else cell
