"""Every value of some rows, each with its row and its field. All formats are read into this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, arrow_strings, kernel, offsets_of, read_only, scratch, string_parts
from mi_kh_tulu.vectors import copy

FieldPath: TypeAlias = tuple[str, ...]
"""The names that lead to a value, such as `("messages", "content")`. A list adds no name."""


def dotted(path: FieldPath) -> str:
    return ".".join(path) or "text"


def numbered(column: int) -> str:
    """The name of a column, counted from 0, that has no other."""
    return f"column {column + 1}"


@dataclass(frozen=True)
class Leaves:
    """Value `i` is `data[starts[i] : ends[i]]`, so choosing among values copies no text. `rows` ascends."""

    data: Array
    starts: Array
    ends: Array
    rows: Array
    fields: Array
    """Places in `paths`."""
    paths: Sequence[FieldPath]

    @classmethod
    def of(cls, strings: pa.Array, rows: Array, path: FieldPath) -> Self:
        data, offsets = string_parts(strings)
        return cls(data, offsets[:-1], offsets[1:], rows, np.zeros(len(rows), np.int64), [path])

    @classmethod
    def merged(cls, parts: Sequence["Leaves"]) -> "Leaves":
        """In the order of their rows, and within a row in the order of `parts`."""
        if len(parts) == 1:
            return parts[0]
        paths = list(dict.fromkeys(path for part in parts for path in part.paths))
        parts = [part for part in parts if len(part)]
        if not parts:
            nothing = np.zeros(0, np.int64)
            return cls(read_only(b""), nothing, nothing, nothing, nothing, paths)
        data, shifts = parts[0].data, [0] * len(parts)
        if any(part.data is not data for part in parts):
            data, shifts = _joined_data(parts)
        places = {path: place for place, path in enumerate(paths)}
        whole = cls(
            data,
            np.concatenate([part.starts + shift for part, shift in zip(parts, shifts, strict=True)]),
            np.concatenate([part.ends + shift for part, shift in zip(parts, shifts, strict=True)]),
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.by_field(places.__getitem__, np.int64) for part in parts]),
            paths,
        )
        return whole[np.argsort(whole.rows, kind="stable")]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Array | slice) -> "Leaves":
        return Leaves(
            self.data, self.starts[chosen], self.ends[chosen], self.rows[chosen], self.fields[chosen], self.paths
        )

    def where(self, mask: Array) -> "Leaves":
        return self if mask.all() else self[np.flatnonzero(mask)]

    def by_field(self, function: Callable[[FieldPath], object], dtype: type = np.bool_) -> Array:
        """For each value, what `function` says of its field."""
        return np.array([function(path) for path in self.paths], dtype)[self.fields]

    def renamed(self, rename: Callable[[FieldPath], FieldPath]) -> "Leaves":
        """Fields that get the same name become one."""
        places: dict[FieldPath, int] = {}
        fields = self.by_field(lambda path: places.setdefault(rename(path), len(places)), np.int64)
        return replace(self, fields=fields, paths=list(places))

    def under(self, parents: Array, parent_paths: Sequence[FieldPath]) -> "Leaves":
        """With the path `parent_paths[parents[i]]` put before that of value `i`."""
        width = len(self.paths)
        pairs, fields = np.unique(parents * width + self.fields, return_inverse=True)
        paths = [parent_paths[pair // width] + self.paths[pair % width] for pair in pairs.tolist()]
        return replace(self, fields=fields, paths=paths)

    def paths_among(self, chosen: Array | slice) -> list[FieldPath]:
        return [self.paths[field] for field in np.flatnonzero(np.bincount(self.fields[chosen])).tolist()]

    def strings(self) -> pa.Array:
        return gathered(self.data, self.starts, self.ends)


def _joined_data(parts: Sequence[Leaves]) -> tuple[Array, list[int]]:
    """Only the stretch that each part uses is copied: a slice of an Arrow column shares the bytes of the whole."""
    spans = [(int(part.starts.min()), int(part.ends.max())) for part in parts]
    offsets = offsets_of(np.array([end - start for start, end in spans])).tolist()
    stretches = [part.data[start:end] for part, (start, end) in zip(parts, spans, strict=True)]
    data = np.concatenate(stretches, out=scratch(offsets[-1], np.uint8))
    return read_only(data.data), [offset - start for offset, (start, _) in zip(offsets, spans, strict=False)]


def gathered(data: Array, starts: Array, ends: Array) -> pa.Array:
    """Stretches of `data` as Arrow strings."""
    if len(starts) and np.array_equal(starts[1:], ends[:-1]):
        return arrow_strings(data[starts[0] : ends[-1]], np.append(starts, ends[-1]) - starts[0])
    offsets = offsets_of(ends - starts)
    out = scratch(offsets[-1], np.uint8)
    _copy(data, np.array(starts, np.int64), offsets, out)
    return arrow_strings(out, offsets)


def strings_of(texts: Sequence[str]) -> pa.Array:
    """Like `pa.array`, which would import pandas. Half a surrogate pair becomes a question mark."""
    encoded = [text.encode(errors="replace") for text in texts]
    return arrow_strings(b"".join(encoded), offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded))))


@kernel
def _copy(data: Array, starts: Array, offsets: Array, out: Array) -> None:
    for number in range(len(starts)):
        copy(data, out, starts[number], offsets[number], offsets[number + 1] - offsets[number])
