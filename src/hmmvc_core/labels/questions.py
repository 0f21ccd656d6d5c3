"""Yes-or-no questions about contexts, and the HTS and Merlin files that hold them."""

import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import inf
from typing import NamedTuple, Self

import numpy as np

from hmmvc_core.arrays import Bools
from hmmvc_core.errors import InputError
from hmmvc_core.labels.patterns import (
    ABOVE_ANY_NUMBER,
    NUMBER_MARKS,
    ContextIndex,
    pieces_of,
    read_numbers,
)
from hmmvc_core.labels.text import COMMENT_MARKS, excerpt, filled_lines, line_error, unquoted

MAX_QUESTIONS = 20_000
MAX_PIECES = {"QS": 50_000, "CQS": 500}  # Over all distinct patterns. They bound the time.
MAX_PATTERN_LENGTH = 500
MAX_QUESTION_FILE_LENGTH = 4_000_000
MAX_THRESHOLDS = 32

_BLOCK_CONTEXTS = 4096  # Bounds memory, and keeps the index in the processor's cache.
_QUESTION = re.compile(
    r"""(C?QS)\s*+("[^"]*+"|'[^']*+'|[^\s{]++)\s*+\{(.*?)\}\s*+(?:(?:#|//).*)?""", re.IGNORECASE
)
# HHEd scripts keep their questions among these commands.
_OTHER_COMMAND = re.compile(r"(?:AU|CO|LS|LT|RO|ST|TB|TR)\s")
_DELIMITERS = frozenset(string.punctuation) - set("*?")


class Question(NamedTuple):
    """True if any pattern matches or, given a threshold, if the pattern's number is at most it."""

    name: str
    patterns: tuple[str, ...]
    threshold: float | None = None  # Infinite until `Questions.fitted` has chosen some.


@dataclass(frozen=True)
class Questions:
    """Q questions, as a column for each field of `Question`."""

    names: tuple[str, ...]
    patterns: tuple[tuple[str, ...], ...]
    thresholds: tuple[float | None, ...]

    def __post_init__(self) -> None:
        if not len(self.names) == len(self.patterns) == len(self.thresholds):
            raise ValueError("need as many patterns and thresholds as names")

    @classmethod
    def of(cls, questions: Iterable[Question]) -> Self:
        """Gather single questions."""
        return cls(*(tuple(zip(*questions, strict=True)) or ((), (), ())))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Question:
        return Question(self.names[index], self.patterns[index], self.thresholds[index])

    def subset(self, indices: Iterable[int]) -> Self:
        """The questions at these indices, in that order."""
        return self.of(self[index] for index in indices)

    def answer(self, contexts: Sequence[str]) -> Bools:
        """(C, Q) the answer of each context to each question."""
        answers = np.empty((len(contexts), len(self)), bool)
        for start in range(0, len(contexts), _BLOCK_CONTEXTS):
            block = slice(start, start + _BLOCK_CONTEXTS)
            answers[block] = self._answer_block(contexts[block]).T
        return answers

    def fitted(self, contexts: Sequence[str]) -> Self:
        """Replace each numeric question by thresholds between the values that the contexts hold."""
        return self.of(
            fitted for index in range(len(self)) for fitted in _fitted(self[index], contexts)
        )

    def _answer_block(self, contexts: Sequence[str]) -> Bools:
        matches = cache(ContextIndex(contexts).matches)  # Most patterns serve several questions.
        numbers = cache(partial(read_numbers, contexts=contexts))
        answers = np.zeros((len(self), len(contexts)), bool)
        for row, patterns, threshold in zip(answers, self.patterns, self.thresholds, strict=True):
            for pattern in patterns:
                row |= matches(pattern) if threshold is None else numbers(pattern) <= threshold
        return answers


