"""What a filter is given, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.column import Column
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import ABSENT, Language, language, repeats, tuples


@dataclass(frozen=True)
class Sides:
    """All rows of a config. A filter may name any of them: its caller passes over those that are already out."""

    rows: Rows
    columns: tuple[Column, ...]
    languages: tuple[Language, ...]
    splits: Array
    """A number for each row's split, or `ABSENT` once it is dropped. Rows are compared only within a split."""

    @classmethod
    def of(cls, rows: Rows, languages: Sequence[str]) -> Self:
        columns = tuple(map(Column, rows.columns))
        return cls(rows, columns, tuple(map(language, languages)), np.zeros(len(rows), np.int32))

    @property
    def source(self) -> Column:
        return self.columns[0]

    @property
    def target(self) -> Column:
        """Of monolingual text, the only column."""
        return self.columns[-1]

    @property
    def kept(self) -> Array:
        return np.asarray(self.splits != ABSENT)

    def files(self) -> list[Array]:
        """The kept rows of each file or sheet."""
        kept = np.flatnonzero(self.kept)
        files, lines = self.rows.files[kept], self.rows.lines[kept]
        starts = 1 + np.flatnonzero((files[1:] != files[:-1]) | (lines[1:] < lines[:-1]))
        return np.split(kept, starts) if len(kept) else []

    def repeats(self, *ids: Array) -> tuple[Array, Array]:
        """The rows with the same ids, none `ABSENT`, as an earlier row of their split, and the first such row."""
        return repeats(tuples(self.splits, *ids))

    def pairs(self, rows: Array) -> "zip[tuple[str, str]]":
        return zip(self.source.strings(rows), self.target.strings(rows), strict=True)


class Hits(NamedTuple):
    """The rows that a filter names."""

    rows: Array
    scores: Array | None = None
    matches: Array | None = None
    """For each, the other row that it repeats or contradicts."""

    @classmethod
    def union(cls, parts: Iterable[Array]) -> Self:
        return cls(np.flatnonzero(np.bincount(np.concatenate(list(parts)))))

    def only(self, wanted: Array) -> "Hits":
        scores, matches = (None if values is None else values[wanted] for values in (self.scores, self.matches))
        return Hits(self.rows[wanted], scores, matches)


def evenly(rows: Array, most: int) -> Array:
    """A sample that needs no seed."""
    return rows[:: len(rows) // most + 1]
