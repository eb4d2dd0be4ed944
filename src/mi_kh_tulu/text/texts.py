"""Many strings as spans of one array of code points, the layout that the compiled loops read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, arrow_strings, kernel, offsets_of, scratch, signed, string_parts, unsigned
from mi_kh_tulu.caching import computed_once
from mi_kh_tulu.vectors import BYTES, CHUNK, SET_PLACES, bytes_within, copy, count_bits, lowest_bit, pick_points

SPACE = 0x20
_SPARE = 8
"""Decoded text is followed by free room of this fraction of its bytes, for `extended`."""


@dataclass(frozen=True)
class Texts:
    """String `i` is `points[starts[i]:ends[i]]`. Spans may leave gaps, overlap and come in any order."""

    points: Array
    starts: Array
    ends: Array

    @classmethod
    def from_arrow(cls, strings: pa.Array) -> Self:
        """Decode a large string array, which must be valid UTF-8 without nulls."""
        data, offsets = string_parts(strings)
        size = int(offsets[-1] - offsets[0])
        points = scratch(size + size // _SPARE + 2 * BYTES, np.uint32)
        _decode(data, offsets, SET_PLACES, np.zeros(2 * BYTES, np.uint8), np.empty(BYTES, np.uint32), points)
        return cls(points[: offsets[-1] + size // _SPARE], offsets[:-1], offsets[1:])

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> Self:
        offsets = offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
        return cls(np.frombuffer(bytearray("".join(strings), "utf-32-le"), np.uint32), offsets[:-1], offsets[1:])

    @classmethod
    def concat(cls, parts: Sequence["Texts"]) -> Self:
        """One after another, in an array of their own."""
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        points, written = scratch(offsets[-1], np.uint32), 0
        for part in parts:
            _gather(part.parts, points[written:])
            written += int(part.lengths.sum())
        return cls(points, offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def parts(self) -> tuple[Array, Array, Array]:
        return self.points, self.starts, self.ends

    @property
    def lengths(self) -> Array:
        return self.ends - self.starts

    @computed_once
    def sketch(self) -> Array:
        """A byte for each code point: ASCII as it is, and otherwise 0x80 with the last seven bits.

        That tells the letters of a script apart, in a quarter of the room. A vector may be read from any place.
        """
        used = int(self.ends.max(initial=0))
        sketch = scratch(used + 2 * BYTES, np.uint8)
        _sketch(self.points[:used], sketch)
        return sketch

    @property
    def sketched(self) -> tuple[Array, Array, Array]:
        return self.sketch, self.starts, self.ends

    @computed_once
    def token_counts(self) -> Array:
        counts = np.empty(len(self), np.int64)
        _count_tokens(self.sketched, counts)
        return counts

    def within(self, starts: Array, ends: Array) -> "Texts":
        """Spans that lie within these. They share the sketch, if it has been made."""
        spans = Texts(self.points, starts, ends)
        if "sketch" in vars(self):
            vars(spans)["sketch"] = self.sketch
        return spans

    def take(self, rows: Array) -> "Texts":
        return self.within(self.starts[rows], self.ends[rows])

    def only(self, wanted: Array) -> "Texts":
        """The same rows, empty where `wanted` is false."""
        return self.within(self.starts, np.where(wanted, self.ends, self.starts))

    def _beside(self, others: "Texts") -> tuple["Texts", "Texts"]:
        """Both in one array: if there is room, this one, of which no other texts may be using the rest."""
        used, offsets = int(self.ends.max(initial=0)), offsets_of(others.lengths)
        if used + offsets[-1] > len(self.points):
            both = Texts.concat([self, others])
            return both.take(np.arange(len(self))), both.take(np.arange(len(self), len(both)))
        _gather(others.parts, self.points[used:])
        return self, Texts(self.points, offsets[:-1] + used, offsets[1:] + used)

    def extended(self, others: "Texts") -> "Texts":
        """With more rows. The points behind the last of these must be this object's own."""
        old, new = self._beside(others)
        return Texts(old.points, np.append(old.starts, new.starts), np.append(old.ends, new.ends))

    def replace(self, rows: Array, others: "Texts") -> "Texts":
        """With other text in these rows. As for `extended`, the points must be this object's own."""
        old, new = self._beside(others)
        starts, ends = old.starts.copy(), old.ends.copy()
        starts[rows], ends[rows] = new.starts, new.ends
        return Texts(old.points, starts, ends)

    def compacted(self) -> "Texts":
        """The same strings in an array of their own, so that the rest of the points can be freed."""
        return Texts.concat([self])

    def to_arrow(self) -> pa.Array:
        data, offsets = scratch(4 * self.lengths.sum(), np.uint8), np.zeros(len(self) + 1, np.int64)
        _encode(self.parts, data, offsets)
        return arrow_strings(data[: offsets[-1]].copy(), offsets)

    def to_strings(self) -> list[str]:
        return cast(list[str], self.to_arrow().to_pylist())

    def tokens(self) -> tuple["Texts", Array]:
        """The tokens of all rows, which single spaces separate, and the offset of each row's first token."""
        room = (self.lengths.sum() + len(self)) // 2 + 1  # The part that is not used is never touched.
        starts, ends, offsets = scratch(room, np.int64), scratch(room, np.int64), np.zeros(len(self) + 1, np.int64)
        _split(self.sketched, starts, ends, offsets)
        return self.within(starts[: offsets[-1]], ends[: offsets[-1]]), offsets


