"""Split blocks of delimited text into records and cells, keeping line numbers and the stored bytes.

Arrow's CSV reader gives neither, and ends a row at a lone CR.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, arrow_strings, kernel, read_only, string_parts
from mi_kh_tulu.corpus.streams.blocks import CR, LF, Block
from mi_kh_tulu.corpus.streams.scanning import count_of, places_of
from mi_kh_tulu.corpus.values.leaves import Leaves, gathered
from mi_kh_tulu.rows import MAX_LINE_BYTES

QUOTE = 0x22
NONE = -1


class BadQuoteError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class Doubt(NamedTuple):
    """For text that may not be quoted at all: a quote that opens no well-formed cell is an ordinary character."""

    row_width: int | None = None
    """No cell goes on from one line of this many cells to another, nor past any line end if this is 1."""
    is_last_block: bool = False


class Records:
    """The complete records at the start of a block. A quoted cell may run on into `rest`."""

    def __init__(self, block: Block, delimiter: str, quoted: bool, doubt: Doubt | None = None) -> None:
        self.block = block
        self._data = data = read_only(block.data if block.data.endswith(b"\n") else block.data + b"\n")
        marks = _marks(data, delimiter.encode())
        ends_line = data[marks] == LF
        newlines = marks[ends_line]
        self.quoted = quoted and b'"' in block.data
        self.has_stray_quote, self.hides_separators = False, False
        self.wrapped = np.zeros(len(marks), np.bool_)
        """For each cell, whether it had quotes around it."""
        if self.quoted:
            separates, walls = np.ones(len(marks), np.bool_), _walls(ends_line, doubt)
            is_last = bool(doubt and doubt.is_last_block)
            self.has_stray_quote, bad = _mark_quoted(data, marks, separates, self.wrapped, walls, bool(doubt), is_last)
            if bad != NONE:
                raise BadQuoteError(block.first_line + int(np.searchsorted(newlines, bad)))
            marks, ends_line, self.wrapped = marks[separates], ends_line[separates], self.wrapped[separates]
            self.hides_separators = not separates.all()
        self._first_cells = np.concatenate([[0], np.flatnonzero(ends_line) + 1])
        gaps = 1 if len(delimiter) == 1 else np.where(ends_line, 1, len(delimiter))
        self._starts, self._ends = np.concatenate([[0], marks + gaps]), marks
        self.widths = np.diff(self._first_cells)
        self.offsets = np.minimum(self._starts[self._first_cells], len(block.data))
        before = np.searchsorted(newlines, self.offsets) if self.hides_separators else np.arange(len(self.offsets))
        self.lines = block.first_line + before[:-1]
        self.rest = Block(block.data[self.offsets[-1] :], block.first_line + int(before[-1]))

    def __len__(self) -> int:
        return len(self.widths)

    def __setstate__(self, state: dict[str, Array]) -> None:
        self.__dict__ = state | {"_data": read_only(state["_data"].data)}

    @property
    def stored(self) -> pa.Array:
        return arrow_strings(self.block.data, self.offsets)

    def raw_cells(self) -> Leaves:
        """With their quotes. Each cell's field is its column, and has no name yet."""
        count = self._first_cells[-1]
        rows = np.repeat(np.arange(len(self)), self.widths)
        starts, ends = self._starts[:count], self._ends[:count]
        return Leaves(
            self._data, starts, self._without_cr(starts, ends), rows, np.arange(count) - self._first_cells[rows], []
        )

    def cells(self) -> Leaves:
        cells = self.raw_cells()
        return _unwrapped(cells, self.wrapped[: len(cells)])

    def column(self, position: int) -> tuple[pa.Array, Array]:
        """One cell of each record, empty where the record is too short, and which of them were quoted."""
        numbers, exists = self._first_cells[:-1] + np.minimum(position, self.widths - 1), self.widths > position
        starts, wrapped = self._starts[numbers], self.wrapped[numbers] & exists
        ends = self._without_cr(starts, np.where(exists, self._ends[numbers], starts))
        return _unwrapped(Leaves(self._data, starts, ends, numbers, numbers, []), wrapped).strings(), wrapped

    def head(self, count: int) -> list[list[str]]:
        first_cells = self._first_cells[: count + 1].tolist()
        cells = self.cells()[: first_cells[-1]].strings().to_pylist()
        return [cells[first_cells[record] : first_cells[record + 1]] for record in range(len(first_cells) - 1)]

    def _without_cr(self, starts: Array, ends: Array) -> Array:
        if b"\r" not in self.block.data:
            return ends
        return ends - ((ends > starts) & (self._data[ends - 1] == CR) & (self._data[ends] == LF))  # type: ignore[no-any-return]


