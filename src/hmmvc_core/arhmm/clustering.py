"""Greedy decision-tree clustering on penalised likelihood (Shannon and Byrne, 2010).

It serves any model whose statistics add up over contexts. Nearly all the work is summing them
over one side of every question, which two things make cheap: neighbouring questions share their
sums (see `AnswerIndex`), and a larger child's sums are its parent's minus the smaller child's.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arhmm.trees import LEAF, Tree
from hmmvc_core.arrays import Bools, Floats, Ints
from hmmvc_core.compiled import kernel

# Maps (M, F) statistics to the (M,) log-likelihood of each row under the model that fits it best.
Score = Callable[[Floats], Floats]

_PATTERNS_PER_GROUP = 96
_QUESTIONS_PER_BLOCK = 64  # Their statistics stay in the cache while they are scored.
_TIE = 1e-6  # Nats. Questions that split a node alike differ by rounding; the first one wins.


@dataclass(frozen=True, eq=False, kw_only=True)
class AnswerIndex:
    """An answer matrix, factored for fast sums. Build it once for all the trees that share it.

    Hundreds of consecutive questions ask about one field of the context, so that they have only
    a few dozen patterns of answers between them. A context is added to one pattern in each such
    group, and then each pattern to its questions.
    """

    answers: Bools  # (Q, C)
    patterns: Ints  # (C, G) each context's pattern in every group.
    starts: Ints  # (P + 1,) where each pattern's run of `questions` begins.
    questions: Ints  # Those that have the pattern on their summed side, which is the rarer one.

    @classmethod
    def build(cls, answers: Bools) -> Self:
        """Index the (C, Q) answers of C >= 1 contexts."""
        by_question = np.ascontiguousarray(answers.T)
        patterns: list[Ints] = []
        runs: list[Ints] = []
        for members, codes in _groups(by_question):
            examples = np.empty(codes.max() + 1, np.int64)
            examples[codes] = np.arange(len(codes))
            table = answers[np.ix_(examples, members)]
            patterns.append(codes + len(runs))
            runs += [members[row] for row in table ^ (table.mean(axis=0) > 0.5)]
        return cls(
            answers=by_question,
            patterns=np.column_stack(patterns).astype(np.int64),
            starts=np.cumsum([0, *map(len, runs)]),
            questions=np.concatenate(runs),
        )

    def side_sums(self, statistics: Floats, contexts: Ints, questions: Ints) -> Floats:
        """Sum some contexts' statistics over one fixed side of each of some questions."""
        slots = np.full(len(self.answers), -1)
        slots[questions] = np.arange(len(questions))
        patterns = self.patterns[contexts]
        present = np.bincount(patterns.ravel()) > 0
        partial = np.zeros((present.sum(), statistics.shape[1]))
        targets = (np.cumsum(present) - 1)[patterns]
        starts = np.arange(0, targets.size + 1, targets.shape[1])
        _scatter(statistics, contexts, starts[:-1], starts[1:], targets.ravel(), partial)
        sums, rows = np.zeros((len(questions), statistics.shape[1])), np.flatnonzero(present)
        runs = self.starts[rows], self.starts[rows + 1]
        _scatter(partial, np.arange(len(rows)), *runs, slots[self.questions], sums)
        return sums


def grow_tree(
    statistics: Floats, index: AnswerIndex, score: Score, *, threshold: float, min_frames: float
) -> Tree:
    """Split every node by its best question, for as long as that gains more than `threshold`.

    Args:
        statistics: (C, F) of each context, with its frames in the first column. A context
            without frames takes no part.
        index: The contexts' answers.
        score: The log-likelihood of pooled statistics.
        threshold: The penalty on a leaf, in nats.
        min_frames: The least that a leaf may hold; positive.
    """
    if len(statistics) != len(index.patterns):
        raise ValueError(f"{len(statistics)} rows of statistics for {len(index.patterns)} contexts")
    statistics = np.ascontiguousarray(statistics, np.float64)
    contexts, questions = np.flatnonzero(statistics[:, 0] > 0), np.unique(index.questions)
    total = statistics.sum(axis=0)
    frames = [total[0]]
    splits: dict[int, tuple[int, int, float]] = {}
    pending = [(0, contexts, total, questions, index.side_sums(statistics, contexts, questions))]
    while pending:
        node, contexts, total, questions, sides = pending.pop()
        # A question that leaves too little on one side does so in every node below as well.
        usable = np.minimum(sides[:, 0], total[0] - sides[:, 0]) >= min_frames
        if not usable.any():
            continue
        questions, sides = questions[usable], sides[usable]
        gains = _gains(sides, total, score)
        best = np.argmax(gains >= gains.max() - _TIE)
        if not gains[best] > max(threshold, _TIE):
            continue
        says_yes = index.answers[questions[best], contexts]
        yes_is_smaller = 2 * says_yes.sum() < len(contexts)
        smaller, larger = contexts[says_yes == yes_is_smaller], contexts[says_yes != yes_is_smaller]
        part, part_sides = (
            statistics[smaller].sum(0),
            index.side_sums(statistics, smaller, questions),
        )
        sides -= part_sides
        no = len(frames)
        splits[node] = questions[best], no, gains[best]
        frames += [total[0] - part[0], part[0]][:: 1 if yes_is_smaller else -1]
        # The smaller child goes first, so that only a logarithmic number of nodes ever wait.
        pending.append((no + (not yes_is_smaller), larger, total - part, questions, sides))
        pending.append((no + int(yes_is_smaller), smaller, part, questions, part_sides))
    return _tree(splits, np.array(frames))


def _gains(sides: Floats, total: Floats, score: Score) -> Floats:
    blocks = np.split(sides, range(_QUESTIONS_PER_BLOCK, len(sides), _QUESTIONS_PER_BLOCK))
    both = np.concatenate([score(block) + score(total - block) for block in blocks])
    return both - score(total[None])


def _tree(splits: dict[int, tuple[int, int, float]], frames: Floats) -> Tree:
    question, children = np.full(len(frames), LEAF), np.full((len(frames), 2), LEAF)
    gain = np.zeros(len(frames))
    for node, (asked, no, gained) in splits.items():
        question[node], children[node], gain[node] = asked, (no, no + 1), gained
    return Tree(question=question, children=children, gain=gain, frames=frames)


def _groups(by_question: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Yield runs of distinct questions, each with the (C,) pattern of every context in it."""
    distinct: dict[bytes, int] = {}
    for question, bits in enumerate(np.packbits(by_question ^ by_question[:, :1], axis=1)):
        distinct.setdefault(bits.tobytes(), question)
    members: list[int] = []
    codes = np.zeros(by_question.shape[1], np.int64)
    for question in distinct.values():
        refined = 2 * codes + by_question[question]
        present = np.bincount(refined) > 0
        if present.sum() > _PATTERNS_PER_GROUP:
            yield np.array(members), codes
            members, codes = [], by_question[question].astype(np.int64)
        else:
            codes = (np.cumsum(present) - 1)[refined]
        members.append(question)
    yield np.array(members, np.int64), codes


@kernel()
def _scatter(
    source: Floats, rows: Ints, starts: Ints, ends: Ints, targets: Ints, sums: Floats
) -> None:
    """Add each of the source's `rows` to its run of `targets`, except the negative ones."""
    for i in range(len(rows)):
        row = source[rows[i]]
        for j in range(starts[i], ends[i]):
            if targets[j] >= 0:
                target = sums[targets[j]]
                for column in range(len(row)):
                    target[column] += row[column]
