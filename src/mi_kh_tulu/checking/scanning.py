"""`check`: run training corpora past the index, and count what leaks from each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import offsets_of
from mi_kh_tulu.checking.column_order import ColumnOrder
from mi_kh_tulu.checking.file_counts import leaks_by_file
from mi_kh_tulu.checking.sources import Source
from mi_kh_tulu.checking.units import Part, Plan, Seen, Unit, joined, rows_with_text
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.leaks import Batch, Findings, Index
from mi_kh_tulu.workers import workers

Progress = Callable[[str, int], None]
"""Called with a corpus's name and the number of its rows read so far."""


class Scanned(NamedTuple):
    findings: Findings
    seen: list[Seen]
    """For each part of the unit."""
    alone: list[int] | None = None
    """For a group of small files: how many test rows leak from each."""


@dataclass(frozen=True)
class Scanner:
    """What a worker needs. `order` is for `published`, which reads pairs."""

    index: Index
    order: ColumnOrder | None

    def scan(self, unit: Unit, hints: Findings | None) -> Scanned:
        return self._scan_group(unit) if len(unit) > 1 else self._scan_part(unit[0], hints)

    def _scan_part(self, part: Part, hints: Findings | None) -> Scanned:
        seen, found = Seen(), self.index.no_findings()
        if self.order:
            batches = self.order.batches(part.number, part.read(seen, as_pairs=True), is_first=part.is_first)
        else:
            batches = (Batch(rows) for chunk in part.read(seen) for rows in self.index.batches(chunk.rows))
        known = hints or found
        for batch in batches:
            later = self.index.scan(batch, known)
            found = found.then(later)
            known = known.then(later) if hints and part.is_piece else found
        seen.rows = found.rows
        return Scanned(found, [seen])

    def _scan_group(self, unit: Unit) -> Scanned:
        """A scan has a fixed cost, so small files share one."""
        seen, nothing = [Seen() for _ in unit], self.index.no_findings()
        files = [[chunk.rows for chunk in part.read(its)] for part, its in zip(unit, seen, strict=True)]
        alone = [0] * len(unit)
        if not any(files):
            return Scanned(nothing, seen, alone)
        rows, starts = (
            joined([rows for file in files for rows in file]),
            offsets_of(np.array([s.scanned for s in seen])),
        )
        for its, count in zip(seen, rows_with_text(rows, starts), strict=True):
            its.rows = count
        found = self.index.scan(Batch(rows), nothing)
        if self.index.leaking(found).any():
            alone = leaks_by_file(self.index, rows, starts)
        return Scanned(found, seen, alone)


class Scan(NamedTuple):
    findings: Findings
    readings: list[Reading]
    by_train_file: dict[str, int]


def scan_corpora(
    scanner: Scanner, trains: Sequence[Source], scheduler: str | None, progress: Progress | None, *, hashes: bool
) -> Scan:
    index, as_pairs = scanner.index, scanner.order is not None
    total, readings, by_train_file = index.no_findings(), [], {}
    so_far: dict[int, Findings] = {}
    with workers(scanner, scheduler) as pool:
        plan = Plan(trains, pool, as_pairs=as_pairs)

        def jobs() -> Iterator[tuple[Unit, Findings | None]]:
            for unit in plan.units():
                yield unit, so_far[unit[0].number].hints() if unit[0].number in so_far else None

        # Each run of results is a group of small files, or the parts of one corpus.
        for first, results in groupby(pool.map(Scanner.scan, jobs()), key=lambda result: result[0][0].number):
            seen: dict[int, Seen] = {}
            for unit, scanned in results:
                found = scanned.findings.shifted(seen[first].lines) if seen else scanned.findings
                so_far[first] = so_far[first].then(found) if seen else found
                for part, its in zip(unit, scanned.seen, strict=True):
                    seen.setdefault(part.number, Seen()).add(its)
                    if progress:
                        progress(trains[part.number].name, seen[part.number].rows)
            found = so_far.pop(first)
            for (number, its), count in zip(seen.items(), scanned.alone or [index.leaking(found).sum()], strict=True):
                readings.append(its.reading(trains[number]))
                by_train_file[trains[number].name] = int(count)
            total = total.then(found)
        if not any(reading.rows for reading in readings):
            raise trains[0].corpus.empty()
        return Scan(total, plan.with_hashes(readings, pool) if hashes else readings, by_train_file)