def _marks(data: Array, delimiter: bytes) -> Array:
    """Where each line end and delimiter starts."""
    marks = places_of(data, delimiter[0], LF)
    if len(delimiter) == 1:
        return marks
    for shift in range(1, len(delimiter)):
        marks = marks[(data[marks] == LF) | (data.take(marks + shift, mode="clip") == delimiter[shift])]
    is_delimiter = data[marks] != LF
    overlaps = (np.diff(marks) < len(delimiter)) & is_delimiter[1:] & is_delimiter[:-1]
    return marks[~np.append(False, overlaps)]  # type: ignore[no-any-return]


def _walls(ends_line: Array, doubt: Doubt | None) -> Array:
    """The marks that no quoted cell may hide."""
    walls = np.zeros(len(ends_line), np.bool_)
    if doubt and doubt.row_width:
        newlines = np.flatnonzero(ends_line)
        is_full = np.diff(newlines, prepend=-1) == doubt.row_width
        walls[newlines] = (is_full & np.append(is_full[1:], False)) | (doubt.row_width == 1)
    return walls


def _unwrapped(cells: Leaves, wrapped: Array) -> Leaves:
    if not wrapped.any():
        return cells
    starts, ends = cells.starts + wrapped, cells.ends - wrapped
    inner = gathered(cells.data, starts[wrapped], ends[wrapped])
    if not count_of(string_parts(inner)[0], QUOTE):
        return replace(cells, starts=starts, ends=ends)
    import pyarrow.compute as pc

    data, offsets = string_parts(pc.replace_substring(inner, '""', '"'))
    starts[wrapped], ends[wrapped] = offsets[:-1] + len(cells.data), offsets[1:] + len(cells.data)
    return replace(cells, data=read_only(np.concatenate([cells.data, data]).data), starts=starts, ends=ends)


def split(
    blocks: Iterable[Block], delimiter: str, quoted: bool, doubt: Doubt | None = None, longest: int = MAX_LINE_BYTES
) -> Iterator[Records]:
    rest = Block(b"", 1)
    for block in chain(blocks, [None]):
        if block:
            joined = Block(rest.data + block.data, rest.first_line) if rest.data else block
            records = Records(joined, delimiter, quoted, doubt)
            rest = records.rest
            if len(records):
                yield records
        if rest.data and (block is None or len(rest.data) > longest):
            if doubt is None:
                raise BadQuoteError(rest.first_line)
            yield Records(rest, delimiter, quoted, doubt._replace(is_last_block=True))
            rest = Block(b"", 1)


@kernel
def _mark_quoted(
    data: Array, marks: Array, separates: Array, wrapped: Array, walls: Array, is_in_doubt: bool, is_last_block: bool
) -> tuple[bool, int]:
    """Clear `separates` for the marks inside quoted cells, and set `wrapped` for the marks that end them.

    Returns whether an unquoted cell holds a quote, and where the first quoted cell that goes on past its closing
    quote begins.
    """
    has_stray, start, mark = False, 0, 0
    while mark < len(marks):
        if data[start] == QUOTE:
            at, last, hides_wall = start + 1, mark, False
            while at < len(data) and (data[at] != QUOTE or data[at + 1] == QUOTE):
                at += 1 + (data[at] == QUOTE)
            while last < len(marks) and marks[last] < at:
                hides_wall |= walls[last]
                last += 1
            if last == len(marks):
                if not (hides_wall or is_last_block):
                    for hidden in range(mark, last):
                        separates[hidden] = False
                    break
            elif not hides_wall and (marks[last] == at + 1 or (data[at + 1] == CR and data[at + 2] == LF)):
                for hidden in range(mark, last):
                    separates[hidden] = False
                mark, wrapped[last] = last, True
            elif not is_in_doubt:
                return has_stray, start
        if not (wrapped[mark] or has_stray):
            for byte in data[start : marks[mark]]:
                has_stray |= byte == QUOTE
        start = marks[mark] + 1
        mark += 1
    return has_stray, NONE
