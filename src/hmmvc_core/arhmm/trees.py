"""Decision trees over contexts: looking up leaves, pruning, and shrinking toward parents.

Statistics are (rows, F) arrays that add up over contexts. Their first column counts the frames.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Bools, Floats, Ints, check_shapes

LEAF = -1


def mdl_threshold(factor: float, *, parameters: int, frames: float) -> float:
    """The gain that a split must exceed: factor * k/2 * ln N (Shinoda and Watanabe, 2000)."""
    return factor * parameters / 2 * float(np.log(max(frames, 2)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Tree:
    """M nodes, each after its parent; node 0 is the root. Leaves are numbered in that order."""

    question: Ints  # (M,) the column of the answer matrix that a node asks about, or LEAF.
    children: Ints  # (M, 2) where no and yes lead; LEAF at a leaf.
    gain: Floats  # (M,) what the split added to the log-likelihood; 0 at a leaf.
    frames: Floats  # (M,) how much training data reached the node.

    def __post_init__(self) -> None:
        check_shapes(self, question="M", children="M 2", gain="M", frames="M")
        splits = np.flatnonzero(~self.is_leaf)
        children = self.children[splits]
        one_parent_each = np.array_equal(np.sort(children.ravel()), np.arange(1, len(self.gain)))
        if self.question.min() < LEAF or not one_parent_each or np.any(splits >= children.T):
            raise ValueError("every node but the root needs one parent, which comes before it")

    @property
    def is_leaf(self) -> Bools:
        return self.question == LEAF

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    def leaves(self, answers: Bools) -> Ints:
        """Map the (C, Q) answers of any contexts, seen in training or not, to (C,) leaves."""
        nodes = np.zeros(len(answers), np.int64)
        moving = np.arange(len(answers))
        while len(moving := moving[self.question[nodes[moving]] != LEAF]):
            here = nodes[moving]
            nodes[moving] = self.children[here, answers[moving, self.question[here]].astype(int)]
        return (np.cumsum(self.is_leaf) - 1)[nodes]

    def pooled(self, statistics: Floats, answers: Bools) -> Floats:
        """Sum the (C, F) statistics of contexts into (L, F) statistics of leaves."""
        sums = np.zeros((self.n_leaves, statistics.shape[1]))
        for leaf, row in zip(self.leaves(answers).tolist(), statistics, strict=True):
            sums[leaf] += row
        return sums

    def node_statistics(self, leaf_statistics: Floats, prior_frames: float = 0.0) -> Floats:
        """Return (M, F) statistics of every node, of which `[tree.is_leaf]` are the leaves'.

        From the root down, each node gains `prior_frames` frames' worth of its parent's, which
        shrinks small leaves toward their ancestors and hardly moves large ones.
        """
        nodes = np.zeros((len(self.question), leaf_statistics.shape[1]))
        nodes[self.is_leaf] = leaf_statistics
        splits = np.flatnonzero(~self.is_leaf)
        for node in splits[::-1]:
            nodes[node] = nodes[self.children[node]].sum(axis=0)
        for node in splits:
            if nodes[node, 0] > 0:
                nodes[self.children[node]] += nodes[node] * (prior_frames / nodes[node, 0])
        return nodes

    def reached(self, threshold: float) -> Bools:
        """(M,) which nodes growing would have made with a higher threshold."""
        reached = np.zeros(len(self.question), bool)
        reached[0] = True
        for node in np.flatnonzero(~self.is_leaf & (self.gain > threshold)):
            reached[self.children[node]] = reached[node]
        return reached

    def pruned(self, threshold: float) -> Self:
        """The tree that growing would have given with a higher threshold."""
        kept, splits = self.reached(threshold), ~self.is_leaf & (self.gain > threshold)
        renumbered = np.cumsum(kept) - 1
        return type(self)(
            question=np.where(splits, self.question, LEAF)[kept],
            children=np.where(splits[:, None], renumbered[self.children], LEAF)[kept],
            gain=np.where(splits, self.gain, 0)[kept],
            frames=self.frames[kept],
        )

    def described(self, question_names: Sequence[str]) -> "Branch":
        """The tree in plain values, for people to read."""
        branches: dict[int, Branch] = {}
        for node in reversed(range(len(self.question))):
            no, yes = (branches.pop(child, None) for child in self.children[node].tolist())
            branches[node] = Branch(
                question=question_names[self.question[node]] if yes else None,
                gain=float(self.gain[node]),
                frames=float(self.frames[node]),
                yes=yes,
                no=no,
            )
        return branches[0]


def leaves_of(trees: Sequence[Tree], answers: Bools) -> Ints:
    """Return (N, len(trees)) leaves of N phones, numbered on from one tree to the next."""
    offsets = np.cumsum([0, *(tree.n_leaves for tree in trees[:-1])])
    return np.column_stack([tree.leaves(answers) for tree in trees]) + offsets


@dataclass(frozen=True, eq=False, kw_only=True)
class Branch:
    """A node and all below it. A leaf has no question and no children."""

    question: str | None
    gain: float
    frames: float
    yes: "Branch | None"
    no: "Branch | None"
