"""What a scan has found so far. Findings of consecutive batches merge associatively."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.log import Stretch
from mi_kh_tulu.rows import Row

CLEAN = 127
"""The rank of a row that no criterion has caught. A criterion's rank is its place in the policy."""


class Match(NamedTuple):
    row: Row
    stretches: tuple[Stretch, ...] = ()


@dataclass
class Best:
    """For each evaluation row, the first criterion that holds, with its best score and the match that gave it."""

    ranks: Array
    scores: Array
    matches: dict[int, Match]
    """Empty where rows have groups."""

    @classmethod
    def empty(cls, size: int) -> Self:
        return cls(np.full(size, CLEAN, np.int8), np.zeros(size), {})

    def floors(self, rows: Array, ranks: Array) -> Array:
        """The scores that later matches of these rows must beat to matter under these criteria."""
        floors = np.empty(len(rows))
        _find_floors(self.ranks, self.scores, rows.astype(np.int32, copy=False), ranks, floors)
        return floors

    def then(self, later: "Best") -> "Best":
        """With the matches of later rows, which lose a tie."""
        rows = np.flatnonzero(later.ranks != CLEAN)
        rows = rows[later.scores[rows] > self.floors(rows, later.ranks[rows])]
        if not len(rows):
            return self
        matches = {row: later.matches[row] for row in rows.tolist()} if later.matches else {}
        merged = Best(self.ranks.copy(), self.scores.copy(), self.matches | matches)
        merged.ranks[rows], merged.scores[rows] = later.ranks[rows], later.scores[rows]
        return merged

    def shifted(self, lines: int) -> "Best":
        if not lines:
            return self
        matches = {r: Match(m.row._replace(line=m.row.line + lines), m.stretches) for r, m in self.matches.items()}
        return replace(self, matches=matches)


@dataclass(frozen=True)
class Findings:
    pairwise: Best
    sharers: Best
    """Where n-grams are pooled: the reference row that shares the most."""
    holders: Array
    """And how many reference rows hold each n-gram."""
    lengths: Array
    """How many reference rows with any text have each number of tokens in their first text."""

    @property
    def rows(self) -> int:
        return int(self.lengths.sum())

    def then(self, later: "Findings") -> "Findings":
        """These findings merged with those of the rows that follow."""
        best = self.pairwise.then(later.pairwise), self.sharers.then(later.sharers)
        return Findings(*best, self.holders + later.holders, self.lengths + later.lengths)

    def shifted(self, lines: int) -> "Findings":
        """With the line of every match moved on, for rows that were read from the middle of a file."""
        return replace(self, pairwise=self.pairwise.shifted(lines), sharers=self.sharers.shifted(lines))

    def hints(self) -> "Findings":
        """Enough for a later batch to skip what cannot beat these findings. Hints save time and change nothing."""
        best = replace(self.pairwise, matches={}), replace(self.sharers, matches={})
        return Findings(*best, self.holders[:0], self.lengths)


@kernel
def _find_floors(known_ranks: Array, scores: Array, rows: Array, ranks: Array, floors: Array) -> None:
    for at in range(len(rows)):
        row = unsigned(rows[at])
        floors[at] = scores[row] if known_ranks[row] == ranks[at] else 1.0 * (known_ranks[row] < ranks[at])
