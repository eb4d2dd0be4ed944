"""TSV, CSV, and lines with a separator such as ` ||| `."""

import codecs
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Self

import numpy as np

from mi_kh_tulu.arrays import Array, take
from mi_kh_tulu.corpus.base import PIECE_BYTES, FileCorpus
from mi_kh_tulu.corpus.cells.cell_texts import CellReader
from mi_kh_tulu.corpus.cells.dialect import Dialect, csv_dialect, first_lines
from mi_kh_tulu.corpus.cells.layout import PairLayout, TextLayout, pair_layout, rows_above
from mi_kh_tulu.corpus.cells.quoting import is_surely_quoted, may_wrap_cells, tsv_records
from mi_kh_tulu.corpus.cells.records import BadQuoteError, Doubt, Records, split
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.chunks import Chunk, Stored, TextChunk
from mi_kh_tulu.corpus.streams.blocks import Block
from mi_kh_tulu.corpus.streams.byte_range import ByteRange, byte_ranges
from mi_kh_tulu.corpus.values.texts import LONGEST_ROW, MAX_TEXT_BYTES
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows, has_text


class Delimited(FileCorpus):
    _cell_reader: CellReader | None = None
    _header_line = 0

    def _dialect(self, start: bytes | None = None) -> Dialect:
        if self.format == "tsv":
            return Dialect("\t")
        return csv_dialect(self.file, first_lines(self.file) if start is None else start, self.options)

    def _title(self, separator: str) -> str:
        return "TSV" if self.format == "tsv" else f"CSV separated by {separator!r}"

    def _is_quoted(self, separator: str) -> bool:
        return self.options.quoting is not False and len(separator) == 1

    def _checking_quotes(self, records: Iterator[Records]) -> Iterator[Records]:
        try:
            yield from records
        except BadQuoteError as error:
            raise self.file.error(
                error.line,
                "a quoted cell is not closed, or goes on after its closing quote. "
                f"If quotes are ordinary text in this file, use {self.options.spell('quoting', False)}",
            ) from None

    def chunks(self) -> Iterator[Chunk]:
        separator, _, question = self._dialect()
        if question:
            raise InputError(f"{self.name}: {question}")
        if self.format == "tsv" and self.options.quoting is None:
            blocks = tsv_records(self.file.blocks())
        else:
            blocks = self._checking_quotes(split(self.file.blocks(), separator, self._is_quoted(separator)))
        first = next(blocks, None)
        if first is None:
            self.description = "empty"
            return
        head = first.head(HEAD_ROWS)
        layout = pair_layout(self.name, _without_hint(head, separator), self.options, is_sheet=self.format == "csv")
        first_row = max(layout.first_row, int(_is_hint(head[0], separator)))
        self.above, self.choices = rows_above(self.name, head[:first_row], first.lines.tolist()), [layout.choice]
        self.description = f"{self._title(separator)}, {layout.description}"
        for records in chain([first], blocks):
            start = first_row if records is first else 0
            self._check_widths(records, separator, layout, start)
            layout.choice.watch(partial(_sample, records, start))
            cells, wrapped = zip(*map(records.column, layout.choice.picks), strict=True)
            if records.quoted and self.format == "tsv":
                self.description = f"TSV with quoted cells, {layout.description}"
            rows = Rows.of([column[start:] for column in cells], self.name, records.lines[start:])
            before = self._bom(records) + records.block.data[: records.offsets[start]]
            unwrapped = tuple(marks[start:] for marks in wrapped) if self.format == "tsv" else ()
            yield Chunk(rows, (Stored(records.block.data, records.offsets[start:], before),), unwrapped)

    def _bom(self, records: Records) -> bytes:
        return codecs.BOM_UTF8 if self.file.has_bom and records.block.first_line == 1 else b""

    def _check_widths(self, records: Records, separator: str, layout: PairLayout, start: int) -> None:
        odd = np.flatnonzero(records.widths != layout.width)
        odd, expected = odd[odd >= start], layout.width
        if len(odd):
            odd = odd[has_text(take(records.stored, odd), separator + ('"' if records.quoted else ""))]
        for column in layout.must_stay_empty:
            if not len(odd):
                odd, expected = np.flatnonzero(has_text(records.column(column)[0])), len(layout.choice.picks)
        if not len(odd):
            return
        found, line = records.widths[odd[0]], int(records.lines[odd[0]])
        name = "tab" if separator == "\t" else repr(separator)
        fixes = [f"look for a {name} too {'many' if found > expected else 'few'}"]
        if expected == 1:
            fixes.append(f"use {self.options.spell('format', 'text')} for one sentence a line")
        elif self.options.spelling.can_skip_lines:
            fixes.append(f"leave the line out with {self.options.spell('skip_lines', [line])}")
        if b'"' in records.block.data[records.offsets[odd[0]] : records.offsets[odd[0] + 1]]:
            fixes.append(f"use {self.options.spell('quoting', not records.quoted)}")
        raise self.file.error(line, f"{found} column(s) where the others have {expected}; {', or '.join(fixes)}")

    def _reader(self) -> CellReader:
        """Made from the file's first lines, once for all its pieces."""
        if self._cell_reader is None:
            start = first_lines(self.file)
            dialect = self._dialect(start)
            quoted = self._is_quoted(dialect.separator)
            doubt = Doubt() if quoted and self.options.quoting is None else None
            is_unsure = (
                doubt is not None and (self.format == "tsv" or bool(dialect.question)) and not is_surely_quoted(start)
            )
            head, lines = _head(start, dialect.separator, quoted, spans_lines=not is_unsure)
            layout = TextLayout.of(
                self.name, _without_hint(head, dialect.separator), self.options, is_sheet=self.format == "csv"
            )
            self._header_line = lines[layout.header.row] if layout.header else 0
            doubt = Doubt(layout.width) if is_unsure else doubt
            self._cell_reader = CellReader(self.name, dialect, layout, quoted, doubt)
            self.description = f"{self._title(dialect.separator)}, {layout.description}"
        return self._cell_reader

    def text_chunks(self) -> Iterator[TextChunk]:
        reader = self._reader()
        blocks = split(
            self.file.blocks(LONGEST_ROW), reader.dialect.separator, reader.quoted, reader.doubt, MAX_TEXT_BYTES
        )
        header_line = 0 if isinstance(self.file, ByteRange) and self.file.start else self._header_line
        for records in self._checking_quotes(blocks):
            header_row = _place_of(header_line, records.lines)
            stored = Stored(records.block.data, records.offsets, self._bom(records))
            self.line_count = records.rest.first_line - 1
            yield TextChunk(partial(reader.texts, records, header_row), (stored,), doubtful_header=header_row)

    def pieces(self, size: int = PIECE_BYTES) -> list[Self]:
        if self.file.size < size:
            return [self]
        reader = self._reader()
        width = reader.doubt.row_width if reader.doubt else None
        if reader.quoted and not width:
            return [self]  # Any line end may lie within a quoted cell.
        can_cut = partial(_are_full, reader.dialect.separator.encode(), width) if width and width > 1 else None
        return self._reading_from(byte_ranges(self.file, size, can_cut))


