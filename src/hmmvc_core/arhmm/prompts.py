"""Labels that are ready to be spoken or aligned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from hmmvc_core.arhmm.utterances import silent_phones
from hmmvc_core.arrays import Bools, Ints
from hmmvc_core.labels.hts import Label


@dataclass(frozen=True, eq=False, kw_only=True)
class Prompt:
    """A label of N phones, looked up in one voice's trees."""

    label: Label
    answers: Bools  # (N, Q) to the voice's questions.
    leaves: dict[str, Ints]  # By stream, (N, trees).

    def __len__(self) -> int:
        return len(self.answers)

    def __getitem__(self, phones: slice) -> Self:
        """A run of the phones, without times."""
        return type(self)(
            label=Label(self.label.contexts[phones]),
            answers=self.answers[phones],
            leaves={stream: rows[phones] for stream, rows in self.leaves.items()},
        )

    @cached_property
    def silent(self) -> Bools:
        """(N,) which phones are pauses."""
        return silent_phones(self.label)
