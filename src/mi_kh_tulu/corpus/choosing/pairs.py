"""The one or two chosen fields of records, as columns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS, Choice
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, dotted, gathered, numbered
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import MAX_LINE_BYTES, Rows
from mi_kh_tulu.text import language

_MOST_FIELDS = 1000


def field_paths(leaves: Leaves) -> list[FieldPath]:
    """The fields that hold a value, in the order in which they first come."""
    return leaves.paths_among(slice(None))


def _sample(leaves: Leaves, path: FieldPath) -> list[str]:
    values = leaves.where(leaves.by_field(path.__eq__) & (leaves.ends > leaves.starts))
    return values[:HEAD_ROWS].strings().to_pylist()  # type: ignore[no-any-return]


def _name(path: FieldPath) -> str:
    return "" if not path or path[-1].startswith(numbered(0)[:-1]) else path[-1]


def _translations(paths: Sequence[FieldPath]) -> list[FieldPath]:
    """A translation object has no order of its own, so English is its source, or else Hindi."""
    nested = [path for path in paths if len(path) > 1 and path[-2].lower() == "translation"]
    return sorted(nested, key=lambda path: ({"en": 0, "hi": 1}.get(language(path[-1]).code, 2), path))


class FieldChoice(Choice):
    def __init__(
        self,
        name: str,
        head: Leaves,
        paths: Sequence[FieldPath],
        options: ReadOptions,
        preferred: Sequence[FieldPath] = (),
    ) -> None:
        self._paths = paths = list(paths[:_MOST_FIELDS])
        among = [paths.index(path) for path in preferred or _translations(paths)]
        samples = [_sample(head, path) for path in paths]
        super().__init__(name, list(map(_name, paths)), samples, options, among or None, list(map(dotted, paths)))

    @property
    def picked(self) -> list[FieldPath]:
        return [self._paths[pick] for pick in self.picks]

    def rows(self, leaves: Leaves, lines: Array, *, unit: str = "row", needs_all: bool = False) -> Rows:
        """With `needs_all`, a record that lacks a chosen field is an error: its text may be under another name."""
        self.watch_fields(leaves)
        return Rows.of([self.column(leaves, path, lines, unit, needs_all) for path in self.picked], self.corpus, lines)

    def watch_fields(self, leaves: Leaves) -> None:
        for path in field_paths(leaves)[:_MOST_FIELDS]:
            if path not in self._paths and len(self._paths) < _MOST_FIELDS:
                self._paths.append(path)
                self.add_column(_name(path))
        self.watch(lambda column: _sample(leaves, self._paths[column]))

    def column(
        self, leaves: Leaves, path: FieldPath, lines: Array, unit: str = "row", needs_all: bool = False
    ) -> pa.Array:
        values = leaves.where(leaves.by_field(path.__eq__))
        counts = np.bincount(values.rows, minlength=len(lines))
        faults = {
            "has several values, but a pair needs one": np.flatnonzero(counts > 1),
            "is longer than 1 MB": values.rows[values.ends - values.starts > MAX_LINE_BYTES],
            "is missing": leaves.rows[counts[leaves.rows] == 0] if needs_all else [],
        }
        for fault, rows in faults.items():
            if len(rows):
                raise InputError(f"{self.corpus}, {unit} {lines[rows[0]]}: {dotted(path)!r} {fault}")
        starts, ends = np.zeros((2, len(lines)), np.int64)
        starts[values.rows], ends[values.rows] = values.starts, values.ends
        return gathered(values.data, starts, ends)
