"""Transcripts: Festival prompts, tables under a header, and a few named tables without one."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import mode

from hmmvc_core.errors import InputError
from hmmvc_core.labels.lists import UTTERANCE_SUFFIXES, heading_of, is_stem_heading
from hmmvc_core.labels.tables import Row, separator_of, split_rows, table_lines
from hmmvc_core.labels.text import MAX_TEXT_LENGTH, Line, excerpt, line_error, stem_of

_TITLE_ROWS = 4  # That may stand above a header.
_PROMPT = re.compile(r'\(\s*+("[^"]*+"|[^"]++)\s*+"(.*)"\s*+\)')
# A prompt is what a speaker was asked to say, and a transcript is what was said.
_TEXT_HEADINGS = (
    "normali[sz]ed(text|transcript|transcription|sentence)s?",
    "(raw|original)?(text|transcript|transcription)s?",
    "(sentence|prompt|utterance)s?",
)
_NO_SENTENCE = re.compile(r"\s*+(\d+\.\d+(\s.*)?|[A-Za-z][\w./-]*\d(\.\w{2,4})?)\s*+")

_Entry = tuple[int, str, str]  # A line's number, file name and text.


def parse_transcripts(text: str, name: str) -> dict[str, str]:
    """Read the text of each stem, in the file's order."""
    transcripts: dict[str, str] = {}
    for number, path, words in _entries(table_lines(text, name), name):
        stem = stem_of(path, UTTERANCE_SUFFIXES, name, number)
        if len(words) > MAX_TEXT_LENGTH:
            problem = f"its text is over {MAX_TEXT_LENGTH:,} characters. Give it a file of its own."
            raise line_error(name, number, problem)
        if not (words := " ".join(words.split())):
            problem = f"{excerpt(path)} has no text. Write one as on the first line, or remove it."
            raise line_error(name, number, problem)
        if transcripts.setdefault(stem, words) != words:
            raise line_error(name, number, f"{excerpt(stem)} already has another text. Remove one.")
    if not transcripts:
        raise InputError(f"{name}: it holds no transcripts. Write a name and a text on each line.")
    return transcripts


def _entries(lines: list[Line], name: str) -> Iterator[_Entry]:
    for index, line in enumerate(lines[: _TITLE_ROWS + 1]):
        if _PROMPT.fullmatch(line[1].strip()):
            return (_prompt(each, name) for each in lines)
        separator = separator_of(line[1])
        if columns := _headed_columns(*split_rows([line], separator)[0], name):
            return _under_header(split_rows(lines[index:], separator), *columns, separator, name)
    # The first line alone may be a title.
    separator = mode(separator_of(line) for _, line in lines[: _TITLE_ROWS + 1]) if lines else " "
    return _without_header(split_rows(lines, separator), separator, name)


def _prompt(line: Line, name: str) -> _Entry:
    number, text = line
    if not (match := _PROMPT.fullmatch(text.strip())):
        problem = f'cannot read {excerpt(text)}. Write each prompt as ( name "text" ).'
        raise line_error(name, number, problem)
    return number, match[1].strip().strip('"'), re.sub(r'\\(["\\])', r"\1", match[2])


def _headed_columns(number: int, cells: list[str], name: str) -> tuple[int, list[int]] | None:
    """If the row is a header, its column of names and its columns of text, the best first."""
    headings = [*map(heading_of, cells)]
    stems = [column for column, cell in enumerate(cells) if is_stem_heading(cell)]
    # "Utterance" can head either column, and an "id" may only count the rows.
    stem = min(stems, key=lambda c: (headings[c] == "utterance", headings[c] == "id"), default=None)
    ranked = [
        [c for c, heading in enumerate(headings) if c != stem and re.fullmatch(kind, heading)]
        for kind in _TEXT_HEADINGS
    ]
    texts = [columns for columns in ranked if columns]
    if stem is None or not texts:
        return None
    if len(texts[0]) > 1:
        both = " and ".join(excerpt(cells[column]) for column in texts[0])
        problem = f"{both} could each be what was said. Call that one `text`, and rename the rest."
        raise line_error(name, number, problem)
    return stem, texts[0] + (ranked[1][:1] if ranked[0] else [])  # Where nothing was normalised.


def _under_header(
    rows: list[Row], stem: int, texts: list[int], separator: str, name: str
) -> Iterator[_Entry]:
    last = len(rows[0][1]) - 1
    for number, cells in rows[1:]:
        if len(cells) > last + 1 and texts != [last]:
            problem = "it has more columns than the header. Put its text in quotes."
            raise line_error(name, number, problem)
        row = dict(enumerate([*cells[:last], separator.join(cells[last:])]))
        filled = (row[column] for column in texts if row.get(column, "").strip())
        yield number, row.get(stem, ""), next(filled, "")


def _without_header(rows: list[Row], separator: str, name: str) -> Iterator[_Entry]:
    if rows and is_stem_heading(rows[0][1][0]):
        problem = "its header names no column of text. Call that column `text`."
        raise line_error(name, rows[0][0], problem)
    wide = [(number, cells) for number, cells in rows if len(cells) > 2]
    if wide and separator in "|\t" and _text_is_third([cells for _, cells in wide]):
        return ((number, cells[0], (cells[1:] or [""])[-1]) for number, cells in rows)
    # Texts may hold unquoted commas, if some row without one shows that there are two columns.
    is_typed = separator in ",;" and len(wide) < len(rows)
    unclear = [row for row in wide if not (is_typed and _is_one_sentence(row[1][1:]))]
    if all(_NO_SENTENCE.fullmatch("".join(cells[1:2])) for _, cells in rows):
        unclear += rows
    if unclear:
        problem = (
            "its columns are not just a name and then a text. Add a header row that calls those "
            f"two `file` and `text`, as in `{separator.join(['file', 'speaker', 'text'])}`."
        )
        raise line_error(name, unclear[0][0], problem)
    return ((number, cells[0], separator.join(cells[1:])) for number, cells in rows)


def _text_is_third(rows: list[list[str]]) -> bool:
    """Whether the second column is the same text as written (LJSpeech), or a speaker's number."""
    if any(len(cells) != 3 for cells in rows):
        return False
    words = [[set(re.findall(r"\w+", cell.lower())) for cell in cells[1:]] for cells in rows]
    alike = sum(2 * len(written & said) >= len(written) > 0 for written, said in words)
    numbered = all(cells[1].isdigit() for cells in rows) and any(len(said) > 1 for _, said in words)
    return 2 * alike >= len(rows) or numbered


def _is_one_sentence(cells: list[str]) -> bool:
    """Whether the cells were cut at a text's own punctuation, or at a number's thousands."""
    return all(
        re.match(r"[\"'”]? ", after) or (before[-1:].isdigit() and re.match(r"\d{3}\b", after))
        for before, after in pairwise(cells)
    )
