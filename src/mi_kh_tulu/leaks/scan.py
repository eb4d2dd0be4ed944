"""Which evaluation rows leak from a stream of reference rows?"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.findings import CLEAN, Findings
from mi_kh_tulu.leaks.index import Index
from mi_kh_tulu.leaks.orientation import ReversedColumnsError, Votes
from mi_kh_tulu.leaks.policy import SOURCE, Policy
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.workers import Workers, workers

Result = TypeVar("Result")


def as_batches(parts: Iterable[Rows]) -> Iterator[Batch]:
    """Pairs, or sentences that are all in one language and so meet only the source criteria."""
    return (Batch(rows, (SOURCE,)) for part in parts for rows in part.batches())


def index_of(parts: Iterable[Rows], policy: Policy) -> Index:
    return Index(list(as_batches(parts)), policy)


def unless_reversed(results: Iterable[tuple[Batch, tuple[Result, Votes]]], trust_columns: bool) -> Iterator[Result]:
    for number, (batch, (result, votes)) in enumerate(results):
        if not trust_columns and votes.looks_reversed(is_first_batch=number == 0):
            raise ReversedColumnsError(batch.rows)
        yield result


class Scan:
    """Scans corpora one after another, and keeps the findings of all of them together."""

    def __init__(self, index: Index, pool: Workers, own: Array | None = None) -> None:
        self._index, self._pool, self._own = index, pool, own
        self._position = 0
        self.findings = index.no_findings()

    def add(self, batches: Iterable[Batch], *, trust_columns: bool = True) -> Findings:
        """Scan one corpus, and return its findings alone."""
        findings = self._index.no_findings()

        def jobs() -> Iterator[tuple[Any, ...]]:
            for batch in batches:
                if self._own is not None and (findings.pairwise.ranks != CLEAN).all():
                    return
                yield batch, self._position, findings.hints(), self._own
                self._position += len(batch.rows)

        for later in unless_reversed(self._pool.map(Index.scan, jobs()), trust_columns):
            findings = findings.then(later)
        self.findings = self.findings.then(findings)
        return findings


def scan(index: Index, reference: Iterable[Batch], *, trust_columns: bool = True) -> Findings:
    with workers(index) as pool:
        return Scan(index, pool).add(reference, trust_columns=trust_columns)


def find_leaks(index: Index, reference: Iterable[Batch]) -> dict[int, Finding]:
    return index.leaks(scan(index, reference))


def have_relatives(index: Index, reference: Sequence[Rows], own: Array) -> Array:
    """Which evaluation rows leak from the rest of a reference that holds them too, at the positions `own`."""
    with workers(index) as pool:
        findings = Scan(index, pool, own).add(as_batches(reference))
    related = findings.pairwise.ranks != CLEAN
    for rank, holders in findings.holders.items():
        related |= index.pooled(rank, holders > 1)[0]
    return np.asarray(related)
