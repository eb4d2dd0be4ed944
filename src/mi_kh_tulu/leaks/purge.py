"""Which reference rows must go so that no evaluation row leaks?"""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of, ranges
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.excerpts import Places
from mi_kh_tulu.leaks.index import Index, Offenders
from mi_kh_tulu.leaks.matchers.ngram import NgramMatcher
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Rows, TextRows
from mi_kh_tulu.workers import workers


class Reasons(NamedTuple):
    ranks: Array
    scores: Array
    partners: Array


@dataclass(frozen=True)
class Purge:
    """The positions of the rows to drop, in order, each with the evaluation row that it leaks."""

    index: Index
    positions: Array
    reasons: Reasons
    places: Places
    """Their texts are numbered within each row."""
    scanned: int
    rows: int
    """Of the scanned rows, those with any text."""

    def within(self, start: int, count: int) -> Array:
        """Which of the `count` rows from position `start` are dropped, counted from `start`."""
        first, last = np.searchsorted(self.positions, [start, start + count])
        return self.positions[first:last] - start

    def leaks(self, rows: Rows, start: int) -> list[Finding]:
        """The dropped rows among `rows`, which begin at position `start`."""
        dropped = self.within(start, len(rows))
        order, which = np.arange(len(dropped)), np.searchsorted(self.positions, dropped + start)
        places = self.places.take(which).shifted(order * len(rows.columns))
        ranks, scores, partners = (values[which] for values in self.reasons)
        offenders = Offenders(order, ranks, scores, partners, places, len(rows))
        return self.index.offences(Batch(rows.take(dropped)), offenders)


def purge(index: Index, reference: Iterable[Batch], *, scheduler: str | None = None) -> Purge:
    """Drop every row that matches by itself, then the holders of n-grams until no row leaks by pooling."""
    drops = [(np.zeros(0, np.int64), np.zeros(0, np.int8), np.zeros(0), np.zeros(0, np.int64))]
    present, places = np.zeros(index.ngrams.count if index.ngrams else 0, np.bool_), []
    start = rows = 0
    # Who holds which n-gram grows with the corpus and is mostly never needed, so it waits on disk.
    with workers(index, scheduler) as pool, tempfile.TemporaryFile() as spool:
        for batch, found in pool.map(Index.offenders, ((batch,) for batch in reference)):
            drops.append((found.positions + start, found.ranks, found.scores, found.partners))
            places.append(found.places.shifted(-_first_texts(batch.rows, found.positions)))
            if found.held:
                stays = ~np.isin(found.held[0], found.positions)
                holders, grams = (values[stays] for values in found.held)
                present[grams] = True
                pickle.dump((holders + start, grams), spool)
            start, rows = start + len(batch.rows), rows + found.rows
        for positions, score, row in _thin_out(index.ngrams, present, spool, start) if index.ngrams else ():
            count = len(positions)
            drops.append(
                (positions, np.full(count, index.pooled_rank, np.int8), np.full(count, score), np.full(count, row))
            )
            places.append(Places(*np.full((4, count, 2), -1)))
    positions, *reasons = map(np.concatenate, zip(*drops, strict=True))
    order = np.argsort(positions, kind="stable")
    in_order = Reasons(*(values[order] for values in reasons)), Places.concat(places).take(order)
    return Purge(index, positions[order], *in_order, start, rows)


def _first_texts(rows: Rows | TextRows, positions: Array) -> Array:
    return positions * len(rows.columns) if isinstance(rows, Rows) else np.asarray(rows.offsets[positions])


def _thin_out(ngrams: NgramMatcher, present: Array, spool: IO[bytes], rows: int) -> Iterator[tuple[Array, float, int]]:
    """While a row leaks by pooled n-grams, drop the holders of its n-gram with the fewest holders left."""
    owners = sorted(ngrams.pooled(present)[0].tolist(), key=ngrams.owners.rows.__getitem__)
    if not owners:
        return
    needed = np.zeros(ngrams.count, np.bool_)
    needed[np.concatenate(list(map(ngrams.runs_of, owners)))] = True
    holdings, (numerator, denominator) = _Holdings(spool, needed, rows), ngrams.ratio
    for owner in owners:
        grams = ngrams.runs_of(owner)
        grams = grams[sorted(range(len(grams)), key=ngrams.runs.spell(grams).__getitem__)]
        while len(left := grams[holdings.counts[grams] > 0]) * denominator >= len(grams) * numerator:
            positions = holdings.drop_holders(left[np.argmin(holdings.counts[left])])
            yield positions, len(left) / len(grams), ngrams.owners.rows[owner]


class _Holdings:
    """Which remaining reference rows hold each needed n-gram."""

    def __init__(self, spool: IO[bytes], needed: Array, rows: int) -> None:
        end, parts = spool.tell(), []
        spool.seek(0)
        while spool.tell() < end:
            holders, grams = pickle.load(spool)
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
