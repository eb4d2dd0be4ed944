"""Rows that a person should look at. Nothing here drops one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.log import Finding
from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.quality.table import FILTERS
from mi_kh_tulu.rows import Rows


def find_doubts(sides: Sides) -> dict[str, Hits]:
    """The kept rows of each kind. A row of several kinds counts under the first."""
    found, undoubted = {}, sides.kept
    for kind in FILTERS:
        if kind.is_doubt and (len(sides.columns) == 2 or not kind.needs_pairs):
            hits = kind.hits(sides)
            found[kind.name] = hits.only(undoubted[hits.rows])
            undoubted[hits.rows] = False
    return found


@dataclass(frozen=True)
class Doubts:
    """The doubtful rows of one source. Iterating gives each as a `Finding`, in the order of the file."""

    config: str
    source: str
    sheets: dict[str, str]
    """The sheet of each file that is a workbook."""
    config_rows: Rows = field(repr=False)
    hits: dict[str, Hits] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        return {kind: len(hits.rows) for kind, hits in self.hits.items() if len(hits.rows)}

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __iter__(self) -> Iterator[Finding]:
        findings = [
            finding for kind, hits in self.hits.items() for finding in as_findings(self.config_rows, hits, kind)
        ]
        positions = np.concatenate([hits.rows for hits in self.hits.values()])
        return (findings[place] for place in np.argsort(positions))

    def __str__(self) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())
        return f"{self.config}, {self.source}: {len(self):,} doubtful {'row' if len(self) == 1 else 'rows'} ({kinds})"

    def to_dict(self) -> dict[str, Any]:
        return {"config": self.config, "source": self.source, "counts": self.counts}


def as_findings(rows: Rows, hits: Hits, name: str, limit: str | None = None) -> list[Finding]:
    def listed(positions: Array) -> list[Any]:
        return rows.take(positions).to_list()

    nothing = [None] * len(hits.rows)
    scores = nothing if hits.scores is None else hits.scores.tolist()
    matches = nothing if hits.matches is None else listed(hits.matches)
    return [
        Finding(row, name, score, match, limit=limit)
        for row, score, match in zip(listed(hits.rows), scores, matches, strict=True)
    ]
