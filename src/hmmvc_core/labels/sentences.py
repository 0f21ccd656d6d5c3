"""A text as it is read aloud: sentence by sentence, with pauses that grow with the break."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hmmvc_core.labels.frontend import label_phrases
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.phrasing import SENTENCE_ENDINGS, Phrase

PAUSES_S = {"comma": 0.2, "colon": 0.35, "stop": 0.6, "exclamation": 0.6, "question": 0.6}
PARAGRAPH_PAUSE_S = 1.1

_EDGE_S = 0.15  # Of silence, before a text and after each sentence. The rest starts the next.
_LONG_SENTENCE_PHONES = 200  # After so many, any mark ends a part, which bounds the wait for it.
# How English questions start: those that fall like a statement, and those for a yes or a no.
_OPEN_QUESTION = re.compile(
    r"(?i)(and |but |so |then |well |to |for |from |in )?(wh(at|o|om|ose|ich|en|ere|y)|how)\b"
)
_CLOSED_QUESTION = re.compile(
    r"(?i)(am|is|are|was|were|do|does|did|has|have|had|can|could|will|would|shall|should|may)n?\b"
)


class SentenceToSay(NamedTuple):
    """What a voice speaks at once."""

    label: Label
    pauses_s: tuple[float, ...]  # One for each pause of the label.
    rising: bool


def sentences_of(phrases: Iterable[Phrase]) -> Iterator[SentenceToSay]:
    """Gather phrases into sentences, taking no more of them than each needs."""
    follows, lead_s = "stop", _EDGE_S
    for group in _groups(phrases):
        inner = (PAUSES_S[phrase.ending] for phrase in group[:-1])
        last = group[-1]
        rising = last.ending == "question" and _asks_yes_or_no(group)
        yield SentenceToSay(label_phrases(group, follows), (lead_s, *inner, _EDGE_S), rising)
        pause_s = PARAGRAPH_PAUSE_S if last.ends_paragraph else PAUSES_S[last.ending]
        # A corpus's sentences each start afresh, whatever mark the one before them had.
        follows = "stop" if last.ending in SENTENCE_ENDINGS else last.ending
        lead_s = pause_s - _EDGE_S


def _asks_yes_or_no(question: list[Phrase]) -> bool:
    """The last phrase that starts like a question decides, as in "When you left, did he?"."""
    for phrase in reversed(question):
        start = " ".join(word.text for word in phrase.spellings[:2])
        if _OPEN_QUESTION.match(start):
            return False
        if _CLOSED_QUESTION.match(start):
            break
    return True


def _groups(phrases: Iterable[Phrase]) -> Iterator[list[Phrase]]:
    group: list[Phrase] = []
    for phrase in phrases:
        group.append(phrase)
        is_long = sum(len(each.symbols) for each in group) >= _LONG_SENTENCE_PHONES
        if phrase.ending in SENTENCE_ENDINGS or is_long:
            yield group
            group = []
    if group:
        yield group
