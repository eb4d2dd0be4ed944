"""Delete rows from a worksheet. openpyxl moves cells, but leaves merges, links and row settings where they were."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import Any

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange


def delete_rows(sheet: Any, lines: Collection[int]) -> None:
    height, last_column, gap = sheet.max_row, get_column_letter(sheet.max_column), 0
    for line in range(1, height + 1):
        if line in lines:
            gap += 1
        elif gap:
            sheet.move_range(f"A{line}:{last_column}{line}", rows=-gap)
    sheet.delete_rows(height - gap + 1, gap)
    for row in sheet.iter_rows():
        for cell in row:
            if cell.hyperlink:
                cell.hyperlink.ref = cell.coordinate
    _move_settings(sheet, sorted(lines))


def _move_settings(sheet: Any, deleted: list[int]) -> None:
    """A merge that stayed would blank the cells that move into it."""

    def moved(first: int, last: int) -> tuple[int, int]:
        return first - bisect_left(deleted, first), last - bisect_right(deleted, last)

    merges, settings = [], list(sheet.row_dimensions.items())
    for merge in sheet.merged_cells.ranges:
        first, last = moved(merge.min_row, merge.max_row)
        if first < last or (first == last and merge.min_col < merge.max_col):
            merges.append(CellRange(None, merge.min_col, first, merge.max_col, last))
    sheet.merged_cells = MultiCellRange(merges)
    sheet.row_dimensions.clear()
    for line, its in settings:
        first, last = moved(line, line)
        if first == last:
            its.index, sheet.row_dimensions[first] = first, its
