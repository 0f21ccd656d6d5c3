"""Text as the normaliser expects it, with the few common English short forms that it lacks.

damga's own list cannot take them: it ignores case, and would make "the next gen." a general.
"""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import re
import unicodedata

# damga leaves a number as it is if a dash or most kinds of quotes touch it.
_DASH = re.compile(r"—|-{2,}|\.{3,}")
_QUOTE = re.compile(r"""["“”„«»{}]|(?<!\w)['‘](?!\d0s)|(?<![a-z])['’](?!\w)""")
_FRACTION = re.compile("[¼-¾⅐-⅞]")

# What stands before a name, and what before a number.
RANKS = {
    "Adm": "Admiral", "Capt": "Captain", "Col": "Colonel", "Cpl": "Corporal", "Fr": "Father",
    "Gen": "General", "Gov": "Governor", "Hon": "Honorable", "Lieut": "Lieutenant",
    "Lt": "Lieutenant", "Maj": "Major", "Pres": "President", "Rev": "Reverend", "Sen": "Senator",
    "Sgt": "Sergeant",
}  # fmt: skip
_REFERENCES = {
    "apt": "apartment", "ch": "chapter", "fig": "figure", "p": "page", "pp": "pages",
    "vol": "volume",
}  # fmt: skip
_RANK = re.compile(rf"\b({'|'.join(RANKS)})\.(?= [A-Z])")
_REFERENCE = re.compile(rf"(?i)(?<![\w.])({'|'.join(_REFERENCES)})\. ?(?=\d)")
_ENGLISH = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(?<!\w)(?:#|№ ?)(?=\d+\b)": "No. ",
        r"(?<!\S)(?:[Aa]bout )?~(?=[\d$£€])": "about ",
        r"(?<=\d:\d\d)[-–](?=\d\d?:\d\d)": " to ",
        r"(?<=[a-z])-(?=\d{4}\b)": " ",  # As in "pre-1920".
        r"(?<=\d) [x×] (?=\d)": " by ",
        r"\b([A-Z][a-z]+ [IVX]+)\.(?= [a-z])": r"\1",  # Old books write "Charles II. was".
        r"\bSt(?= [A-Z])": "St.",
        r"\b(Ph|[BM])\.(D|Sc)\b": r"\1\2",
        r"(?<=[a-z] )([IVX]{2,})(['’]s)\b": r"\1 \2",
    }.items()
]
_MONTH_FIRST = re.compile(r"(?<![\w/])(0?[1-9]|1[0-2])/(\d\d?)(?=/\d{4}\b)")


def for_any_language(passage: str) -> str:
    """The passage without quotes, which are not heard, and with its dashes set apart."""
    passage = _FRACTION.sub(lambda fraction: f" {_with_slash(fraction[0])}", passage)
    return " ".join(_DASH.sub(r" \g<0> ", _QUOTE.sub("", passage)).split())


def for_english(passage: str, *, american: bool) -> str:
    """The passage in damga's own forms. It takes the day of a date to come first."""
    passage = _RANK.sub(lambda rank: RANKS[rank[1]], passage)
    passage = _REFERENCE.sub(lambda word: f"{_REFERENCES[word[1].lower()]} ", passage)
    for pattern, replacement in _ENGLISH:
        passage = pattern.sub(replacement, passage)
    return _MONTH_FIRST.sub(
        lambda date: f"{date[2]}/{date[1]}" if american or int(date[2]) > 12 else date[0], passage
    )


def _with_slash(fraction: str) -> str:
    return unicodedata.normalize("NFKC", fraction).replace("\N{FRACTION SLASH}", "/")
