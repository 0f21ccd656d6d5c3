"""Who hears what: a Latin square of systems and sentences, and the key that unblinds it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hmmvc_core.errors import InputError

KEY_FILE = "key.json"
NATURALNESS, SIMILARITY = "naturalness", "similarity"
SCORES = range(1, 6)


@dataclass(frozen=True, kw_only=True)
class Wording:
    """A question as listeners read it."""

    text: str
    advice: str
    scale: Sequence[str]  # What each of the `SCORES` means.


QUESTIONS = {
    NATURALNESS: Wording(
        text="How natural does this speech sound?",
        advice="Judge how much it sounds like a real person speaking, not what is said.",
        scale=(
            "Completely unnatural",
            "Mostly unnatural",
            "Equally natural and unnatural",
            "Mostly natural",
            "Completely natural",
        ),
    ),
    SIMILARITY: Wording(
        text="Is the sample spoken by the same person as the reference?",
        advice="Judge only who is speaking, not the words or the quality of the sound.",
        scale=(
            "Surely a different person",
            "Probably a different person",
            "Cannot tell",
            "Probably the same person",
            "Surely the same person",
        ),
    ),
}


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One question about one clip."""

    question: str
    system: str
    sentence: str
    clip: str  # The blind name of its audio file.
    reference: str | None  # That of the target's recording to compare it with.

    @property
    def id(self) -> str:
        return f"{self.question}-{self.clip}"

    def blinded(self) -> dict[str, str | None]:
        """All that a listener's page may know."""
        fields = "id", "question", "clip", "reference"
        return {name: getattr(self, name) for name in fields}


@dataclass(frozen=True, kw_only=True)
class Key:
    """A test's design. Listener n takes list (n - 1) mod the number of lists."""

    test: str  # Tells this test's results files from any other's.
    systems: Sequence[str]
    lists: Sequence[Sequence[Trial]]

    def trials_of(self, listener: int) -> dict[str, Trial]:
        return {trial.id: trial for trial in self.lists[(listener - 1) % len(self.lists)]}

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @classmethod
    def of(cls, folder: Path) -> Self:
        """Read the key of the test in a folder."""
        path = folder / KEY_FILE
        try:
            saved = json.loads(path.read_bytes())
            lists = [[Trial(**trial) for trial in trials] for trials in saved["lists"]]
            return cls(test=saved["test"], systems=saved["systems"], lists=lists)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(
                f"{folder}: it holds no {KEY_FILE}. Name the folder that `hmmvc listen build` made."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path}: it is damaged, or is not a listening test's key. Build the same test "
                "in another folder to get its key again."
            ) from error


def choose_sentences(
    stems: Sequence[str], most: int, n_systems: int, rng: np.random.Generator
) -> list[str]:
    """Draw sentences: if there are enough, a number that the systems can share equally."""
    count = min(max(most, n_systems), len(stems))
    count = count - count % n_systems or count
    return sorted(stems[i] for i in rng.choice(len(stems), count, replace=False))


def latin_square(
    systems: Sequence[str],
    sentences: Sequence[str],
    clips: Mapping[tuple[str, str], str],
    references: Mapping[str, str],
) -> list[list[Trial]]:
    """Return one list of trials for each system.

    A list asks each question once about each sentence, and together the lists ask it once about
    each system's version. The second question moves on by one system, so no clip is heard twice.

    Args:
        systems: Their names.
        sentences: Their stems.
        clips: Blind names by system and sentence.
        references: By sentence, the blind name of a target's recording; empty to ask only about
            naturalness.
    """
    lists = []
    for shift in range(len(systems)):
        trials = []
        for part, question in enumerate(QUESTIONS if references else [NATURALNESS]):
            for place, sentence in enumerate(sentences):
                system = systems[(place + shift + part) % len(systems)]
                trials.append(
                    Trial(
                        question=question,
                        system=system,
                        sentence=sentence,
                        clip=clips[system, sentence],
                        reference=references[sentence] if question == SIMILARITY else None,
                    )
                )
        lists.append(sorted(trials, key=lambda trial: trial.id))  # The rotation would show.
    return lists
