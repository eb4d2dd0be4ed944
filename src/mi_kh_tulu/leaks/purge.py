"""Which reference rows must go so that no evaluation row leaks?"""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of, ranges
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.findings import CLEAN, Best
from mi_kh_tulu.leaks.index import Index
from mi_kh_tulu.leaks.scan import unless_reversed
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.workers import workers


@dataclass(frozen=True)
class Purge:
    """The positions of the rows to drop, in order, each with the evaluation row that it leaks."""

    index: Index
    positions: Array
    reasons: Best
    scanned: int
    rows: int
    """Of the scanned rows, those with any text."""

    def within(self, start: int, count: int) -> Array:
        """Which of the `count` rows from position `start` are dropped, counted from `start`."""
        first, last = np.searchsorted(self.positions, [start, start + count])
        return self.positions[first:last] - start

    def leaks(self, rows: Rows, start: int) -> list[Finding]:
        """The dropped rows among `rows`, which begin at position `start`."""
        dropped, first = self.within(start, len(rows)), np.searchsorted(self.positions, start)
        reasons = (values[first : first + len(dropped)].tolist() for values in vars(self.reasons).values())
        return [
            Finding(row, self.index.policy.criteria[rank].name, score, self.index.rows[partner])
            for row, rank, score, partner in zip(rows.take(dropped).to_list(), *reasons, strict=True)
        ]


def purge(
    index: Index, reference: Iterable[Batch], *, trust_columns: bool = True, scheduler: str | None = None
) -> Purge:
    """Drop every row that matches pairwise, then the holders of n-grams until no row leaks by pooling."""
    drops = [(np.zeros(0, np.int64), *vars(Best.empty(0)).values())]
    present = {rank: np.zeros(matcher.index.count, np.bool_) for rank, matcher in index.gram_matchers.items()}
    start = rows = 0
    # Who holds which n-gram grows with the corpus and is mostly never needed, so it waits on disk.
    with workers(index, scheduler) as pool, tempfile.TemporaryFile() as spool:
        results = pool.map(Index.offenders, ((batch,) for batch in reference))
        for best, held, rows_with_text in unless_reversed(results, trust_columns):
            dropped = np.flatnonzero(best.ranks != CLEAN)
            drops.append((dropped + start, best.ranks[dropped], best.scores[dropped], best.partners[dropped]))
            for rank, (grams, offsets) in held.items():
                holders = np.repeat(np.arange(len(best.ranks)), np.diff(offsets))
                kept = best.ranks[holders] == CLEAN
                present[rank][grams[kept]] = True
                pickle.dump((rank, holders[kept] + start, grams[kept]), spool)
            start, rows = start + len(best.ranks), rows + rows_with_text
        drops += _thin_out(index, present, spool, start)
    positions, *reasons = map(np.concatenate, zip(*drops, strict=True))
    order = np.argsort(positions, kind="stable")
    return Purge(index, positions[order], Best(*(values[order] for values in reasons)), start, rows)


def _thin_out(index: Index, present: dict[int, Array], spool: IO[bytes], rows: int) -> Iterator[tuple[Array, ...]]:
    """While a row leaks by pooled n-grams, drop the holders of its n-gram with the fewest holders left."""
    leaking = {rank: index.pooled(rank, grams)[0] for rank, grams in present.items()}
    cases = sorted((row, rank) for rank, leaks in leaking.items() for row in np.flatnonzero(leaks).tolist())
    if not cases:
        return
    # The n-grams of both sides share one numbering, since a dropped row takes both with it.
    firsts = dict(zip(present, offsets_of(np.array([len(grams) for grams in present.values()])), strict=False))
    needed = np.concatenate([m.covered_by(leaking[rank]) for rank, m in index.gram_matchers.items()])
    holdings = _Holdings(spool, firsts, needed, rows)
    numerator, denominator = index.policy.ratio("ngram")
    for row, rank in cases:
        matcher = index.gram_matchers[rank]
        grams = matcher.grams_of(row)
        grams = grams[sorted(range(len(grams)), key=matcher.spell(grams).__getitem__)] + firsts[rank]
        while len(left := grams[holdings.counts[grams] > 0]) * denominator >= len(grams) * numerator:
            positions = holdings.drop_holders(left[np.argmin(holdings.counts[left])])
            reason = np.int8(rank), len(left) / len(grams), row
            yield positions, *(np.full(len(positions), value) for value in reason)


class _Holdings:
    """Which remaining reference rows hold each needed n-gram."""

    def __init__(self, spool: IO[bytes], firsts: dict[int, int], needed: Array, rows: int) -> None:
        end, parts = spool.tell(), []
        spool.seek(0)
        while spool.tell() < end:
            rank, holders, grams = pickle.load(spool)
            grams += firsts[rank]
            parts.append((holders[needed[grams]].astype(np.min_scalar_type(rows)), grams[needed[grams]]))
        positions, grams = map(np.concatenate, zip(*parts, strict=True))
        del parts
        self._remains = np.ones(rows, np.bool_)
        self.counts = np.bincount(grams, minlength=len(needed))
        self._holders, self._holder_offsets = positions[np.argsort(grams, kind="stable")], offsets_of(self.counts)
        self._grams = grams[np.argsort(positions, kind="stable")]
        positions.sort(kind="stable")
        self._positions = positions

    def drop_holders(self, gram: int) -> Array:
        holders = self._holders[self._holder_offsets[gram] : self._holder_offsets[gram + 1]]
        holders = holders[self._remains[holders]]
        self._remains[holders] = False
        starts, ends = self._positions.searchsorted(holders), self._positions.searchsorted(holders, "right")
        np.subtract.at(self.counts, self._grams[ranges(starts, ends - starts)], 1)
        return np.array(holders, np.int64)
