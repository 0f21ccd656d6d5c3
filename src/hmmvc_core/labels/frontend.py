"""Labels and questions from plain text, for people who have neither.

A context is a quinphone, each of its phones' features, and then named values::

    pau^h-ə+l=oʊ/LL:S_0_0_0__/L:Fg0_0_0_0/C:VC130_0_0/R:.../RR:.../part:nucleus/syl_fw:1/.../

The features are spelt out so that a phone unseen in training still answers the class questions.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from hmmvc_core.errors import InputError
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.lexicon import Lexicon
from hmmvc_core.labels.phonetics import CLASSES, NO_PHONE, SILENCE, PhoneticFeatures, features_of
from hmmvc_core.labels.phrasing import ENDINGS, SENTENCE_ENDINGS, FrontEnd, Phrase
from hmmvc_core.labels.questions import Question, Questions
from hmmvc_core.labels.text import MAX_TEXT_LENGTH, excerpt

PAUSE = "pau"

_MAX_COUNT = 20  # Longer stretches sound no different.
# The five phones of a context, and where a pattern finds the name of each.
_SLOTS = {"LL": "{}^*", "L": "*^{}-*", "C": "*-{}+*", "R": "*+{}=*", "RR": "*={}/*"}
_PHRASE_MARKS = {**{name: (name,) for name in ENDINGS}, "sentence": SENTENCE_ENDINGS}
# The values that are named, and the groups of them to ask about. All others are counts.
_CATEGORIES: dict[str, Mapping[str, tuple[str, ...]]] = {
    "part": {part: (part,) for part in ("onset", "nucleus", "coda")},
    "tone": {str(tone): (str(tone),) for tone in range(1, 10)},
    "contour": {str(pitches): (str(pitches),) for pitches in (55, 35, 214, 21, 51, 53)},
    "follows": _PHRASE_MARKS,
    "ends": _PHRASE_MARKS,
}
_COUNTS = (
    *("syl_fw", "syl_bw", "word_fw", "word_bw", "phrase_bw"),  # The phone's place in each.
    *("prev_stress", "next_stress", "since_accent", "to_accent", "accents_fw", "accents_bw"),
    *("word_syl_fw", "word_syl_bw", "word_syls", "phrase_syl_fw", "phrase_syl_bw", "phrase_syls"),
    *("phrase_word_fw", "phrase_word_bw", "prev_content", "content", "next_content"),
)


class _Segment(NamedTuple):
    symbol: str
    features: PhoneticFeatures
    values: dict[str, int | str]


def label_text(text: str, language: str = "en-us", lexicon: Lexicon | None = None) -> Label:
    """Return the untimed label of a text, with pauses at its ends and at punctuation."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            f"The text {excerpt(text)} is over the limit of {MAX_TEXT_LENGTH:,} characters. "
            "Split it."
        )
    front_end = FrontEnd(language, lexicon or Lexicon())
    front_end.check_language()
    front_end.check(text)
    if not (phrases := list(front_end.phrases(text))):
        raise nothing_to_say(text, language)
    return label_phrases(phrases)


def label_phrases(phrases: Iterable[Phrase], follows: str = "stop") -> Label:
    """Return the untimed label of phrases, given the ending of the one before them."""
    segments, words = [_Segment(PAUSE, SILENCE, {"follows": follows})], []
    for phrase in phrases:
        edges = accumulate((word.length for word in phrase.spellings), initial=len(segments))
        spans = zip(phrase.spellings, pairwise(edges), strict=True)
        words += [(word.text, first, end) for word, (first, end) in spans]
        segments += _phrase_segments(phrase, follows=segments[-1].values["follows"])
        segments.append(_Segment(PAUSE, SILENCE, {"follows": phrase.ending}))
    padding = [_Segment("none", NO_PHONE, {})] * 2
    padded = padding + segments + padding
    contexts = tuple(_context(padded[start : start + 5]) for start in range(len(segments)))
    return Label(contexts, words=tuple(words))


def nothing_to_say(text: str, language: str) -> InputError:
    """The refusal of a text without words."""
    return InputError(
        f"The text {excerpt(text)} has nothing to say in the language {language}. "
        "Give words or numbers in that language."
    )


