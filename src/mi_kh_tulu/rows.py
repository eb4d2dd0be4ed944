"""Rows of text, each remembering where it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, string_parts, take

BATCH_BYTES = 1 << 22
MAX_LINE_BYTES = 1 << 20
_BYTES_PER_ROW = 8  # So that a batch of blank rows is bounded too.
_WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff"


class Row(NamedTuple):
    file: str
    line: int
    source: str
    target: str | None = None


@dataclass(frozen=True)
class Rows:
    """Columns are Arrow large strings without nulls. One column means monolingual text."""

    columns: tuple[pa.Array, ...]
    files: Array
    lines: Array

    @classmethod
    def of(cls, columns: Sequence[pa.Array], file: str, lines: Array) -> Self:
        return cls(tuple(columns), np.broadcast_to(np.array(file, object), len(lines)), lines)

    @classmethod
    def concat(cls, parts: Sequence["Rows"]) -> Self:
        columns = tuple(map(pa.concat_arrays, zip(*(part.columns for part in parts), strict=True)))
        return cls(columns, np.concatenate([p.files for p in parts]), np.concatenate([p.lines for p in parts]))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, span: slice) -> "Rows":
        return Rows(tuple(column[span] for column in self.columns), self.files[span], self.lines[span])

    def column(self, position: int) -> "Rows":
        return self.with_columns([self.columns[position]])

    def with_columns(self, columns: Sequence[pa.Array]) -> "Rows":
        return Rows(tuple(columns), self.files, self.lines)

    def take(self, positions: Array) -> "Rows":
        columns = tuple(take(column, positions) for column in self.columns)
        return Rows(columns, self.files[positions], self.lines[positions])

    def batches(self) -> Iterator["Rows"]:
        """The same rows in pieces of about `BATCH_BYTES`."""
        return (self[span] for span in _spans(np.sum([string_parts(c)[1] for c in self.columns], axis=0)))

    def to_list(self) -> list[Row]:
        return list(map(Row, self.files, self.lines.tolist(), *(column.to_pylist() for column in self.columns)))


@dataclass(frozen=True)
class TextRows:
    """Rows that are each any number of texts, as `strict` sees training data. A row may have none."""

    texts: pa.Array
    """Large strings without nulls. Row `i` has `texts[offsets[i] : offsets[i + 1]]`, and `offsets[0]` is 0."""
    offsets: Array
    fields: Array
    """For each text, the place of its field in `field_names`."""
    field_names: Sequence[str]
    files: Array
    lines: Array

    @classmethod
    def of(cls, rows: Rows) -> Self:
        width, count = len(rows.columns), len(rows)
        order = np.arange(width * count).reshape(width, count).T.ravel()
        texts = take(pa.concat_arrays(list(rows.columns)), order) if width > 1 else rows.columns[0]
        names = ("source", "target") if width == 2 else ("text",)
        return cls(texts, np.arange(count + 1) * width, np.tile(np.arange(width), count), names, rows.files, rows.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, span: slice) -> "TextRows":
        start, stop, _ = span.indices(len(self))
        texts = slice(self.offsets[start], self.offsets[stop])
        offsets = self.offsets[start : stop + 1] - texts.start
        return TextRows(
            self.texts[texts], offsets, self.fields[texts], self.field_names, self.files[span], self.lines[span]
        )

    def batches(self, parts: int = 1) -> Iterator["TextRows"]:
        """The same rows in pieces of about `BATCH_BYTES`, or this many times smaller."""
        return (self[span] for span in _spans(parts * string_parts(self.texts)[1][self.offsets]))


def pieces(strings: pa.Array) -> list[pa.Array]:
    """At least one piece, of about `BATCH_BYTES` each."""
    return [strings[span] for span in _spans(string_parts(strings)[1])] or [strings]


def _spans(byte_offsets: Array) -> Iterator[slice]:
    sizes = (byte_offsets - byte_offsets[0] + _BYTES_PER_ROW * np.arange(len(byte_offsets)))[:-1]
    # Even pieces, which may be half as large again: every scan has a fixed cost.
    total = int(sizes[-1]) + 1 if len(sizes) else 0
    count = round(total / BATCH_BYTES)
    cuts = np.flatnonzero(np.diff(sizes * count // max(total, 1), prepend=-1)).tolist()
    return (slice(start, end) for start, end in pairwise([*cuts, len(sizes)]))


def has_text(strings: pa.Array, ignored: str = "") -> Array:
    """Which strings hold more than whitespace and the `ignored` characters."""
    import pyarrow.compute as pc

    return byte_lengths(pc.utf8_trim(strings, _WHITESPACE + ignored)) > 0


def byte_lengths(strings: pa.Array) -> Array:
    return np.diff(string_parts(strings)[1])
