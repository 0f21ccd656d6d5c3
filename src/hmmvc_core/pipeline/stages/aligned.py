"""The aligned training pairs, as the jobs after `align` read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

from hmmvc_core.corpus.names import remark
from hmmvc_core.mapping.base import Training
from hmmvc_core.mapping.pairing import Mismatch, PairAlignment
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import read_for_training
from hmmvc_core.speech.features import FRAMES_PER_SECOND
from hmmvc_core.storage import store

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
            yield remark(f"Left out of training, as {Mismatch.SENTENCES}", wrong)
        frames = sum(len(path) for path in compress(self.alignment.paths, matched))
        if frames < _AMPLE_FRAMES_PER_STATE * states:
            yield (
                f"{self.n_pairs} training pairs ({frames / FRAMES_PER_SECOND:.0f} s of speech) are "
                f"little data for {states} states. Record more, or use fewer states."
            )


def read_training(input: Any, params: Any, mapper: Mapper) -> Training:
    """A job's training data, with its settings for learning from them."""
    aligned, settings = store.read(input.alignment[0], AlignedCorpus), dict(params.training)
    sides = (read_for_training(shards, aligned.stems) for shards in (input.source, input.target))
    diagonal = settings.pop("covariance") == "diagonal"
    pairs = aligned.alignment.pairs(*sides)
    return Training(pairs=pairs, diagonal=diagonal, mapper=mapper, **settings)
