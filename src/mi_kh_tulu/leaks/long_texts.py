"""Texts that are too long to match any needle as a whole, and so need no key. Their beginning shows it."""

from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.text import Forms, Texts, digests

_MARGIN = 8
"""Cutting a text can change its last few code points and tokens, but no more than this."""
_POINTS_PER_DISTINCT_TOKEN = 11
_MARKS = 1 << 14


class Limits(NamedTuple):
    """A key that has more than both is neither equal to a needle's, nor near it, nor has a Jaccard index with it."""

    points: int
    distinct_tokens: int

    @classmethod
    def of(cls, needles: Needles) -> Self:
        keys, policy = needles.spelled["key"], needles.policy
        points = keys.texts.lengths.max(initial=0) * (2 - policy.near) / policy.near
        return cls(int(points) + _MARGIN, int(keys.word_counts.max(initial=0) / policy.jaccard) + _MARGIN)

    def exceeded(self, texts: Texts) -> Array:
        """Some of the texts whose keys are beyond these limits."""
        enough = max(self.points * 9 // 8, self.distinct_tokens * _POINTS_PER_DISTINCT_TOKEN)
        exceeded, rows = np.zeros(len(texts), np.bool_), np.flatnonzero(texts.lengths > enough * 3 // 2)
        if len(rows):
            starts = texts.starts[rows]
            beginnings = Forms(Texts(texts.points, starts, starts + enough).compacted()).key_words
            counts = np.zeros(len(rows), np.int64)
            _count_distinct(digests(beginnings.words), beginnings.offsets, np.full(_MARKS, -1, np.int32), counts)
            exceeded[rows] = (beginnings.texts.lengths > self.points) & (counts > self.distinct_tokens)
        return exceeded


@kernel
def _count_distinct(hashes: Array, offsets: Array, marks: Array, counts: Array) -> None:
    """Tokens that share a mark count once, so a count is never too high."""
    for row in range(len(counts)):
        for token in range(offsets[row], offsets[row + 1]):
            mark = hashes[token] >> unsigned(32) & unsigned(_MARKS - 1)
            counts[row] += marks[mark] != row
            marks[mark] = row
