"""Benchmarks and training corpora that are not part of the release. They are streamed, and their text is never kept."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import TypeVar

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.private_rows import caused
from mi_kh_tulu.building.recipe import Source
from mi_kh_tulu.building.source_files import excluded_lines, fetch_files, open_source
from mi_kh_tulu.drop_reasons import OUTSIDE_TEST_LEAK, OUTSIDE_TRAIN_LEAK
from mi_kh_tulu.leaks import Batch, Policy, as_batches, find_leaks, index_of, purge
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION, OutsideFile, OutsideRecord
from mi_kh_tulu.remote import Fetcher
from mi_kh_tulu.rows import Rows, TextRows

_TEST_ROWS_AT_ONCE = 100_000
AnyRows = TypeVar("AnyRows", Rows, TextRows)


class OutsideSource:
    def __init__(self, source: Source, fetcher: Fetcher, *, as_test: bool) -> None:
        self.source, files = source, fetch_files(source, fetcher)
        self.paths = [file.path for file in files]
        self._corpus = open_source(source, files)
        self.record = OutsideRecord(
            name=source.name or self._corpus.name,
            credit=source.credit,
            files=[OutsideFile(file=file.name, sha256=file.sha256) for file in files],
            rows=0,
        )
        # A file that cannot be read is reported with the other sources, and not after the long work.
        if not next(self.pairs() if as_test else self.texts(), None):
            raise self._corpus.empty()

    def pairs(self) -> Iterator[Rows]:
        return self._wanted(chunk.rows for chunk in self._corpus.chunks())

    def texts(self) -> Iterator[TextRows]:
        return self._wanted(chunk.rows for chunk in self._corpus.text_chunks())

    def _wanted(self, parts: Iterable[AnyRows]) -> Iterator[AnyRows]:
        count = 0
        for rows in parts:
            is_wanted = ~excluded_lines(self.source, rows.lines)
            for start, end in np.flatnonzero(np.diff(is_wanted, prepend=False, append=False)).reshape(-1, 2).tolist():
                count += end - start
                yield rows[start:end]
        self.record.rows = count


class Outside:
    def __init__(self, policy: Policy) -> None:
        # Only `strict` can compare texts without knowing which language each column has.
        self._policy = replace(policy, name="strict")
        self.tests: list[OutsideSource] = []
        self.train: list[OutsideSource] = []

    def clean_train(self, configs: Sequence[ConfigRows]) -> None:
        """Drop the training rows that leak an outside test. Evaluation rows that do are only kept out of the logs."""
        for source in self.tests:
            for parts in _groups(source.pairs()):
                index = index_of(parts, self._policy)
                for rows in configs:
                    leaking = purge(index, as_batches([rows.all_rows]))
                    rows.private[leaking.positions] = True
                    in_train = rows.members(TRAIN)[leaking.positions]
                    findings = compress(leaking.leaks(rows.all_rows, 0), in_train)
                    rows.drop(leaking.positions[in_train], (caused(f, OUTSIDE_TEST_LEAK) for f in findings))

    def clean_evaluation(self, configs: Sequence[ConfigRows]) -> list[str]:
        """Drop the evaluation rows that leak from an outside corpus. Returns a note on each fixed split that does."""
        if not self.train:
            return []
        inputs = [np.flatnonzero(rows.members(VALIDATION, TEST)) for rows in configs]
        given = [rows.all_rows.take(positions) for rows, positions in zip(configs, inputs, strict=True)]
        fixed = [(rows.name, split.rows) for rows in configs for split in rows.fixed.values()]
        notes = []
        for source, leaks in zip(self.train, self._leaks([*given, *(part for _, part in fixed)]), strict=True):
            for rows, positions, found in zip(configs, inputs, leaks, strict=False):
                rows.drop(positions[list(found)], (caused(leak, OUTSIDE_TRAIN_LEAK) for leak in found.values()))
            counts: Counter[str] = Counter()
            for (name, _), found in zip(fixed, leaks[len(given) :], strict=True):
                counts[name] += len(found)
            source.record.still_leaking = dict(+counts)
            notes += [
                f"{name}: {count:,} evaluation row(s) leak from {source.record.name}. They stay, and the card says "
                "so, because the benchmark is kept or frozen"
                for name, count in source.record.still_leaking.items()
            ]
        return notes

    def leaking(self, parts: Sequence[Rows]) -> list[Array]:
        """For each part, the places of the rows that would leak from an outside corpus if they were held out."""
        by_source = list(self._leaks(parts))
        return [
            np.array([place for leaks in by_source for place in leaks[part]], np.int64) for part in range(len(parts))
        ]

    def count_unread(self) -> None:
        """The card gives the size of each corpus, even if there was no evaluation row to compare with it."""
        for source in (source for source in self.train if not source.record.rows):
            source.record.rows = sum(map(len, source.texts()))

    def _leaks(self, parts: Sequence[Rows]) -> Iterator[list[dict[int, Finding]]]:
        """For each corpus, in one pass over it: the leaks of each part, by their place in that part."""
        starts = offsets_of(np.array(list(map(len, parts)))).tolist()
        index = index_of(parts, self._policy) if self.train and starts[-1] else None
        for source in self.train:
            by_part: list[dict[int, Finding]] = [{} for _ in parts]
            batches = (Batch(batch) for rows in source.texts() for batch in rows.batches())
            for place, leak in find_leaks(index, batches).items() if index else ():
                part = bisect_right(starts, place) - 1
                by_part[part][place - starts[part]] = leak
            yield by_part


def _groups(parts: Iterable[Rows]) -> Iterator[list[Rows]]:
    """An index is held in memory, so a very large test set gets several in turn."""
    group: list[Rows] = []
    for rows in parts:
        group.append(rows)
        if sum(map(len, group)) >= _TEST_ROWS_AT_ONCE:
            yield group
            group = []
    if group:
        yield group
