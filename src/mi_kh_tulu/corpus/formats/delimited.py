"""TSV, CSV and one-column text."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, take
from mi_kh_tulu.corpus.base import Chunk, Corpus, Kept
from mi_kh_tulu.corpus.columns import HEAD_ROWS, Layout, find_layout, pick_columns
from mi_kh_tulu.corpus.dialect import csv_separator, tsv_records
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.records import BadQuoteError, Records, split
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows, has_text


class Delimited(Corpus):
    def __init__(self, file: InputFile, options: ReadOptions, format: str) -> None:
        super().__init__(file.name, [file], options)
        self.format, self._file = format, file
        self._delimiter = csv_separator(file, options) if format == "csv" else {"tsv": "\t", "text": "\n"}[format]
        self._preamble = b""

    def _records(self) -> Iterator[Records]:
        blocks, quoting = self._file.blocks(), self.options.quoting
        try:
            if self.format == "tsv" and quoting is None:
                yield from tsv_records(blocks)
            else:
                yield from split(blocks, self._delimiter, self.format != "text" and quoting is not False)
        except BadQuoteError as error:
            raise InputError(
                f"{self.name}, line {error.line}: a quoted cell is not closed, or goes on after its closing quote. "
                f"If quotes are ordinary text in this file, use {self.options.spell('quoting', False)}"
            ) from None

    def chunks(self) -> Iterator[Chunk]:
        blocks = self._records()
        first = next(blocks, None)
        if first is None:
            self.description = "empty"
            return
        layout = self._layout(first)
        self._preamble = codecs.BOM_UTF8 * self._file.has_bom + first.block.data[: first.offsets[layout.first_row]]
        kind = {"tsv": "TSV", "csv": f"CSV separated by {self._delimiter!r}", "text": "text"}[self.format]
        self.description = f"{kind}, {layout.description}"
        for records in chain([first], blocks):
            start = layout.first_row if records is first else 0
            self._check_widths(records, layout, start)
            cells, wrapped = zip(*map(records.column, layout.picks), strict=True)
            if records.quoted and self.format == "tsv":
                self.description = f"{kind} with quoted cells, {layout.description}"
            rows = Rows.of([column[start:] for column in cells], self.name, records.lines[start:])
            unwrapped = tuple(marks[start:] for marks in wrapped) if self.format == "tsv" else ()
            yield Chunk(rows, (records.stored[start:],), unwrapped)

    def _layout(self, records: Records) -> Layout:
        if self.format == "text":
            picks = pick_columns(self.name, [""], [0], self.options)
            start = min(int(bool(self.options.header)), len(records))
            return Layout(start, 1, picks, (), "one sentence a line" + ", first line skipped" * start)
        head = records.head(HEAD_ROWS)
        has_hint = self._delimiter.join(head[0]).lower() == f"sep={self._delimiter}"
        layout = find_layout(self.name, [[]] * has_hint + head[has_hint:], self.options, is_sheet=self.format == "csv")
        return replace(layout, first_row=max(layout.first_row, int(has_hint)))

    def _check_widths(self, records: Records, layout: Layout, start: int) -> None:
        odd = np.flatnonzero(records.widths != layout.width)
        odd = _with_text(records.stored, odd[odd >= start], self._delimiter + '"' * records.quoted)
        expected = layout.width
        for column in layout.unused:
            if not len(odd):
                odd, expected = np.flatnonzero(has_text(records.column(column)[0])), len(layout.picks)
        if len(odd):
            separator = "tab" if self._delimiter == "\t" else repr(self._delimiter)
            found = records.widths[odd[0]]
            fixes = [f"look for a {separator} too {'many' if found > expected else 'few'}"]
            if expected == 1:
                fixes.append(f"use {self.options.spell('format', 'text')} for one sentence a line")
            elif self.options.flag_prefix is None:
                fixes.append(
                    f"leave the line out with {self.options.spell('skip_lines', [int(records.lines[odd[0]])])}"
                )
            if b'"' in records.block.data[records.offsets[odd[0]] : records.offsets[odd[0] + 1]]:
                fixes.append(f"use {self.options.spell('quoting', not records.quoted)}")
            raise InputError(
                f"{self.name}, line {records.lines[odd[0]]}: {found} column(s) where the others have {expected}; "
                + ", or ".join(fixes)
            )

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        outputs[0].write(self._preamble)
        super().write(kept, outputs)


def _with_text(stored: pa.Array, records: Array, ignored: str) -> Array:
    return records[has_text(take(stored, records), ignored)] if len(records) else records
