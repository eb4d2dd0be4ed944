"""All input rows of one config while it is built. Each is in exactly one split, or in that split's log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.building.fixed_split import FixedSplit
from mi_kh_tulu.building.private_rows import LOGGED_WITHOUT_TEXT
from mi_kh_tulu.building.recipe import Config
from mi_kh_tulu.building.sources import SourceRows
from mi_kh_tulu.corpus import tsv_bytes
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import SPLITS
from mi_kh_tulu.rows import Row, Rows

_SPARSE = 1 / 8  # Fewer rows than this are gathered first, since a scan pays for each batch.


class ConfigRows:
    def __init__(self, name: str, config: Config, sources: Sequence[tuple[str, SourceRows]]) -> None:
        self.name, self.config = name, config
        parts = [source.rows for _, source in sources]
        self.all_rows = parts[0] if len(parts) == 1 else Rows.concat(parts)
        sizes = np.array(list(map(len, parts)))
        self.source_offsets = offsets_of(sizes)
        # Views, so that the text is held once.
        self.sources = [
            (split, replace(source, rows=self.all_rows[start:end]))
            for (split, source), (start, end) in zip(sources, pairwise(self.source_offsets), strict=True)
        ]
        self.kept = np.ones(len(self.all_rows), np.bool_)
        self.private = np.zeros(len(self.all_rows), np.bool_)
        """Rows whose text no log may hold."""
        self.frozen = {split: source.frozen_bytes for split, source in sources if source.frozen_bytes is not None}
        self.fixed: dict[str, FixedSplit] = {}
        self.rows_in: Counter[str] = Counter()
        for split, source in sources:
            self.rows_in[split] += len(source.rows) + len(source.skipped)
        self._splits = np.repeat(np.array([SPLITS.index(split) for split, _ in sources], np.int8), sizes)
        self._dropped: dict[int, Finding] = {}

    def held_to(self, policy: Policy) -> Sequence[Policy]:
        """What a release under `policy` promises of this config. The claim of `published` is about parallel text."""
        return policy.for_releases if len(self.config.languages) == 2 else [policy]

    def members(self, *splits: str) -> Array:
        """Which rows are in these splits, or in their logs."""
        return np.isin(self._splits, list(map(SPLITS.index, splits)))

    def positions(self, *splits: str) -> Array:
        return np.flatnonzero(self.kept & self.members(*splits))

    def rows(self, *splits: str) -> Rows:
        if any(split in self.fixed for split in splits):
            return Rows.concat([self.fixed[s].rows if s in self.fixed else self.rows(s) for s in splits])
        positions = self.positions(*splits)
        return self.all_rows if len(positions) == len(self.all_rows) else self.all_rows.take(positions)

    def size(self, split: str) -> int:
        return len(self.fixed[split].rows if split in self.fixed else self.positions(split))

    def batches(self, positions: Array) -> Iterator[Rows]:
        """The rows at ascending `positions`, without copying them all at once."""
        if len(positions) < len(self.all_rows) * _SPARSE:
            yield from self.all_rows.take(positions).batches()
            return
        start = 0
        for rows in self.all_rows.batches():
            first, last = np.searchsorted(positions, [start, start + len(rows)])
            if first < last:
                yield rows if last - first == len(rows) else rows.take(positions[first:last] - start)
            start += len(rows)

    def parts(self, split: str) -> Iterator[Rows]:
        return self.fixed[split].rows.batches() if split in self.fixed else self.batches(self.positions(split))

    def content(self, split: str) -> Iterator[bytes]:
        """The released file, in pieces."""
        if split in self.fixed:
            return iter([self.fixed[split].content])
        return (tsv_bytes(rows.columns) for rows in self.parts(split))

    def move(self, positions: Array, split: str) -> None:
        """Put rows in a split, even if they had been dropped."""
        self._splits[positions], self.kept[positions] = SPLITS.index(split), True
        for position in positions.tolist():
            self._dropped.pop(position, None)

    def reason(self, position: int) -> str | None:
        return None if self.kept[position] else self._dropped[position].criterion

    def log(self, split: str) -> list[Finding]:
        """With all text. `PrivateRows.redacted` makes an entry fit to be shown."""
        entries = [
            (start, finding)
            for (own_split, source), start in zip(self.sources, self.source_offsets.tolist(), strict=False)
            for finding in source.skipped
            if own_split == split
        ]
        dropped = np.flatnonzero(~self.kept & self.members(split)).tolist()
        entries += [(position, self._dropped[position]) for position in dropped]
        return [finding for _, finding in sorted(entries, key=lambda entry: entry[0])]

    def private_rows(self) -> Iterator[Row]:
        yield from (finding.row for _, source in self.sources for finding in source.skipped)
        yield from self.all_rows.take(np.flatnonzero(self.private)).to_list()

    def drop(self, positions: Array, findings: Iterable[Finding]) -> None:
        """The one way out of a split. A row that is already out keeps its first reason."""
        for position, finding in zip(positions.tolist(), findings, strict=True):
            if finding.criterion in LOGGED_WITHOUT_TEXT:
                self.private[position] = True
            if self.kept[position]:
                self.kept[position], self._dropped[position] = False, finding

    def reject(self, positions: Array, criterion: str) -> None:
        self.drop(positions, (Finding(row, criterion) for row in self.all_rows.take(positions).to_list()))

    def reject_copies(self, copies: Array, originals: Array, criterion: str) -> None:
        pairs = zip(self.all_rows.take(copies).to_list(), self.all_rows.take(originals).to_list(), strict=True)
        self.drop(copies, (Finding(row, criterion, 1.0, original) for row, original in pairs))
