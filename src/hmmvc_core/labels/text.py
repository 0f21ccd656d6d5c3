"""What the text formats share: lines, comments, utterance names and the wording of refusals."""

import re
import unicodedata
from collections.abc import Container

from hmmvc_core.errors import InputError

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 250_000
MAX_NAME_LENGTH = 1_000
MAX_TEXT_LENGTH = 100_000
COMMENT_MARKS = "#", "//"

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
# Word processors and web pages leave these behind, and joining files leaves byte-order marks.
_INVISIBLE = "\N{ZERO WIDTH NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{SOFT HYPHEN}"
_UNPRINTABLE = "Cc", "Cs", "Co", "Cn"

Line = tuple[int, str]  # Its number, from 1, and its text.


def plain_text(text: str, name: str) -> str:
    """The text with one kind of line end, and without invisible characters."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")  # DOS's file end.
    if control := _CONTROL.search(text):
        number = text.count("\n", 0, control.start()) + 1
        raise line_error(name, number, "it holds binary data. Save the file as plain UTF-8 text.")
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return text


def split_lines(text: str, name: str, *, limit: int = MAX_LINES) -> list[str]:
    """Split at any system's line ends, and drop invisible characters."""
    text = plain_text(text, name)
    if text.count("\n") > limit:
        raise InputError(f"{name}: it is over the limit of {limit:,} lines. Is it the right file?")
    lines = text.split("\n")
    if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
        problem = f"it is over the limit of {MAX_LINE_LENGTH:,} characters. Is it the right file?"
        raise line_error(name, lines.index(longest) + 1, problem)
    return lines


def filled_lines(text: str, name: str, *, limit: int = MAX_LINES) -> list[Line]:
    """The lines that are not blank, without the spaces around them."""
    lines = enumerate(map(str.strip, split_lines(text, name, limit=limit)), start=1)
    return [(number, line) for number, line in lines if line]


def stem_of(path: str, suffixes: Container[str], name: str, number: int) -> str:
    """The utterance that a line's file name means: its folders and name, without a known suffix."""
    *folders, base = map(str.strip, path.replace("\\", "/").split("/"))
    stem, dot, suffix = base.rpartition(".")
    stem = stem if dot + suffix.lower() in suffixes else base
    if not stem or len(path) > MAX_NAME_LENGTH:
        raise line_error(name, number, f"{excerpt(path)} is no file name. Name a recording there.")
    named = [folder for folder in folders if folder not in ("", ".", "..", "*")]
    return unicodedata.normalize("NFC", "/".join([*named, stem]))


def printable(text: str) -> str:
    """The text without invisible characters, and with spaces for control characters."""
    if text.isprintable():
        return text
    visible = (char for char in text if char not in _INVISIBLE)
    return "".join(" " if unicodedata.category(c) in _UNPRINTABLE else c for c in visible)


def unquoted(text: str) -> str:
    """The text without a pair of quotes around it."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def line_error(name: str, number: int, problem: str) -> InputError:
    """A refusal that points at a line."""
    return InputError(f"{name}, line {number}: {problem}")


def excerpt(text: str) -> str:
    """Enough of a user's text to find it by, quoted for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")
