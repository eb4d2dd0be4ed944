"""Excel workbooks."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, BinaryIO

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.base import FileCorpus
from mi_kh_tulu.corpus.cells.layout import PairLayout, TextLayout, pair_layout, rows_above
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.chunks import Chunk, Fields, Kept, TextChunk
from mi_kh_tulu.corpus.options import ALL_SHEETS
from mi_kh_tulu.corpus.values.leaves import Leaves, strings_of
from mi_kh_tulu.corpus.values.texts import text_rows
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.rows import Rows, TextRows

_PLAIN_NUMBER_FORMATS = ("General", "@")
_ROWS_AT_ONCE = 1 << 14
Sheet = list[list[Any]]


def _as_text(cell: Any) -> str:
    """A cell as Excel shows it in the General format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _head(cells: Sheet) -> list[list[str]]:
    return [list(map(_as_text, row)) for row in cells[:HEAD_ROWS]]


class Workbook(FileCorpus):
    @cached_property
    def _bytes(self) -> bytes:
        return b"".join(self.file.content())

    def _sheets(self) -> dict[str, Sheet]:
        """Those with data, among those asked for."""
        wanted = self.options.sheet
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._bytes))
            names = [
                name for name in book.sheet_names if wanted in (None, ALL_SHEETS) or name.lower() == str(wanted).lower()
            ]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        except CalamineError as error:
            raise InputError(f"{self.name}: not an XLSX workbook, or cut short or damaged ({error})") from error
        if not names:
            raise InputError(f"{self.name}: {unknown('sheet', str(wanted), book.sheet_names)}")
        return {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items() if sheet.height}

    def _place(self, sheet: str, sheet_count: int) -> str:
        """Row numbers start again on each sheet."""
        return f"{self.name}[{sheet}]" if sheet_count > 1 or self.options.sheet == ALL_SHEETS else self.name

    def chunks(self) -> Iterator[Chunk]:
        sheets = self._sheets()
        if len(sheets) > 1 and self.options.sheet != ALL_SHEETS:
            longest = max(sheets, key=lambda name: len(sheets[name]))
            raise InputError(
                f"{self.name} has data on {len(sheets)} sheets ({', '.join(sheets)}); choose one with "
                f"{self.options.spell('sheet', longest)}, or all with {self.options.spell('sheet', ALL_SHEETS)}"
            )
        self.above, self.choices, descriptions = [], [], []
        for sheet, cells in sheets.items():
            name, head = self._place(sheet, len(sheets)), _head(cells)
            # Later sheets may have their columns in another order.
            languages = tuple(filter(None, self.languages)) if all(self.languages) else None
            layout = pair_layout(name, head, replace(self.options, languages=languages or None), is_sheet=True)
            if self.choices and len(layout.choice.picks) != len(self.choices[0].picks):
                raise InputError(
                    f"{name} has {len(layout.choice.picks)} column(s) of text, unlike the sheets before it"
                )
            self.above += rows_above(name, head[: layout.first_row], range(1, HEAD_ROWS + 1))
            self.choices.append(layout.choice)
            descriptions.append(f"sheet {sheet!r}, {layout.description}")
            self.description = f"XLSX {'; '.join(descriptions)}"
            yield from self._pairs(sheet, name, cells, layout)

    def _pairs(self, sheet: str, name: str, cells: Sheet, layout: PairLayout) -> Iterator[Chunk]:
        rows, picks = range(layout.first_row, len(cells)), layout.choice.picks
        if late := [(row, column) for column in layout.must_stay_empty for row in rows if cells[row][column] != ""]:
            raise InputError(
                f"{name}, row {late[0][0] + 1}: column {late[0][1] + 1} has text too; "
                f"choose with {self.options.spell('columns', [pick + 1 for pick in picks])}"
            )
        layout.choice.watch(lambda column: [_as_text(cells[row][column]) for row in rows if cells[row][column] != ""])
        self._check_formats(sheet, name, {(r, c) for c in picks for r in rows if not isinstance(cells[r][c], str)})
        for start in rows[::_ROWS_AT_ONCE]:
            part = cells[start : start + _ROWS_AT_ONCE]
            columns = [strings_of([_as_text(row[column]) for row in part]) for column in picks]
            yield Chunk(Rows.of(columns, name, np.arange(len(part)) + start + 1), (sheet,), sheet=sheet)

    def text_chunks(self) -> Iterator[TextChunk]:
        sheets = self._sheets()
        self.description = f"XLSX {'sheets' if len(sheets) > 1 else 'sheet'} {', '.join(map(repr, sheets))}"
        for sheet, cells in sheets.items():
            name = self._place(sheet, len(sheets))
            layout = TextLayout.of(name, _head(cells), self.options, is_sheet=True)
            for start in range(0, len(cells), _ROWS_AT_ONCE):
                part = cells[start : start + _ROWS_AT_ONCE]
                header_row = layout.header.row if layout.header and start == 0 else None
                self.line_count += len(part)
                parse = partial(_texts, part, name, np.arange(len(part)) + start + 1, layout, header_row)
                yield TextChunk(parse, (sheet,), doubtful_header=header_row)

    def _open(self, **how: bool) -> Any:
        from openpyxl import load_workbook

        return load_workbook(io.BytesIO(self._bytes), data_only=True, **how)

    def _check_formats(self, sheet: str, name: str, places: set[tuple[int, int]]) -> None:
        """Excel stores a typed `50%` as 0.5 and `1/2` as a date, so what the translator wrote is gone."""
        if not places:
            return
        rows = self._open(read_only=True)[sheet].iter_rows(min_row=1, min_col=1, max_row=max(places)[0] + 1)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if (row, column) in places and cell.number_format not in _PLAIN_NUMBER_FORMATS:
                    raise InputError(
                        f"{name}, row {row + 1}: cell {cell.coordinate} is a date or formatted number "
                        f"({cell.value}), not text; set its format to Text and type it again"
                    )

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        """Move kept rows up, with their formatting. Formulas become their values, since their rows move."""
        from mi_kh_tulu.corpus.formats.xlsx_rows import delete_rows

        dropped: dict[str, set[int]] = defaultdict(set)
        for chunk, positions in self._with_headers(kept):
            dropped[chunk.stored[0]].update(np.delete(chunk.rows.lines, positions).tolist())
        book = self._open()
        for name, lines in dropped.items():
            if lines:
                delete_rows(book[name], lines)
        book.save(outputs[0])


def _texts(
    cells: Sheet, name: str, lines: Array, layout: TextLayout, header_row: int | None
) -> tuple[TextRows, Fields]:
    rows, columns = np.divmod(np.arange(len(cells) * len(cells[0])), len(cells[0]))
    texts = Leaves.of(strings_of([_as_text(cell) for row in cells for cell in row]), rows, ())
    leaves = layout.named(Leaves(texts.data, texts.starts, texts.ends, rows, columns, []), header_row)
    return text_rows(leaves, name, lines, layout.wanted)