Parts = tuple[Array, Array, Array]


@kernel
def _point(data: Array, at: int) -> int:
    """The code point that begins at this byte, if any does. Without branches, so that a loop of it is vectorised."""
    first = signed(data[at])
    two = first << 6 | data[at + 1] & 63
    three = two << 6 | data[at + 2] & 63
    four = three << 6 | data[at + 3] & 63
    short, long = first if first < 0x80 else two & 0x7FF, three & 0xFFFF if first < 0xF0 else four & 0x1FFFFF
    return int(short if first < 0xE0 else long)


@kernel
def _decode(data: Array, offsets: Array, places: Array, padded: Array, block: Array, points: Array) -> None:
    """Turn byte offsets into code point offsets, in place."""
    written = row = 0
    for start in range(offsets[0], offsets[-1] + 1, BYTES):
        part = data[start:]
        if len(part) < len(padded):
            for at in range(len(part)):
                padded[at] = part[at]
            part = padded
        firsts = ~bytes_within(part, 0, 0x80, 0xBF)
        while row < len(offsets) and offsets[row] < start + BYTES:
            offsets[row], row = written + count_bits(firsts & (1 << offsets[row] - start) - 1), row + 1
        if bytes_within(part, 0, 0x80, 0xFF):
            for at in range(BYTES):
                block[at] = _point(part, at)
            for at in range(0, BYTES, CHUNK):
                pick_points(places, block, points, firsts >> at & 0xFF, at, written)
                written += count_bits(firsts >> at & 0xFF)
        else:
            for at in range(len(block)):  # A constant length would be unrolled, and then not vectorised.
                points[unsigned(written + at)] = part[at]
            written += BYTES


@kernel
def _encode(texts: Parts, data: Array, offsets: Array) -> None:
    points, starts, ends = texts
    written = 0
    for row in range(len(starts)):
        for point in points[starts[row] : ends[row]]:
            if point < 0x80:
                data[unsigned(written)] = point
                written += 1
                continue
            size = 2 + (point >= 0x800) + (point >= 0x10000)
            data[unsigned(written)] = 0xF00 >> size | point >> 6 * (size - 1)
            for byte in range(1, size):
                data[unsigned(written + byte)] = 0x80 | point >> 6 * (size - 1 - byte) & 63
            written += size
        offsets[row + 1] = written


@kernel
def _gather(texts: Parts, out: Array) -> None:
    points, starts, ends = texts
    written = 0
    for row in range(len(starts)):
        copy(points, out, starts[row], written, ends[row] - starts[row])
        written += ends[row] - starts[row]


@kernel
def _sketch(points: Array, sketch: Array) -> None:
    for at in range(len(points)):
        sketch[at] = np.uint8(points[at]) | np.uint8(0x80 if points[at] >= 0x80 else 0)


@kernel
def places_of(sketch: Array, at: int, end: int, character: int) -> int:
    """A bit for each of up to `BYTES` places, from `at` and before `end`, that has this ASCII character."""
    return int(bytes_within(sketch, at, character, character) & (-1 if end - at >= BYTES else ~(-1 << end - at)))


@kernel
def _count_tokens(texts: Parts, counts: Array) -> None:
    sketch, starts, ends = texts
    for row in range(len(starts)):
        count = signed(ends[row] > starts[row])
        for at in range(starts[row], ends[row], BYTES):
            count += count_bits(places_of(sketch, at, ends[row], SPACE))
        counts[row] = count


@kernel
def _split(texts: Parts, token_starts: Array, token_ends: Array, offsets: Array) -> None:
    sketch, starts, ends = texts
    count = 0
    for row in range(len(starts)):
        token_starts[unsigned(count)], end = starts[row], ends[row]
        for at in range(starts[row], end, BYTES):
            spaces = places_of(sketch, at, end, SPACE)
            while spaces:
                token_ends[unsigned(count)] = space = at + lowest_bit(spaces)
                token_starts[unsigned(count + 1)], spaces, count = space + 1, spaces & spaces - 1, count + 1
        token_ends[unsigned(count)] = end
        count += end > starts[row]
        offsets[row + 1] = count
