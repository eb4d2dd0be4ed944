"""Two files with a sentence and its translation on the same line."""

import codecs
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.base import Chunk, Corpus, Kept
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.records import split
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Row, Rows, byte_lengths, has_text


def _lines(file: InputFile) -> Iterator[Rows]:
    """Each line's text, and beside it the line as stored."""
    for records in split(file.blocks(), "\n", quoted=False):
        rows = Rows.of([records.column(0)[0], records.stored], file.name, records.lines)
        if file.skip_blank_lines:
            for line in rows.lines[~has_text(rows.columns[0])].tolist():
                file.skipped.setdefault(line, Row(file.name, line, ""))
        if file.skipped:
            rows = rows.take(np.flatnonzero(~np.isin(rows.lines, list(file.skipped))))
        yield from rows.batches()


class Aligned(Corpus):
    format = "aligned"

    def __init__(self, files: Sequence[InputFile], options: ReadOptions) -> None:
        super().__init__(",".join(file.name for file in files), files, options)
        if options.header or options.quoting or options.format not in (None, "text"):
            raise InputError(f"{self.name}: line-aligned files are plain text, with no format, header or quoting")
        if len(options.languages or "12") != 2 or tuple(options.columns or (1, 2)) not in ((1, 2), (2, 1)):
            raise InputError(f"{self.name}: line-aligned files are two languages, as columns 1 and 2")
        self._order = -1 if options.columns and options.columns[0] == 2 else 1
        self.description = "two line-aligned files" + ", the second as source" * (self._order < 0)

    def chunks(self) -> Iterator[Chunk]:
        firsts, seconds = map(_lines, self.files)
        first, second = next(firsts, None), next(seconds, None)
        while first and second:
            count = min(len(first), len(second))
            texts, stored = zip(first[:count].columns, second[:count].columns, strict=True)
            yield Chunk(Rows.of(texts[:: self._order], self.name, first.lines[:count]), stored)
            first, second = first[count:] or next(firsts, None), second[count:] or next(seconds, None)
        # Blank lines at the end of one file shift nothing.
        while rest := first or second:
            if has_text(rest.columns[0]).any():
                raise self._unequal()
            first, second = next(firsts, None), next(seconds, None)

    def _unequal(self) -> InputError:
        if any(file.is_stream for file in self.files):
            return InputError(f"{self.name}: the two inputs have different numbers of lines")
        (first_lines, first), (second_lines, second) = map(_line_lengths, self.files)
        longer, lines = (self.files[0], first_lines) if len(first) > len(second) else (self.files[1], second_lines)
        line = int(lines[parting_row(first, second)])
        fix = f'. If that is a stray line, use `skip_lines = {{ "{longer.name}" = [{line}] }}`'
        return InputError(
            f"{self.files[0].name} has {len(first):,} lines but {self.files[1].name} has {len(second):,}; "
            f"they seem to part at line {line} of {longer.name}" + fix * (self.options.flag_prefix is None)
        )

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        for file, output in zip(self.files, outputs, strict=True):
            output.write(codecs.BOM_UTF8 * file.has_bom)
        super().write(kept, outputs)


def _line_lengths(file: InputFile) -> tuple[Array, Array]:
    parts = [(rows.lines, byte_lengths(rows.columns[0]) * has_text(rows.columns[0])) for rows in _lines(file)]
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
