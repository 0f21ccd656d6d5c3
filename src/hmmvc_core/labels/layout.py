"""A text's layout: its paragraphs and headings, its markup, and where its sentences end."""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from hmmvc_core.labels.rewriting import RANKS
from hmmvc_core.labels.text import printable

CLOSERS = "\"'”’»)]"

_WRAP_WIDTHS = range(45, 101)  # At which editors and e-books break the lines of a paragraph.
_RAGGEDNESS = 15  # By so many columns, lines that were broken by hand may differ.
# Wide marks need no space after them, so they get one before they are made narrow.
_WIDE_MARKS = str.maketrans({mark: f"{mark} " for mark in "，；：！？"})
_VARIANT_FORMS = re.compile("[…℃℉\\u2160-\\u216f\\u3380-\\u33df\\ufb00-\\uffef]+")
_BLOCK_MARK = re.compile(r"(?:#{1,6}|[-*+•])\s+")  # Markdown's headings and list items.
_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()\s]*+\)")
_TAG = re.compile(
    r"</?(?:[abipu]|br|em|strong|span|div|h[1-6r]|[ou]l|li|su[bp]|img|code|blockquote)"
    r"(?: [\w-]++=[^<>]*+)? ?/?>"
)
_ENTITY = re.compile(r"&#?\w++;")
_FOOTNOTE = re.compile(r"(?<=[^\s\[])\[\^?\d{1,3}\]")
_EMPHASIS = re.compile(r"^[>\s]+|(?<!\d )(?<!\d)\*+|\*+(?! ?\d)|`+|~~|(?<!\w)_+|(?<!_)_++(?!\w)")

_TITLES = "|".join(["Mrs?|Ms|Dr|Prof|St|Mt|Mme|Mlle|Sra?|vs", *RANKS])
_TITLE = re.compile(rf"(?i:{_TITLES})|[A-HJ-Z]|(?:[^\W\d]\.)+[^\W\d]")  # Or initials.
_FINAL_TITLE = re.compile(rf"\b(?:{_TITLES})\.\Z")
_ABBREVIATION = re.compile(
    r"(?i:[b-df-hj-np-tv-xz]+|[a-z]+\.[a-z]+"
    r"|etc|viz|ca|al|approx|dept|ave|inc|co|corp|bros|esq|fig|vol|usw|bzw)"
)
# Words that start many an English sentence, and are nobody's name.
_OPENER = re.compile(
    r"[\"'“‘(]?(?:Then?|There|They|This|That|These|Those|It|Its|I|We|You|He|She|His|Her|My|Our|"
    r"Their|Your|An?|And|But|So|Yet|Now|In|On|At|As|If|After|When|What|Who|Why|How|Where)\b(?!\.)"
)
_LAST_WORD = re.compile(r"\w[\w'’.]*\Z")
_MARKS = re.compile(rf"(?<![.!?])[.!?]++[{re.escape(CLOSERS)}]*+\s++|。")
_LONGEST_ABBREVIATION = 5  # In letters, with a few exceptions that `_ABBREVIATION` lists.


def paragraphs(text: str) -> Iterator[str]:
    """Each paragraph, heading and list item on one line, without Markdown's marks."""
    joined: list[str] = []
    for line, following in pairwise([*map(str.strip, text.splitlines()), ""]):
        mark = _BLOCK_MARK.match(line)
        joined.append(_plain(line[mark.end() if mark else 0 :]))
        if line.startswith("# ") or not _runs_on(line, following):
            if words := " ".join(joined).split():
                yield " ".join(words)
            joined = []


def passages(paragraph: str) -> Iterator[str]:
    """Cut a paragraph wherever a sentence surely ends, however its abbreviations are read."""
    start = 0
    for marks in _MARKS.finditer(paragraph):
        word = _word_before(paragraph, marks.start())
        is_word = len(word) > _LONGEST_ABBREVIATION and word.isalpha()
        if (
            marks[0].strip() != "."
            or _OPENER.match(paragraph, marks.end())
            or (word == "etc" and paragraph[marks.end() : marks.end() + 1].isupper())
            or (is_word and not _ABBREVIATION.fullmatch(word))
        ):
            yield paragraph[start : marks.end()].strip()
            start = marks.end()
    if start < len(paragraph):
        yield paragraph[start:]


def ends_sentence(passage: str, dot: int, *, dotted_ordinals: bool) -> bool:
    """Whether a full stop ends a sentence. With `dotted_ordinals`, `3. maj` is a date."""
    word, following = _word_before(passage, dot), passage[dot + 1 : dot + 3].lstrip()
    if not following:
        return True
    if word.isdigit():
        return not (dotted_ordinals and len(word) <= 2 and following[0].islower())
    is_short_form = _ABBREVIATION.fullmatch(word) and not following[0].isupper()
    return not (is_short_form or _TITLE.fullmatch(word))


def has_abbreviation(passage: str) -> bool:
    """Whether a passage may hold an abbreviation. Its last full stop alone is no sign of one."""
    words = passage.rstrip(CLOSERS + "!?").removesuffix(".")
    last = _word_before(words, len(words))
    return "." in words or bool(_TITLE.fullmatch(last) or _ABBREVIATION.fullmatch(last))


def _word_before(text: str, end: int) -> str:
    word = _LAST_WORD.search(text[max(end - 12, 0) : end])
    return word[0] if word else ""


def _runs_on(line: str, following: str) -> bool:
    """Whether a line was only broken for its width. A heading stops short of that."""
    if not line or not following or _BLOCK_MARK.match(following):
        return False
    width = max(_WRAP_WIDTHS.start, len(following) - _RAGGEDNESS)
    is_full = len(line) + len(following.split()[0]) >= width
    is_wrapped = is_full and (len(line) < _WRAP_WIDTHS.stop or line[-1].isalnum())
    is_unfinished = line[-1] in ",;" or bool(_FINAL_TITLE.search(line[-12:]))
    return is_wrapped or is_unfinished or following[0].islower()


def _plain(line: str) -> str:
    """The line without what would be spelt out: markup, ligatures and wide letters."""
    line = _TAG.sub(lambda tag: " " * tag[0].startswith(("<br", "</p", "</li", "</h")), line)
    line = _ENTITY.sub(lambda entity: html.unescape(entity[0]), line)
    line = unicodedata.normalize("NFC", line.translate(_WIDE_MARKS))
    line = _VARIANT_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), line)
    return _EMPHASIS.sub("", _FOOTNOTE.sub("", _LINK.sub(r"\1", printable(line))))
