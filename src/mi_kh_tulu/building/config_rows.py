"""All input rows of one config while it is built. Each is in exactly one split, or in that split's log."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.building.recipe import Config
from mi_kh_tulu.building.sources import SourceRows
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import SPLITS
from mi_kh_tulu.rows import Rows


class ConfigRows:
    def __init__(self, name: str, config: Config, sources: Sequence[tuple[str, SourceRows]]) -> None:
        self.name, self.config, self.sources = name, config, sources
        self.all_rows = Rows.concat([source.rows for _, source in sources])
        sizes = np.array([len(source.rows) for _, source in sources])
        self.source_offsets = offsets_of(sizes)
        self.kept = np.ones(len(self.all_rows), np.bool_)
        self._splits = np.repeat([SPLITS.index(split) for split, _ in sources], sizes)
        self._dropped: dict[str, list[tuple[int, Finding]]] = {split: [] for split in SPLITS}
        self.frozen = {split: source.frozen_bytes for split, source in sources if source.frozen_bytes is not None}
        self.rows_in: Counter[str] = Counter()
        for (split, source), start in zip(sources, self.source_offsets.tolist(), strict=False):
            self.rows_in[split] += len(source.rows) + len(source.skipped)
            self._dropped[split] += [(start, Finding(row, "skipped_line")) for row in source.skipped]

    def positions(self, *splits: str) -> Array:
        return np.flatnonzero(self.kept & np.isin(self._splits, list(map(SPLITS.index, splits))))

    def rows(self, *splits: str) -> Rows:
        return self.all_rows.take(self.positions(*splits))

    def move(self, positions: Array, split: str) -> None:
        self._splits[positions] = SPLITS.index(split)

    def log(self, split: str) -> list[Finding]:
        return [finding for _, finding in sorted(self._dropped[split], key=lambda entry: entry[0])]

    def drop(self, positions: Array, findings: Iterable[Finding]) -> None:
        """The one way out of a split. A row that is already out keeps its first reason."""
        for position, finding in zip(positions.tolist(), findings, strict=True):
            if self.kept[position]:
                self.kept[position] = False
                self._dropped[SPLITS[self._splits[position]]].append((position, finding))

    def reject(self, positions: Array, criterion: str, scores: Array | None = None) -> None:
        rows = self.all_rows.take(positions).to_list()
        values = [None] * len(rows) if scores is None else scores.tolist()
        self.drop(positions, (Finding(row, criterion, score) for row, score in zip(rows, values, strict=True)))

    def reject_copies(self, copies: Array, originals: Array, criterion: str) -> None:
        pairs = zip(self.all_rows.take(copies).to_list(), self.all_rows.take(originals).to_list(), strict=True)
        self.drop(copies, (Finding(row, criterion, 1.0, original) for row, original in pairs))
