"""Files with a sentence and its translations on the same line."""

import codecs
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, string_parts, take
from mi_kh_tulu.corpus.base import Corpus
from mi_kh_tulu.corpus.cells.header import filled_rows, usual_width
from mi_kh_tulu.corpus.cells.records import Records
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.choosing.contents import TEXT, content_of
from mi_kh_tulu.corpus.chunks import Chunk, Fields, Stored, TextChunk
from mi_kh_tulu.corpus.formats.table import suffix_of
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, numbered
from mi_kh_tulu.corpus.values.texts import LONGEST_ROW, Wanted, text_rows, wanted_fields
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import MAX_LINE_BYTES, Row, Rows, TextRows, byte_lengths, has_text
from mi_kh_tulu.text import named_language


class Aligned(Corpus):
    format = "aligned"

    def __init__(self, files: Sequence[InputFile], options: ReadOptions) -> None:
        super().__init__(",".join(file.name for file in files), files, options)
        if options.header or options.quoting or options.format not in (None, "text"):
            raise InputError(f"{self.name}: line-aligned files are plain text, with no format, header or quoting")
        self._order = -1 if options.columns and options.columns[0] == 2 else 1
        self.description = f"{'two' if len(files) == 2 else len(files)} line-aligned files"

    @property
    def languages(self) -> tuple[str | None, ...]:
        named = [named_language(suffix_of(file.name)[1:] or PurePath(file.name).name) for file in self.files]
        return self.options.languages or tuple(known.code if known else None for known in named[:: self._order])

    def chunks(self) -> Iterator[Chunk]:
        is_pair = len(self.files) == len(self.options.languages or "12") == 2
        if not is_pair or tuple(self.options.columns or (1, 2)) not in ((1, 2), (2, 1)):
            raise InputError(f"{self.name}: line-aligned files are two languages, as columns 1 and 2")
        self.description = "two line-aligned files" + (", the second as source" if self._order < 0 else "")
        for texts, stored, lines in self._together([self._sentences(file) for file in self.files]):
            yield Chunk(Rows.of(texts[:: self._order], self.name, lines), stored)

    def text_chunks(self) -> Iterator[TextChunk]:
        paths = [(numbered(place),) for place in range(len(self.files))]
        wanted = wanted_fields(self.name, self.options.columns, paths)
        for texts, stored, lines in self._together([_lines(file, LONGEST_ROW) for file in self.files]):
            self.line_count = int(lines[-1])
            yield TextChunk(partial(_texts, texts, paths, self.name, lines, wanted), stored)

    def _together(self, files: list[Iterator[Rows]]) -> Iterator[tuple[list[pa.Array], tuple[Stored, ...], Array]]:
        waiting, is_first = [next(file, None) for file in files], True
        while len(parts := [rows for rows in waiting if rows]) == len(files):
            count = min(map(len, parts))
            boms = [codecs.BOM_UTF8 if is_first and file.has_bom else b"" for file in self.files]
            stored = tuple(_stored(rows[:count].columns[1], bom) for rows, bom in zip(parts, boms, strict=True))
            yield [rows[:count].columns[0] for rows in parts], stored, parts[0].lines[:count]
            waiting, is_first = (
                [rows[count:] or next(file, None) for rows, file in zip(parts, files, strict=True)],
                False,
            )
        # Blank lines at the end of one file shift nothing.
        for rows, file in zip(waiting, files, strict=True):
            while rows:
                if has_text(rows.columns[0]).any():
                    raise self._unequal()
                rows = next(file, None)

    def _sentences(self, file: InputFile) -> Iterator[Rows]:
        """Each line, or its one cell of text if most lines have ids or numbers too."""
        table = None
        for block in file.blocks():
            records = Records(block, "\t", quoted=False)
            table = table or self._text_column(file, records)
            column, width = table
            if width == 1:
                records = Records(block, "\n", quoted=False)
            odd = np.flatnonzero(records.widths != width)
            if len(odd) and len(odd := odd[has_text(take(records.stored, odd))]):
                found = f"{records.widths[odd[0]]} column(s) where the others have {width}"
                raise file.error(int(records.lines[odd[0]]), f"{found}; look for a tab too many or too few")
            yield from _kept(file, Rows.of([records.column(column)[0], records.stored], file.name, records.lines))

    def _text_column(self, file: InputFile, records: Records) -> tuple[int, int]:
        """Its position, and the number of columns."""
        rows = list(filled_rows(records.head(HEAD_ROWS)).values())
        width = usual_width(rows)
        table = [cells for cells in rows if len(cells) == width]
        if self.options.format == "text" or width == 1 or 2 * len(table) <= len(rows):
            return 0, 1
        texts = [column for column, cells in enumerate(zip(*table, strict=True)) if content_of("", cells) in TEXT]
        if len(texts) != 1:
            raise InputError(
                f"{file.name} has {len(texts)} columns of text ({' | '.join(table[0])}), but a line-aligned file has "
                f"one. Keep only that column, or use {self.options.spell('format', 'text')} to read whole lines"
            )
        self.description += f", column {texts[0] + 1} of {file.name}"
        return texts[0], width

    def _unequal(self) -> InputError:
        if any(file.is_stream for file in self.files):
            return InputError(f"{self.name}: the inputs have different numbers of lines")
        (first_lines, first), *others = map(_line_lengths, self.files)
        place = next(place for place, (_, lengths) in enumerate(others, 1) if len(lengths) != len(first))
        second_lines, second = others[place - 1]
        longer, lines = (self.files[0], first_lines) if len(first) > len(second) else (self.files[place], second_lines)
        line = int(lines[parting_row(first, second)])
        fix = f'. If that is a stray line, use `skip_lines = {{ "{longer.name}" = [{line}] }}`'
        return InputError(
            f"{self.files[0].name} has {len(first):,} lines but {self.files[place].name} has {len(second):,}; "
            f"they seem to part at line {line} of {longer.name}{fix if self.options.spelling.can_skip_lines else ''}"
        )


