"""Pairing recordings, and finding their texts, by name."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import product
from pathlib import Path

from hmmvc_core.corpus.names import spelt_alike

_WORD = re.compile(r"[^_\-. ]*[_\-. ]+")
# The mark follows the sentence's number; in `take_1` and `take_2` the number is the sentence's.
_TAKE = re.compile(r"(.*\d)(?:[_\-. ]*(?:mic|take|channel)[_\-. ]?\d+| \(\d+\)| - copy)", re.I)


def match_stems(first: Collection[str], second: Collection[str]) -> dict[str, str]:
    """Pair the stems of two sides, leaving out as many of their folders as pairs the most."""
    deepest = max((stem.count("/") for stem in (*first, *second)), default=0)
    best: dict[str, str] = {}
    for depth in range(deepest + 1, 0, -1):
        ours, theirs = _tails(first, depth), _tails(second, depth)
        matches = {ours[a]: theirs[b] for a, b in _match_names(ours, theirs).items()}
        best = max(best, matches, key=len)
    return dict(sorted(best.items()))


def match_texts(stems: Collection[str], names: Collection[str]) -> dict[str, str]:
    """Find the name of each recording's text. The takes of one recording may share a text."""
    matches = match_stems(stems, names)
    recordings = {stem: without_take(stem) for stem in stems if stem not in matches}
    shared = match_stems({*matches, *recordings.values()}, names)
    matches |= {stem: shared[name] for stem, name in recordings.items() if name in shared}
    return dict(sorted(matches.items()))


def without_take(stem: str) -> str:
    """A stem without the mark of its microphone or take, as `p225_001` for `p225_001_mic2`."""
    found = _TAKE.fullmatch(stem)
    return found[1] if found else stem


def _tails(stems: Collection[str], depth: int) -> dict[str, str]:
    """The stems by their last `depth` parts, where those are unique.

    Stems that come with their paths count with their folders: alone, `ch2/01.wav` has the stem
    `01`, and yet it is the partner of `ch2/01`.
    """

    def parts(stem: str) -> list[str]:
        if depth > 1 and isinstance(stems, Mapping) and isinstance(path := stems[stem], Path):
            return [*map(spelt_alike, path.parent.parts), stem.rpartition("/")[2]]
        return stem.split("/")

    tails = {stem: "/".join(parts(stem)[-depth:]) for stem in stems}
    counts = Counter(tails.values())
    return {tail: stem for stem, tail in tails.items() if counts[tail] == 1}


def _match_names(first: Collection[str], second: Collection[str]) -> dict[str, str]:
    """Pair equal names or, if that pairs more, names that are equal without the speaker's prefix.

    A prefix is whole words that most of a side's names start with, such as `p225_`.
    """
    best = {stem: stem for stem in first if stem in second}
    if len(best) < min(len(first), len(second)):
        sides = _without_prefixes(first), _without_prefixes(second)
        for (our_prefix, ours), (their_prefix, theirs) in product(*sides):
            # A prefix that both sides use names a part of the corpus, not a speaker.
            if not (
                _uses(first, their_prefix, our_prefix) or _uses(second, our_prefix, their_prefix)
            ):
                matches = {stem: theirs[rest] for rest, stem in ours.items() if rest in theirs}
                best = max(best, matches, key=len)
    return best


def _without_prefixes(stems: Collection[str]) -> list[tuple[str, dict[str, str]]]:
    """For each ever longer prefix, from none: what is left of each stem, where that is unique."""
    rests = {stem: stem.casefold() for stem in stems}
    choices, prefix = [], ""
    while 2 * len(rests) >= max(len(stems), 1):
        counts = Counter(rests.values())
        choices.append((prefix, {rest: stem for stem, rest in rests.items() if counts[rest] == 1}))
        words = Counter(found[0] for found in map(_WORD.match, rests.values()) if found)
        if not words:
            break
        [(word, _)] = words.most_common(1)
        prefix += word
        rests = {stem: rest[len(word) :] for stem, rest in rests.items() if rest.startswith(word)}
    return choices


def _uses(stems: Collection[str], prefix: str, own_prefix: str) -> bool:
    others = (stem for stem in map(str.casefold, stems) if not stem.startswith(own_prefix))
    return bool(prefix) and any(stem.startswith(prefix) for stem in others)
