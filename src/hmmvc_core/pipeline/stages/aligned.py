"""The aligned training pairs, as the jobs after `align` read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from hmmvc_core.corpus.names import listed
from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.pairing import PairAlignment
from hmmvc_core.pipeline.job import RunningJob
from hmmvc_core.pipeline.stages.records import read_for_training
from hmmvc_core.speech.features import FRAMES_PER_SECOND

_AMPLE_FRAMES_PER_STATE = 150


@dataclass(frozen=True, eq=False, kw_only=True)
class AlignedCorpus:
    """An alignment, and which utterances it is of."""

    stems: tuple[str, ...]
    alignment: PairAlignment

    @property
    def n_pairs(self) -> int:
        """How many pairs are trained on."""
        return int(self.alignment.matched.sum())

    def remarks(self, states: int) -> Iterator[str]:
        """What users should know about training this many states on these pairs."""
        matched = self.alignment.matched
        if wrong := [stem for stem, ok in zip(self.stems, matched, strict=True) if not ok]:
            yield (
                "Left out of training, as the two recordings are evidently different sentences: "
                f"{listed(wrong, 1000)}."
            )
        frames = sum(len(path) for path in compress(self.alignment.paths, matched))
        if frames < _AMPLE_FRAMES_PER_STATE * states:
            yield (
                f"{self.n_pairs} training pairs ({frames / FRAMES_PER_SECOND:.0f} s of speech) are "
                f"little data for {states} states. Record more, or use fewer states."
            )


def read_training(job: RunningJob) -> Training:
    """A job's training data, with its settings for learning from them."""
    return Training(
        pairs=_read_pairs(job),
        mapper=job.mapper,
        **{key: job.settings[key] for key in ("states", "seed", "diagonal", "iterations")},
    )


def _read_pairs(job: RunningJob) -> list[Pair]:
    aligned = job.read("align", AlignedCorpus)
    sides = (read_for_training(job.inputs(side), aligned.stems) for side in ("source", "target"))
    return aligned.alignment.pairs(*sides)