def parse_questions(text: str, name: str) -> Questions:
    """Read a question file in the dialect of HTS, of Merlin, or a mix of both."""
    if len(text) > MAX_QUESTION_FILE_LENGTH:
        raise InputError(
            f"{name}: it is over the limit of {MAX_QUESTION_FILE_LENGTH:,} characters for "
            "questions. Is it the right file?"
        )
    lines = [
        (number, line)
        for number, line in filled_lines(text, name)
        if not line.startswith(COMMENT_MARKS) and not _OTHER_COMMAND.match(line)
    ]
    if not 0 < len(lines) <= MAX_QUESTIONS:
        raise InputError(
            f"{name}: it holds {len(lines):,} questions. Give 1 to {MAX_QUESTIONS:,} lines "
            'such as QS "C-aa" {*-aa+*}.'
        )
    questions = [_question(line, name, number) for number, line in lines]
    _check_cost(questions, name)
    return Questions.of(questions)


def check_questions(questions: Questions, contexts: Sequence[str], name: str) -> tuple[str, ...]:
    """Return the names of the questions that never fire, and refuse a file in which none does."""
    fires = questions.answer(contexts).any(axis=0)
    if len(contexts) and not fires.any():
        raise InputError(
            f"{name}: none of its {len(questions):,} questions fits any label, such as "
            f"{excerpt(contexts[0])}. Use the question file that was written for these labels."
        )
    return tuple(questions.names[index] for index in np.flatnonzero(~fires))


def _check_cost(questions: list[Question], name: str) -> None:
    plain = {
        pattern for asked in questions if asked.threshold is None for pattern in asked.patterns
    }
    numeric = [asked.patterns[0] for asked in questions if asked.threshold is not None]
    for kind, patterns in (("QS", plain), ("CQS", numeric)):
        if sum(len(pieces_of(pattern)) for pattern in patterns) > MAX_PIECES[kind]:
            raise InputError(
                f"{name}: it is over the limit of {MAX_PIECES[kind]:,} {kind} patterns, counting "
                "each stretch between stars as one. Remove some."
            )


def _fitted(question: Question, contexts: Sequence[str]) -> list[Question]:
    if question.threshold != inf:
        return [question]
    numbers = read_numbers(question.patterns[0], contexts)
    numbers = numbers[~np.isnan(numbers)]
    thresholds = np.unique(numbers)[:-1]
    if len(thresholds) > MAX_THRESHOLDS:
        shares = np.arange(MAX_THRESHOLDS) / MAX_THRESHOLDS
        thresholds = np.unique(np.quantile(numbers, shares, method="lower"))
    has_number = question._replace(threshold=ABOVE_ANY_NUMBER)
    return [has_number] + [
        Question(f"{question.name}<={threshold:.15g}", question.patterns, threshold)
        for threshold in thresholds.tolist()
    ]


def _question(line: str, name: str, number: int) -> Question:
    match = _QUESTION.fullmatch(line.replace("\u201c", '"').replace("\u201d", '"'))
    if not match or re.search(r"\}\s*+C?QS\s", match[3]):
        raise line_error(
            name,
            number,
            f'cannot read {excerpt(line)}. Write each on one line, as QS "name" {{pattern,...}}.',
        )
    title = unquoted(match[2])
    listed = "".join(match[3].replace('"', "").split()).split(",")
    patterns = [pattern for pattern in map(unquoted, listed) if pattern]
    if any(len(pattern) > MAX_PATTERN_LENGTH for pattern in patterns):
        raise line_error(
            name, number, f"a pattern is over {MAX_PATTERN_LENGTH} characters long. Shorten it."
        )
    if match[1].upper() == "QS":
        return Question(title, tuple(_with_stars(pattern, title) for pattern in patterns))
    if len(patterns) != 1 or sum(map(patterns[0].count, NUMBER_MARKS)) != 1:
        raise line_error(
            name,
            number,
            "a CQS question needs one pattern with one number in it. Mark the number with "
            r"(\d+), ([-\d]+) or ([\d\.]+), as in {/A:(\d+)_}.",
        )
    return Question(title, (_with_stars(patterns[0], title),), inf)


def _with_stars(pattern: str, title: str) -> str:
    """Spell one of Merlin's substrings as the whole-label pattern that it means."""
    if "*" in pattern or _DELIMITERS.isdisjoint(pattern):
        return pattern
    return f"{pattern}*" if "LL-" in title else f"*{pattern}*"
