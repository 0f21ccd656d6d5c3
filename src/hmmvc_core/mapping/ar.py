"""`ar`: both papers joined. The target's frame follows from the source's and from its own past.

A frame's context is the source HMM's state, with its states a little earlier and later. In a
context, each coefficient is linear-Gaussian in its own last three values and in what `lse` makes
of the source around that frame. Contexts are tied by the synthesiser's decision trees.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hmmvc_core.arhmm import moments
from hmmvc_core.arhmm.clustering import AnswerIndex, grow_tree
from hmmvc_core.arhmm.trees import Tree, mdl_threshold
from hmmvc_core.arrays import Bools, Floats, Ints, check_shapes
from hmmvc_core.hmm.ergodic import ErgodicHMM
from hmmvc_core.mapping.base import Mapping, Pair, Training
from hmmvc_core.mapping.context import Window, averaged, shifted
from hmmvc_core.mapping.lse import LeastSquares
from hmmvc_core.mapping.sampling import subsample
from hmmvc_core.parallel import Mapper
from hmmvc_core.speech.features import Features

DEPTH = 3
_GUESS_WINDOWS = (0, 3), (-4, 5), (4, 5)
_DESIGN_SIZE = 1 + len(_GUESS_WINDOWS) + DEPTH + 1
_MDL_FACTOR = 2.0  # DTW repeats frames, which overstates every gain.
_MIN_LEAF_FRAMES = 30
_PRIOR_FRAMES = 300.0
_VARIANCE_FLOOR = 1e-3
_MAX_FRAMES = 300_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Guide:
    """What the source says about each frame, in units of the target's deviation."""

    mapping: LeastSquares
    mean: Floats  # (D,)
    deviation: Floats  # (D,)
    context_offsets: tuple[int, ...] = -8, 0, 8
    guess_windows: tuple[Window, ...] = _GUESS_WINDOWS
    asked_cepstra: int = 6

    def __post_init__(self) -> None:
        check_shapes(self, {"D": self.mapping.maps.offsets.shape[1]}, mean="D", deviation="D")

    def standardised(self, cepstra: Floats) -> Floats:
        return (cepstra - self.mean) / self.deviation

    def contexts(self, source: Features) -> Ints:
        """Return the (T, 3) states before, at and after each frame."""
        states = self.mapping.hmm.best_path(source.cepstra)
        return np.column_stack([shifted(states, offset) for offset in self.context_offsets])

    def regressors(self, source: Features) -> Floats:
        """Return (T, 4, D): a one, and the guesses of `lse` at, before and after each frame."""
        guess = self.standardised(self.mapping.convert(source))
        guesses = [averaged(guess, window) for window in self.guess_windows]
        return np.stack([np.ones_like(guess), *guesses], axis=1)

    def answers(self, contexts: Ints) -> Bools:
        """Ask of each state which it is, and in which quarter each of its first cepstra lies."""
        means = self.mapping.hmm.emissions.means[:, : self.asked_cepstra]
        above = [means > quartile for quartile in np.quantile(means, [0.25, 0.5, 0.75], axis=0)]
        by_state = np.hstack([np.eye(len(means), dtype=bool), *above])
        return by_state[contexts].reshape(len(contexts), -1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Autoregressive(Mapping):
    """y[t] = w . [regressors[t], y[t-1], y[t-2], y[t-3]], with the w of the frame's leaf."""

    guide: Guide
    tree: Tree
    weights: Floats  # (leaves, D, regressors + depth)
    limit: float = 8.0  # Deviations. Switching between stable filters can itself be unstable.

    def __post_init__(self) -> None:
        sizes = {"L": int(self.tree.is_leaf.sum()), "D": len(self.guide.mean)}
        check_shapes(self, sizes, weights="L D W")

    @classmethod
    def fit(cls, training: Training) -> Self:
        pairs = subsample(training.pairs, _MAX_FRAMES)
        targets = np.concatenate([pair.target.cepstra for pair in pairs], dtype=np.float64)
        guide = Guide(
            mapping=LeastSquares.fit(training),
            mean=targets.mean(axis=0),
            deviation=np.maximum(targets.std(axis=0), 1e-9),
        )
        contexts, statistics = _statistics(pairs, guide, training.mapper)
        answers, floor = guide.answers(contexts), np.full(len(guide.mean), _VARIANCE_FLOOR)
        tree = grow_tree(
            statistics,
            AnswerIndex.build(answers),
            partial(moments.best_log_likelihood, variance_floor=floor),
            threshold=mdl_threshold(
                _MDL_FACTOR, parameters=_DESIGN_SIZE * len(floor), frames=statistics[:, 0].sum()
            ),
            min_frames=_MIN_LEAF_FRAMES,
        )
        nodes = tree.node_statistics(tree.pooled(statistics, answers), _PRIOR_FRAMES)
        weights, _ = moments.fit(nodes[tree.is_leaf], floor)
        return cls(guide=guide, tree=tree, weights=weights)

    def convert(self, source: Features) -> Floats:
        guide, regressors = self.guide, self.guide.regressors(source)
        weights = self.weights[self.tree.leaves(guide.answers(guide.contexts(source)))]
        depth = weights.shape[2] - regressors.shape[1]
        drive = np.einsum("tdr,trd->td", weights[..., :-depth], regressors)
        frames = np.vstack([np.tile(regressors[0, 1], (depth, 1)), drive])
        for t, oldest_first in enumerate(weights[..., : -depth - 1 : -1].mT):
            frame = frames[t + depth] + (oldest_first * frames[t : t + depth]).sum(axis=0)
            frames[t + depth] = frame.clip(-self.limit, self.limit)
        return guide.mean + guide.deviation * frames[depth:]

    def source_hmm(self) -> ErgodicHMM:
        return self.guide.mapping.hmm


def _statistics(pairs: Sequence[Pair], guide: Guide, mapper: Mapper) -> tuple[Ints, Floats]:
    """Return the (C, 3) contexts that occur, and the (C, F) moments of their matched frames."""
    seen = mapper(guide.contexts, [pair.source for pair in pairs])
    seen = [states[pair.path[:, 0]] for states, pair in zip(seen, pairs, strict=True)]
    contexts, rows = np.unique(np.concatenate(seen), axis=0, return_inverse=True)
    sums = np.zeros((len(contexts), moments.width(_DESIGN_SIZE, len(guide.mean))))
    for pair, own in zip(pairs, np.split(rows, np.cumsum(list(map(len, seen)))[:-1]), strict=True):
        # The history is the unwarped target's, since the path repeats and skips frames.
        target = guide.standardised(pair.target.cepstra)
        course = np.stack([shifted(target, -lag) for lag in (*range(1, DEPTH + 1), 0)], axis=1)
        i, j = pair.path.T
        design = np.concatenate([guide.regressors(pair.source)[i], course[j]], axis=1)
        moments.accumulate(
            design, frames=np.arange(len(own)), weights=np.ones(len(own)), rows=own, sums=sums
        )
    return contexts, sums
