"""Which rows of a released file were added, removed or edited?"""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.release import RowChanges

_END_BYTES = 16


class Difference(NamedTuple):
    """Lines, counted from 1. A row that only moved is not a change."""

    removed: list[int]
    added: list[int]
    edited: dict[int, int]
    """From the old line to the new."""

    @property
    def counts(self) -> RowChanges:
        return RowChanges(added=len(self.added), removed=len(self.removed), edited=len(self.edited))


def difference(old_lines: Iterable[bytes], new_lines: Iterable[bytes]) -> Difference:
    """A row counts as edited if one of its sides stayed the same or, in monolingual text, one of its ends."""
    old, new = _hashes(old_lines), _hashes(new_lines)
    removed, added = np.arange(len(old)), np.arange(len(new))
    edited: dict[int, int] = {}
    for part in range(3):
        in_old, in_new = _pairs(old[removed, part], new[added, part])
        if part:
            edited.update(zip((removed[in_old] + 1).tolist(), (added[in_new] + 1).tolist(), strict=True))
        removed, added = np.delete(removed, in_old), np.delete(added, in_new)
    return Difference((removed + 1).tolist(), (added + 1).tolist(), dict(sorted(edited.items())))


def _hashes(lines: Iterable[bytes]) -> Array:
    """Of each row, and of its two parts. A file of millions of rows is never held."""
    hashes = array("q")
    for line in lines:
        row = line.removesuffix(b"\n")
        first, tab, last = row.partition(b"\t")
        if not tab:
            first, last = row[:_END_BYTES], row[-_END_BYTES:]
        hashes.extend((hash(row), hash(first), hash(last)))
    return np.array(hashes, np.int64).reshape(-1, 3)


def _pairs(old: Array, new: Array) -> tuple[Array, Array]:
    """Pair the first of each value in `old` with the first in `new`, the second with the second, and so on."""
    old_order, new_order = np.argsort(old, kind="stable"), np.argsort(new, kind="stable")
    old, new = old[old_order], new[new_order]
    partners = np.searchsorted(new, old) + np.arange(len(old)) - np.searchsorted(old, old)
    found = partners < np.searchsorted(new, old, "right")
    return old_order[found], new_order[partners[found]]
