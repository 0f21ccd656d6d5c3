"""A text as it is read aloud: sentence by sentence, with pauses that grow with the break."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hmmvc_core.labels.frontend import label_phrases
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.phrasing import SENTENCE_ENDINGS, Phrase

PAUSES_S = {"comma": 0.2, "colon": 0.35, "stop": 0.6, "exclamation": 0.6, "question": 0.6}
PARAGRAPH_PAUSE_S = 1.1

_EDGE_S = 0.15  # Of silence, before a text and after each sentence. The rest starts the next.
_LONG_SENTENCE_PHONES = 200  # After so many, any mark ends a part, which bounds the wait for it.
# An English question that starts with one of these falls, like a statement.
_QUESTION_WORDS = frozenset(
    {"what", "who", "whom", "whose", "which", "when", "where", "why", "how"}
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
        first_words = {phrase.spellings[0].text.lower().partition("'")[0] for phrase in group}
        rising = last.ending == "question" and not first_words & _QUESTION_WORDS
        yield SentenceToSay(label_phrases(group, follows), (lead_s, *inner, _EDGE_S), rising)
        pause_s = PARAGRAPH_PAUSE_S if last.ends_paragraph else PAUSES_S[last.ending]
        # A corpus's sentences each start afresh, whatever mark the one before them had.
        follows = "stop" if last.ending in SENTENCE_ENDINGS else last.ending
        lead_s = pause_s - _EDGE_S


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