def _head(start: bytes, separator: str, quoted: bool, *, spans_lines: bool) -> tuple[list[list[str]], Sequence[int]]:
    """The cells of the first rows, and their lines."""
    if not quoted or not may_wrap_cells(start, separator):
        lines = start.decode().split("\n", HEAD_ROWS)[:HEAD_ROWS]
        return [line.removesuffix("\r").split(separator) for line in lines], range(1, HEAD_ROWS + 1)
    records = Records(Block(start, 1), separator, quoted, Doubt(None if spans_lines else 1, is_last_block=True))
    return records.head(HEAD_ROWS), records.lines.tolist()


def _are_full(separator: bytes, width: int, *lines: bytes) -> bool:
    return all(line.count(separator) == width - 1 for line in lines)


def _place_of(line: int, lines: Array) -> int | None:
    place = int(np.searchsorted(lines, line))
    return place if place < len(lines) and lines[place] == line else None


def _is_hint(cells: list[str], separator: str) -> bool:
    return separator.join(cells).lower() == f"sep={separator}"


def _without_hint(head: list[list[str]], separator: str) -> list[list[str]]:
    return [[], *head[1:]] if head and _is_hint(head[0], separator) else head


def _sample(records: Records, start: int, column: int) -> list[str]:
    cells = records.column(column)[0][start:]
    return take(cells, np.flatnonzero(has_text(cells))[:HEAD_ROWS]).to_pylist()  # type: ignore[no-any-return]