def _lines(file: InputFile, longest: int = MAX_LINE_BYTES) -> Iterator[Rows]:
    """Each line's text, and beside it the line as stored."""
    for block in file.blocks(longest):
        records = Records(block, "\n", quoted=False)
        yield from _kept(file, Rows.of([records.column(0)[0], records.stored], file.name, records.lines))


def _kept(file: InputFile, rows: Rows) -> Iterator[Rows]:
    if file.skip_blank_lines:
        for line in rows.lines[~has_text(rows.columns[1])].tolist():
            file.skipped.setdefault(line, Row(file.name, line, ""))
    if file.skipped:
        rows = rows.take(np.flatnonzero(~np.isin(rows.lines, list(file.skipped))))
    return rows.batches()


def _stored(lines: pa.Array, before: bytes) -> Stored:
    data, offsets = string_parts(lines)
    return Stored(data[offsets[0] : offsets[-1]].tobytes(), offsets - offsets[0], before)


def _texts(
    columns: list[pa.Array], paths: Sequence[FieldPath], name: str, lines: Array, wanted: Wanted
) -> tuple[TextRows, Fields]:
    parts = [Leaves.of(column, np.arange(len(lines)), path) for column, path in zip(columns, paths, strict=True)]
    return text_rows(Leaves.merged(parts), name, lines, wanted)


def _line_lengths(file: InputFile) -> tuple[Array, Array]:
    parts = [
        (rows.lines, byte_lengths(rows.columns[0]) * has_text(rows.columns[0])) for rows in _lines(file, LONGEST_ROW)
    ]
    lines, lengths = map(np.concatenate, zip(*parts, (np.zeros(0, np.int64),) * 2, strict=True))
    return lines, lengths


def parting_row(first: Array, second: Array) -> int:
    """The row of the longer of two files, given their line lengths, that is most likely the first extra one."""
    longer, shorter = sorted((np.log1p(first), np.log1p(second)), key=len, reverse=True)
    if not len(shorter):
        return 0
    extra, ratio = len(longer) - len(shorter), np.median(longer) - np.median(shorter)
    before, after = (np.abs(side - shorter - ratio) for side in (longer[:-extra], longer[extra:]))
    costs = np.concatenate([[0], np.cumsum(before - after)])
    return int(np.argmin(costs))
