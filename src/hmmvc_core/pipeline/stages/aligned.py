"""The training set, as the jobs after `pair` read it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from hmmvc_core.corpus.names import remark
from hmmvc_core.mapping.assembly import FramePairing
from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.pairing import Mismatch, PairAlignment
from hmmvc_core.parallel import Mapper
from hmmvc_core.pipeline.stages.records import read_for_training
from hmmvc_core.speech.features import FRAMES_PER_SECOND, Features
from hmmvc_core.storage import store

_AMPLE_FRAMES_PER_STATE = 150
_NO_PAIRS = PairAlignment(paths=(), matched=np.zeros(0, bool))

Utterances = Mapping[str, Features]  # By stem.


@dataclass(frozen=True, eq=False, kw_only=True)
class NamedAlignment:
    """An alignment, and which utterances it is of. Without any, the names paired nothing."""

    stems: tuple[str, ...] = ()
    alignment: PairAlignment = _NO_PAIRS

    @property
    def matched(self) -> list[str]:
        """The stems of the true pairs."""
        return list(compress(self.stems, self.alignment.matched))

    def pairs(self, sources: Utterances, targets: Utterances) -> list[Pair]:
        return self.alignment.pairs(*([side[s] for s in self.stems] for side in (sources, targets)))


@dataclass(frozen=True, eq=False, kw_only=True)
class AlignedCorpus:
    """Both speakers' training utterances, and how their frames correspond."""

    sources: tuple[str, ...]
    targets: tuple[str, ...]
    by_name: NamedAlignment
    unpaired: tuple[str, ...]  # The sources of `pairing`.
    pairing: FramePairing | None
    n_frames: int  # Of the source, in all the pairs.
    findings: tuple[str, ...] = ()  # Remarks on the speakers' recordings.

    @property
    def n_pairs(self) -> int:
        """How many true pairs are trained on."""
        return len(self.by_name.matched)

    def remarks(self, states: int) -> Iterator[str]:
        """What users should know about training this many states on these utterances."""
        yield from self.findings
        paired = set(self.by_name.matched)
        wrong = [stem for stem in self.by_name.stems if stem not in paired]
        if self.pairing:
            if wrong:
                yield remark(f"Not used as pairs, as {Mismatch.SENTENCES}", wrong)
            lone = len(self.sources) - len(paired), len(self.targets) - len(paired)
            counts = f"{lone[0]} utterances of the source and {lone[1]} of the target"
            if paired:  # The names show a slip that has kept two recordings apart.
                what = f"Trained on {len(paired)} pairs, and unpaired on {counts}"
                yield remark(what, sorted({*self.sources, *self.targets} - paired))
            else:
                yield f"Trained unpaired, on {counts}."
        elif self.sources:
            if wrong:
                yield remark(f"Left out of training, as {Mismatch.SENTENCES}", wrong)
            if strays := sorted({*self.sources, *self.targets} - {*self.by_name.stems}):
                yield remark("Left out of training, as a few files without a partner", strays)
        if self.n_frames < _AMPLE_FRAMES_PER_STATE * states:
            yield (
                f"{self.n_frames / FRAMES_PER_SECOND:.0f} s of speech are little data for "
                f"{states} states. Record more, or use fewer states."
            )


def read_speakers(input: Any, sources: Any, targets: Any) -> list[Utterances]:
    """These utterances of the source and of the target, from a job's shards."""
    return [
        dict(zip(stems, read_for_training(shards, stems), strict=True)) if stems else {}
        for shards, stems in [(input.source, sources), (input.target, targets)]
    ]


def read_training(input: Any, params: Any, mapper: Mapper) -> Training:
    """A job's training data, with its settings for learning from them."""
    corpus, settings = store.read(input.alignment[0], AlignedCorpus), dict(params.training)
    sources, targets = read_speakers(input, corpus.sources, corpus.targets)
    pairs = corpus.by_name.pairs(sources, targets)
    if corpus.pairing:
        settings["recorded_targets"] = recorded = list(targets.values())
        pairs += corpus.pairing.pairs([sources[stem] for stem in corpus.unpaired], recorded)
    diagonal = settings.pop("covariance") == "diagonal"
    return Training(pairs=pairs, diagonal=diagonal, mapper=mapper, **settings)
