"""Excel workbooks."""

import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from mi_kh_tulu.corpus.base import Chunk, Corpus, Kept
from mi_kh_tulu.corpus.columns import HEAD_ROWS, find_layout
from mi_kh_tulu.corpus.tables import rows_of
from mi_kh_tulu.errors import InputError, unknown

_PLAIN_NUMBER_FORMATS = ("General", "@")
_ROWS_AT_ONCE = 1 << 14


def _as_text(cell: Any) -> str:
    """A cell as Excel shows it in the General format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


class Workbook(Corpus):
    format = "xlsx"

    @cached_property
    def _sheet(self) -> tuple[str, list[list[Any]]]:
        self.files[0].make_rereadable()
        try:
            with self.files[0].path.open("rb") as file:
                book = CalamineWorkbook.from_filelike(file)
            names = [name for name in book.sheet_names if name.lower() == (self.options.sheet or name).lower()]
            sheets = {
                name: sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
            }
        except CalamineError as error:
            raise InputError(f"{self.name}: not an XLSX workbook, or cut short or damaged ({error})") from error
        if not names:
            raise InputError(f"{self.name}: {unknown('sheet', str(self.options.sheet), book.sheet_names)}")
        if len(sheets) > 1:
            longest = max(sheets, key=lambda name: sheets[name].height)
            raise InputError(
                f"{self.name} has data on {len(sheets)} sheets ({', '.join(sheets)}); "
                f"choose one with {self.options.spell('sheet', longest)}"
            )
        return next(((name, sheet.to_python(skip_empty_area=False)) for name, sheet in sheets.items()), (names[0], []))

    def chunks(self) -> Iterator[Chunk]:
        sheet_name, cells = self._sheet
        head = [list(map(_as_text, row)) for row in cells[:HEAD_ROWS]]
        layout = find_layout(self.name, head, self.options, is_sheet=True)
        self.description = f"XLSX sheet {sheet_name!r}, {layout.description}"
        rows = range(layout.first_row, len(cells))
        for row, column in ((row, column) for column in layout.unused for row in rows if cells[row][column] != ""):
            raise InputError(
                f"{self.name}, row {row + 1}: column {column + 1} has text too; "
                f"choose with {self.options.spell('columns', [pick + 1 for pick in layout.picks])}"
            )
        self._check_formats({(r, c) for c in layout.picks for r in rows if not isinstance(cells[r][c], str)})
        for start in rows[::_ROWS_AT_ONCE]:
            part = cells[start : start + _ROWS_AT_ONCE]
            columns = [pa.array([_as_text(row[column]) for row in part], pa.large_string()) for column in layout.picks]
            yield Chunk(rows_of(self.name, columns, np.arange(len(part)) + start + 1))

    def _open(self, **how: bool) -> Any:
        from openpyxl import load_workbook

        return load_workbook(io.BytesIO(self.files[0].path.read_bytes()), data_only=True, **how)

    def _check_formats(self, places: set[tuple[int, int]]) -> None:
        """Excel stores a typed `50%` as 0.5 and `1/2` as a date, so what the translator wrote is gone."""
        if not places:
            return
        sheet = self._open(read_only=True)[self._sheet[0]]
        for row, cells in enumerate(sheet.iter_rows(min_row=1, min_col=1, max_row=max(places)[0] + 1)):
            for column, cell in enumerate(cells):
                if (row, column) in places and cell.number_format not in _PLAIN_NUMBER_FORMATS:
                    raise InputError(
                        f"{self.name}, row {row + 1}: cell {cell.coordinate} is a date or formatted number "
                        f"({cell.value}), not text; set its format to Text and type it again"
                    )

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        """Move kept rows up, with their formatting. Formulas become their values, since their rows move."""
        dropped = {line for chunk, rows in kept for line in np.delete(chunk.rows.lines, rows).tolist()}
        book = self._open()
        sheet = book[self._sheet[0]]
        height, last_column, gap = sheet.max_row, sheet.cell(1, sheet.max_column).column_letter, 0
        for line in range(1, height + 1):
            if line in dropped:
                gap += 1
            elif gap:
                sheet.move_range(f"A{line}:{last_column}{line}", rows=-gap)
        if gap:
            sheet.delete_rows(height - gap + 1, gap)
        book.save(outputs[0])
