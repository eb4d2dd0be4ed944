"""What a scan has found so far. Findings of consecutive shards merge associatively."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.batch import NOBODY, Matches
from mi_kh_tulu.rows import Row

CLEAN = 127
"""The rank of a row that no criterion has caught. A criterion's rank is its place in the policy."""


@dataclass
class Best:
    """For each row, the first criterion that holds, with its best score and the partner that gave it."""

    ranks: Array
    scores: Array
    partners: Array

    @classmethod
    def empty(cls, size: int) -> Self:
        return cls(np.full(size, CLEAN, np.int8), np.zeros(size), np.full(size, NOBODY))

    def floor(self, rank: int) -> Array:
        """The score that a later row must beat to matter under this criterion."""
        return np.where(self.ranks == rank, self.scores, (self.ranks < rank).astype(float))

    def improved(self, ranks: Array | int, found: Matches) -> "Best":
        """With the matches of later rows, which lose a tie."""
        better = (ranks < self.ranks) | (ranks == self.ranks) & (found.scores > self.scores)
        better &= found.partners != NOBODY
        return Best(
            np.where(better, ranks, self.ranks).astype(np.int8),
            np.where(better, found.scores, self.scores),
            np.where(better, found.partners, self.partners),
        )

    def then(self, later: "Best") -> "Best":
        return self.improved(later.ranks, Matches(later.scores, later.partners))


@dataclass
class Findings:
    """Partners are positions in the whole reference; `matches` has the rows at those positions."""

    pairwise: Best
    sharers: dict[int, Best]
    """By the rank of each n-gram criterion: the row that shares the most n-grams."""
    holders: dict[int, Array]
    """By the same rank: how many reference rows hold each n-gram."""
    matches: dict[int, Row]
    lengths: Array
    """How many reference rows with any text have each number of source tokens."""

    def then(self, later: "Findings") -> "Findings":
        """These findings merged with those of the rows that follow."""
        merged = Findings(
            self.pairwise.then(later.pairwise),
            {rank: best.then(later.sharers[rank]) for rank, best in self.sharers.items()},
            {rank: counts + later.holders[rank] for rank, counts in self.holders.items()},
            self.matches | later.matches,
            self.lengths + later.lengths,
        )
        if len(merged.matches) > 2 * len(self.pairwise.ranks) * (1 + len(self.sharers)):
            merged.matches = {position: merged.matches[position] for position in merged.partners().tolist()}
        return merged

    def partners(self) -> Array:
        partners = np.concatenate([best.partners for best in (self.pairwise, *self.sharers.values())])
        return np.unique(partners[partners != NOBODY])

    def hints(self) -> "Findings":
        """Enough for a later shard to skip what cannot beat these findings. Hints save time and change nothing."""
        return Findings(self.pairwise, self.sharers, {}, {}, self.lengths)
