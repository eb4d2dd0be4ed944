"""Split blocks of delimited text into records and cells, keeping line numbers and the stored bytes.

Arrow's CSV reader gives neither, and ends a row at a lone CR.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, arrow_strings, kernel, read_only, scratch, take
from mi_kh_tulu.corpus.input_file import LF, Block
from mi_kh_tulu.rows import MAX_LINE_BYTES

CR, QUOTE = 0x0D, 0x22
NONE = -1


class BadQuoteError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class Records:
    """The complete records at the start of a block. A quoted cell may run on into `rest`."""

    def __init__(self, block: Block, delimiter: str, quoted: bool) -> None:
        self.block = block
        self._data = data = read_only(block.data if block.data.endswith(b"\n") else block.data + b"\n")
        is_mark = np.equal(data, LF, out=scratch(len(data), np.bool_))
        is_mark |= np.equal(data, ord(delimiter), out=scratch(len(data), np.bool_))
        marks = np.flatnonzero(is_mark)
        newlines = marks[data[marks] == LF]
        self.quoted = quoted = quoted and b'"' in block.data
        self.has_stray_quote, self.hides_separators = False, False
        if quoted:
            separates = np.ones(len(marks), np.bool_)
            self.has_stray_quote, bad = _mark_quoted(data, marks, separates)
            if bad != NONE:
                raise BadQuoteError(block.first_line + int(np.searchsorted(newlines, bad)))
            marks, self.hides_separators = marks[separates], not separates.all()
        self._first_cells = np.concatenate([[0], np.flatnonzero(data[marks] == LF) + 1])
        self._starts, self._ends = np.concatenate([[0], marks + 1]), marks
        self.widths = np.diff(self._first_cells)
        self.offsets = np.minimum(self._starts[self._first_cells], len(block.data))
        before = np.searchsorted(newlines, self.offsets) if self.hides_separators else np.arange(len(self.offsets))
        self.lines = block.first_line + before[:-1]
        self.rest = Block(block.data[self.offsets[-1] :], block.first_line + int(before[-1]))

    def __len__(self) -> int:
        return len(self.widths)

    @property
    def stored(self) -> pa.Array:
        return arrow_strings(self.block.data, self.offsets)

    def column(self, position: int) -> tuple[pa.Array, Array]:
        """One cell of each record, empty where the record is too short, and which of them were quoted."""
        return self._cells(self._first_cells[:-1] + np.minimum(position, self.widths - 1), self.widths > position)

    def head(self, count: int) -> list[list[str]]:
        first_cells = self._first_cells[: count + 1].tolist()
        cells = self._cells(np.arange(first_cells[-1]), True)[0].to_pylist()
        return [cells[first_cells[record] : first_cells[record + 1]] for record in range(len(first_cells) - 1)]

    def _cells(self, numbers: Array, exists: Array | bool) -> tuple[pa.Array, Array]:
        starts = self._starts[numbers]
        ends = np.where(exists, self._ends[numbers], starts)
        ends -= (ends > starts) & (self._data[ends - 1] == CR) & (self._data[ends] == LF)
        wrapped = (ends > starts) & (self._data[starts] == QUOTE) & self.quoted
        # Every other string of this array is a cell, and the rest are what lies between them.
        spans = arrow_strings(
            self._data, np.append(np.stack([starts + wrapped, ends - wrapped], axis=1), len(self._data))
        )
        cells = take(spans, np.arange(0, len(spans), 2))
        return (_unescaped(cells, wrapped) if wrapped.any() else cells), wrapped


def _unescaped(cells: pa.Array, wrapped: Array) -> Any:
    import pyarrow.compute as pc

    rows = np.flatnonzero(wrapped)
    chosen = np.arange(len(cells))
    chosen[rows] = len(cells) + np.arange(len(rows))
    return take(pa.concat_arrays([cells, pc.replace_substring(take(cells, rows), '""', '"')]), chosen)


def split(blocks: Iterable[Block], delimiter: str, quoted: bool) -> Iterator[Records]:
    rest = Block(b"", 1)
    for block in blocks:
        records = Records(Block(rest.data + block.data, rest.first_line) if rest.data else block, delimiter, quoted)
        rest = records.rest
        if len(rest.data) > MAX_LINE_BYTES:
            break
        if len(records):
            yield records
    if rest.data:
        raise BadQuoteError(rest.first_line)


@kernel
def _mark_quoted(data: Array, marks: Array, separates: Array) -> tuple[bool, int]:
    """Clear `separates` for the marks inside quoted cells.

    Returns whether an unquoted cell holds a quote, and where the first quoted cell that goes on past its closing
    quote begins.
    """
    has_stray, start, mark = False, 0, 0
    while mark < len(marks):
        if data[start] == QUOTE:
            at = start + 1
            while at < len(data) and (data[at] != QUOTE or data[at + 1] == QUOTE):
                at += 1 + (data[at] == QUOTE)
            while mark < len(marks) and marks[mark] < at:
                separates[mark] = False
                mark += 1
            if mark == len(marks):
                break
            if marks[mark] != at + 1 and not (data[at + 1] == CR and data[at + 2] == LF):
                return has_stray, start
        else:
            for byte in data[start : marks[mark]]:
                has_stray |= byte == QUOTE
        start = marks[mark] + 1
        mark += 1
    return has_stray, NONE
