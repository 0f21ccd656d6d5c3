"""Matching frames by likeness alone, wherever they stand in time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmvc_core.arrays import Floats, Ints, check_shapes
from hmmvc_core.compiled import kernel

_BLOCK_CELLS = 2**21  # Of the distance matrix, in memory at once.


@dataclass(frozen=True, eq=False, kw_only=True)
class Matches:
    """Weighted links from frames of one recording to frames of another."""

    frames: Ints  # (L,)
    partners: Ints  # (L,)
    weights: Floats  # (L,)

    def __post_init__(self) -> None:
        check_shapes(self, frames="L", partners="L", weights="L")

    @classmethod
    def from_rows(cls, frames: Ints, partners: Ints, weights: Floats) -> Self:
        """Link each of (N,) frames to its row of (N, K) partners."""
        return cls(
            frames=np.repeat(frames, partners.shape[1]).astype(np.int32),
            partners=partners.ravel().astype(np.int32),
            weights=weights.ravel().astype(np.float32),
        )

    @classmethod
    def joined(cls, parts: "list[Matches]") -> Self:
        """All the links of several sets."""
        return cls(
            frames=np.concatenate([part.frames for part in parts]),
            partners=np.concatenate([part.partners for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
        )

    def reversed(self) -> "Matches":
        """The same links, seen from the other recording."""
        return Matches(frames=self.partners, partners=self.frames, weights=self.weights)

    def assembled(self, other: Floats, n_frames: int, *, reach: int) -> tuple[Floats, Floats]:
        """Rebuild a recording from the other's (M, D) frames, by overlap-add.

        Each link brings its partner with `reach` frames on either side, under a triangular window.

        Returns:
            (n_frames, D) weighted means, and the (n_frames,) weight behind each. Both are zero
            where no link reaches.
        """
        other = np.ascontiguousarray(other, np.float32)
        return _overlap_add(self.frames, self.partners, self.weights, other, n_frames, reach)


def nearest(queries: Floats, bank: Floats, count: int) -> tuple[Ints, Floats]:
    """Return the rows of an (M, D) bank that are nearest to (N, D) queries, nearest first.

    Returns:
        (N, K) rows and their squared distances, where K is `count`, or M if that is less.
    """
    queries, bank = (np.asarray(each, np.float32) for each in (queries, bank))
    rows = np.zeros((len(queries), min(count, len(bank))), np.int32)
    distances = np.full(rows.shape, np.inf, np.float32)
    # |x - y|^2 = |x|^2 + (|y|^2 - 2 x . y), and only the bracket decides the order.
    lengths = np.einsum("md,md->m", bank, bank)
    step = max(1, _BLOCK_CELLS // len(bank))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        _keep_smallest((-2 * queries[block]) @ bank.T, lengths, rows[block], distances[block])
    return rows, distances + np.einsum("nd,nd->n", queries, queries)[:, None]


@kernel()
def _keep_smallest(products: Floats, lengths: Floats, rows: Ints, smallest: Floats) -> None:
    """Insertion sort into short lists. Nearly every candidate fails the first comparison."""
    last = rows.shape[1] - 1
    for n in range(len(products)):
        limit = smallest[n, last]
        for m in range(len(lengths)):
            value = products[n, m] + lengths[m]
            if value < limit:
                place = last
                while place > 0 and smallest[n, place - 1] > value:
                    smallest[n, place], rows[n, place] = smallest[n, place - 1], rows[n, place - 1]
                    place -= 1
                smallest[n, place], rows[n, place] = value, m
                limit = smallest[n, last]


@kernel()
def _overlap_add(
    frames: Ints, partners: Ints, weights: Floats, other: Floats, n_frames: int, reach: int
) -> tuple[Floats, Floats]:
    sums, totals = np.zeros((n_frames, other.shape[1]), np.float32), np.zeros(n_frames, np.float32)
    for link in range(len(frames)):
        for offset in range(-reach, reach + 1):
            t, partner = frames[link] + offset, partners[link] + offset
            if 0 <= t < n_frames and 0 <= partner < len(other):
                weight = np.float32(weights[link] * (1 - abs(offset) / (reach + 1)))
                totals[t] += weight
                for d in range(other.shape[1]):
                    sums[t, d] += weight * other[partner, d]
    for t in range(n_frames):
        if totals[t] > 0:
            sums[t] /= totals[t]
    return sums, totals
