"""How a table of cells, delimited or in a workbook, is read: as one or two columns, or as all its texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mi_kh_tulu.corpus.cells.header import Cells, Header, filled_rows, find_header, is_name, usual_width
from mi_kh_tulu.corpus.choosing.columns import Choice
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, numbered
from mi_kh_tulu.corpus.values.texts import LINE, Wanted, wanted_fields
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Row


@dataclass(frozen=True)
class PairLayout:
    first_row: int
    """The first row of data, from 0."""
    width: int
    choice: Choice
    must_stay_empty: tuple[int, ...]
    """Columns without a name that were passed over only because they seemed empty."""
    description: str


def pair_layout(name: str, head: Sequence[Cells], options: ReadOptions, *, is_sheet: bool) -> PairLayout:
    filled = filled_rows(head)
    header = find_header(filled, options, is_sheet=is_sheet)
    if header and (not header.is_sure or header.data_above is not None):
        doubt = "may be a header or data"
        if header.data_above is not None:
            doubt = f"looks like a header, but row {header.data_above + 1} above it looks like data"
        raise InputError(
            f"{name}: row {header.row + 1} ({', '.join(header.names)}) {doubt}. Use {options.spell('header', True)} "
            f"if the data starts below it, or {options.spell('header', False)}"
        )
    first_row = header.row + 1 if header else 0
    names = header.names if header else [""] * usual_width(filled.values(), len(options.languages or "12"))
    rows = [cells for row, cells in filled.items() if row >= first_row and len(cells) == len(names)]
    choice = Choice(name, names, [[cells[column] for cells in rows] for column in range(len(names))], options)
    must_stay_empty = () if header or options.columns else tuple(choice.empty)
    place = _describe(header)
    if header and header.row > min(filled):
        place += ", title above it skipped"
    return PairLayout(first_row, len(names), choice, must_stay_empty, f"{place}, {choice.description}")


def rows_above(name: str, head: Sequence[Cells], lines: Sequence[int]) -> list[Row]:
    filled = filled_rows(head)
    return [Row(name, lines[row], "\t".join(cell for cell in cells if cell.strip())) for row, cells in filled.items()]


def _describe(header: Header | None) -> str:
    return f"header in row {header.row + 1}" if header and header.is_sure else "no header"


@dataclass(frozen=True)
class TextLayout:
    """Every cell is scanned, but those of a sure header that are surely names."""

    header: Header | None
    width: int
    paths: tuple[FieldPath, ...]
    name_columns: tuple[int, ...]
    wanted: Wanted

    @classmethod
    def of(cls, name: str, head: Sequence[Cells], options: ReadOptions, *, is_sheet: bool) -> "TextLayout":
        filled = filled_rows(head)
        header = find_header(filled, options, is_sheet=is_sheet)
        names = header.names if header and header.is_sure else [""] * usual_width(filled.values())
        widest = max(map(len, head), default=0)
        paths = [(label or numbered(column),) for column, label in enumerate([*names, *[""] * (widest - len(names))])]
        is_stated = options.header or any(isinstance(column, str) for column in options.columns or ())
        is_data = header is None or not header.is_sure or header.data_above is not None
        name_columns = [n for n, label in enumerate(names) if is_stated or label.isdigit() or is_name(label, options)]
        wanted = wanted_fields(name, options.columns, paths) if filled else {}
        return cls(header, len(names), tuple(paths), () if is_data else tuple(name_columns), wanted)

    @property
    def description(self) -> str:
        return _describe(self.header)

    def named(self, cells: Leaves, header_row: int | None = None) -> Leaves:
        """Name the fields of cells, which are their columns. `header_row` is the header's place among these rows."""
        widest = max(len(self.paths), int(cells.fields.max(initial=0)) + 1)
        paths = [*self.paths, *((numbered(column),) for column in range(len(self.paths), widest))]
        if header_row is None:
            return replace(cells, paths=paths)
        is_name_cell = (cells.rows == header_row) & np.isin(cells.fields, self.name_columns)
        is_title = cells.rows <= header_row if self.header and self.header.is_sure else False
        fields = np.where(is_title, len(paths), cells.fields)
        return replace(cells, fields=fields, paths=[*paths, LINE]).where(~is_name_cell)