def questions_for(labels: Iterable[Label]) -> Questions:
    """Return the questions that tell apart the contexts of labels made by `label_text`."""
    labels = list(labels)
    contexts = list(dict.fromkeys(context for label in labels for context in label.contexts))
    symbols = sorted({symbol for label in labels for symbol in label.phones})
    questions = Questions.of(_candidates(symbols)).fitted(contexts)
    # Of questions that agree on all contexts, the first is the most general: keep that one.
    firsts: dict[bytes, int] = {}
    for index, answers in enumerate(np.packbits(questions.answer(contexts), axis=0).T):
        firsts.setdefault(answers.tobytes(), index)
    for constant in (False, True):
        firsts.pop(np.packbits(np.full(len(contexts), constant)).tobytes(), None)
    return questions.subset(firsts.values())


def _candidates(symbols: Sequence[str]) -> Iterator[Question]:
    for slot in ("C", "L", "R", "LL", "RR"):
        for name, codes in CLASSES.items():
            yield Question(f"{slot}-{name}", tuple(f"*/{slot}:{code}*" for code in codes))
        for symbol in symbols:
            yield Question(f"{slot}-{symbol}", (_SLOTS[slot].format(symbol),))
    for key, groups in _CATEGORIES.items():
        for name, values in groups.items():
            yield Question(f"{key}=={name}", tuple(f"*/{key}:{value}/*" for value in values))
    for key in _COUNTS:
        yield Question(key, (rf"*/{key}:(\d+)/*",), inf)


def _context(window: Sequence[_Segment]) -> str:
    quinphone = "{}^{}-{}+{}={}".format(*(segment.symbol for segment in window))
    features = zip(_SLOTS, ("".join(segment.features) for segment in window), strict=True)
    fields = (
        f"{key}:{min(value, _MAX_COUNT) if isinstance(value, int) else value}"
        for key, value in (*features, *window[2].values.items())
    )
    return "/".join([quinphone, *fields, ""])


def _phrase_segments(phrase: Phrase, follows: int | str) -> Iterator[_Segment]:
    syllables = [syllable for word in phrase.words for syllable in word]
    phones_left = sum(len(syllable.symbols) for syllable in syllables)
    syllable_values = _syllable_values([syllable.stress for syllable in syllables])
    # espeak-ng leaves function words without a primary stress, in every language that has them.
    content = [0, *(int(any(part.stress == 2 for part in word)) for word in phrase.words), 0]
    for word_index, word in enumerate(phrase.words):
        word_length, in_word = sum(len(syllable.symbols) for syllable in word), 0
        for syllable_index, syllable in enumerate(word):
            shared: dict[str, int | str] = {
                **next(syllable_values),
                **_place("word_syl", syllable_index, len(word)),
                "word_syls": len(word),
                **_place("phrase_word", word_index, len(phrase.words)),
                "prev_content": content[word_index],
                "content": content[word_index + 1],
                "next_content": content[word_index + 2],
                "tone": syllable.tone,
                "follows": follows,
                "ends": phrase.ending,
                **({"contour": str(syllable.contour)} if syllable.contour else {}),
            }
            for index, symbol in enumerate(syllable.symbols):
                phones_left -= 1
                part = "onset" if index < syllable.nucleus else "coda"
                values: dict[str, int | str] = {
                    "part": "nucleus" if index == syllable.nucleus else part,
                    **_place("syl", index, len(syllable.symbols)),
                    **_place("word", in_word + index, word_length),
                    "phrase_bw": phones_left,
                }
                features = features_of(symbol)._replace(stress=str(syllable.stress))
                yield _Segment(symbol, features, values | shared)
            in_word += len(syllable.symbols)


def _syllable_values(stresses: list[int]) -> Iterator[dict[str, int]]:
    """Each syllable's place in its phrase, and among the accents: the primary stresses."""
    accents = [stress == 2 for stress in stresses]
    counts = [0, *accumulate(accents)]
    since, until = _distances(accents), _distances(accents[::-1])[::-1]
    padded = [0, *stresses, 0]
    for index in range(len(stresses)):
        yield {
            "prev_stress": padded[index],
            "next_stress": padded[index + 2],
            "since_accent": since[index],
            "to_accent": until[index],
            "accents_fw": int(counts[index]),
            "accents_bw": counts[-1] - counts[index + 1],
            **_place("phrase_syl", index, len(stresses)),
            "phrase_syls": len(stresses),
        }


def _distances(accents: list[bool]) -> list[int]:
    """How many syllables lie between each one and the accent, or the pause, before it."""
    return list(accumulate(accents[:-1], lambda run, accent: 0 if accent else run + 1, initial=0))


def _place(name: str, index: int, length: int) -> dict[str, int]:
    """How many items come before this one (forward) and after it (backward)."""
    return {f"{name}_fw": index, f"{name}_bw": length - 1 - index}
