"""What is said in a piece of a recording."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmvc_core.labels.frontend import label_phrases
from hmmvc_core.labels.hts import Label
from hmmvc_core.labels.phrasing import FrontEnd
from hmmvc_core.speech.features import FRAMES_PER_SECOND

_MARKS = {"question": "?", "exclamation": "!", "stop": ".", "colon": ";", "comma": ","}


class CutUtterance(NamedTuple):
    """An utterance of a recording, in plain values."""

    start: float  # In seconds.
    end: float
    phrases: Sequence[tuple[str, str]]  # The words of each in their spoken form, and its ending.
    follows: str  # The ending of the phrase before them.
    edges: Sequence[Sequence[float]]  # If known, the seconds between each phrase's phones.

    @property
    def text(self) -> str:
        return " ".join(words + _MARKS[ending] for words, ending in self.phrases)

    def label(self, front_end: FrontEnd) -> Label:
        """Its label, whose times, if it has any, count from `start`."""
        spoken = [front_end.phrase(*each) for each in self.phrases]
        label = label_phrases(filter(None, spoken), self.follows)
        if not self.edges:
            return label
        times = [self.start]
        for phrase, edges in zip(spoken, self.edges, strict=True):
            if phrase:  # Words may have a phone more or less together than they had apart.
                places = np.linspace(0, len(edges) - 1, len(phrase.symbols) + 1)
                times += np.interp(places, range(len(edges)), edges).tolist()
        seconds = np.clip([*times, self.end], self.start, self.end) - self.start
        return replace(label, boundaries=np.rint(seconds * FRAMES_PER_SECOND).astype(np.int64))
