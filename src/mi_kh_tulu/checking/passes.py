"""The passes of `clean`: one under `strict`, where a row leaks by itself, and two under `published`."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from mi_kh_tulu.checking.column_order import ColumnOrder
from mi_kh_tulu.checking.drops import Drops, Judged, Target, clean_unit, write_clean, write_from_pieces
from mi_kh_tulu.checking.tally import Tally
from mi_kh_tulu.checking.units import Part, Plan, Seen, Way, hashes_of
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import WORK_PREFIX, is_stream
from mi_kh_tulu.leaks import Batch, Index, Purge, purge
from mi_kh_tulu.rows import Rows, has_text
from mi_kh_tulu.workers import Workers, workers


def clean_in_one_pass(
    index: Index, targets: Sequence[Target], tally: Tally, scheduler: str | None, *, hashes: bool
) -> list[Any]:
    """Returns what is kept of each corpus in memory."""
    kept = []
    with workers(index, scheduler) as pool:
        sends = not _can_write(pool, targets[0].paths)
        plan = Plan([target.source for target in targets], pool, as_pairs=False, writes=True, sends=sends)

        def jobs() -> Iterator[tuple[Any, ...]]:
            for unit in plan.units(len(tally.readings)):
                written = [
                    targets[part.number].absolute() if plan.ways[part.number] is Way.WHOLE else None for part in unit
                ]
                yield unit, written, tally.most_leaks

        parts = (pair for unit, drops in pool.map(clean_unit, jobs()) for pair in zip(unit, drops, strict=True))
        for number, results in groupby(parts, key=lambda pair: pair[0].number):
            if plan.ways[number] is Way.SENT:
                judged = ((part.chunks[0], drops) for part, drops in results if part.chunks)
                kept.append(write_clean(targets[number], judged, tally.add))
            elif plan.ways[number] is Way.PIECES:
                _write_on_a_worker(pool, targets[number], results, tally)
            else:
                tally.add(next(results)[1])
            tally.finish_corpus()
        if hashes:
            tally.readings = plan.with_hashes(tally.readings, pool)
    return kept


def _can_write(pool: Workers, paths: Sequence[Path]) -> bool:
    """Whether what workers write there would be found here."""
    if not paths or any(map(is_stream, paths)):
        return False
    if pool.cluster is None:
        return True
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(prefix=WORK_PREFIX, dir=paths[0].parent) as marker:
        return pool.agree(Path.exists, Path(marker.name))


def _write_on_a_worker(pool: Workers, target: Target, results: Iterator[tuple[Part, Drops]], tally: Tally) -> None:
    dropped = []
    for _, drops in results:
        dropped.append(np.array(drops.positions, np.int64) + tally.seen.scanned)
        tally.add(drops)
    tally.seen.reading(target.source)  # Stops before a wrong output is written.
    pool.submit(write_from_pieces, target.absolute(), np.concatenate(dropped), tally.seen.scanned).result()


def clean_in_two_passes(
    index: Index, order: ColumnOrder, targets: Sequence[Target], tally: Tally, scheduler: str | None, *, hashes: bool
) -> list[Any]:
    """Returns what is kept of each corpus in memory."""
    starts = [0]

    def batches() -> Iterator[Batch]:
        for number, target in enumerate(targets):
            starts.append(starts[-1])
            for file in target.source.corpus.files:
                file.make_rereadable()
            for batch in order.batches(number, target.source.corpus.chunks()):
                starts[-1] += len(batch.rows)
                yield batch

    def judged(number: int, dropped: Purge) -> Judged:
        corpus, start = targets[number].source.corpus, starts[number]
        for chunk in corpus.chunks():
            yield chunk, _drops(dropped, order.oriented(number, chunk.rows), start, tally.most_leaks)
            start += len(chunk.rows)
        if start != starts[number + 1]:
            raise InputError(f"{corpus.name} changed while it was being read")

    dropped, kept = purge(index, batches(), scheduler=scheduler), []
    for number in range(len(tally.readings), len(targets)):
        kept.append(write_clean(targets[number], judged(number, dropped), tally.add))
        tally.finish_corpus()
    if hashes:
        pairs = zip(tally.readings, targets, strict=True)
        tally.readings = [replace(reading, sha256=hashes_of(target.source.corpus.files)) for reading, target in pairs]
    return kept


def _drops(dropped: Purge, rows: Rows, start: int, most_leaks: int | None) -> Drops:
    span = slice(*np.searchsorted(dropped.positions, [start, start + len(rows)]))
    with_text = np.any([has_text(column) for column in rows.columns], axis=0)
    return Drops(
        Seen(int(with_text.sum()), len(rows)),
        dropped.within(start, len(rows)).tolist(),
        dropped.reasons.ranks[span].tolist(),
        dropped.reasons.partners[span].tolist(),
        dropped.leaks(rows, start)[:most_leaks],
    )
