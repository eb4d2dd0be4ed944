"""The workbook in which translators get the doubtful rows."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.quality.doubts import Doubts
from mi_kh_tulu.quality.table import FILTERS

_WIDTHS = {"File": 24, "Sheet": 12, "Line": 7, "Source": 55, "Translation": 55, "Reason": 55, "Config": 12, "Kind": 15}
_ROWS_OF_A_SHEET, _CHARACTERS_OF_A_CELL = 1_048_575, 32_767
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_KINDS = {kind.name: kind for kind in FILTERS}

Cells = list[str | int | None]


def check_review_name(path: PathLike) -> None:
    if Path(path).suffix.lower() != ".xlsx":
        raise InputError(f"{path}: the review is an Excel workbook, so its name must end in .xlsx")


def write_workbook(doubts: list[Doubts], file: BinaryIO) -> None:
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    rows = (row for source in doubts for row in _rows(source))
    for remaining in range(max(sum(map(len, doubts)), 1), 0, -_ROWS_OF_A_SHEET):
        _fill(workbook.create_sheet("Doubtful rows"), rows, min(remaining, _ROWS_OF_A_SHEET))
    workbook.save(file)


def _rows(doubts: Doubts) -> Iterator[Cells]:
    def file_and_sheet(label: str) -> tuple[str, str | None]:
        sheet = doubts.sheets.get(label)
        return label.removesuffix(f"[{sheet}]"), sheet

    for finding in doubts:
        label, line, source, target = finding.row
        kind = _KINDS[finding.criterion]
        reason = kind.meaning
        if kind.detail:
            reason = f"{reason.removesuffix('.')}: {kind.detail(source, target or '')}."
        if finding.match:
            reason += f" {finding.match.file}, line {finding.match.line}, has: {finding.match.target}"
        yield [*file_and_sheet(label), line, source, target, reason, doubts.config, kind.name]


def _fill(sheet: Any, rows: Iterator[Cells], count: int) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, NamedStyle
    from openpyxl.utils import get_column_letter

    def cell(value: str | int | None, style: str) -> Any:
        written = WriteOnlyCell(sheet, _storable(value) if isinstance(value, str) else value)
        written.style = style
        if isinstance(value, str):
            written.data_type = "s"  # Or `=1+1` would be a formula, and `#N/A` an error.
            written.quotePrefix = True  # It stays text when a translator edits it.
        return written

    if "Row" not in sheet.parent.named_styles:
        sheet.parent.add_named_style(
            NamedStyle("Row", Font("Calibri", 11), alignment=Alignment("left", "top", wrap_text=True))
        )
    for number, width in enumerate(_WIDTHS.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(_WIDTHS))}{count + 1}"
    sheet.append([cell(title, "Headline 3") for title in _WIDTHS])
    for row in islice(rows, count):
        sheet.append([cell(value, "Row") for value in row])


def _storable(text: str) -> str:
    text = _LOOKS_ESCAPED.sub("_x005F_", _NOT_XML.sub("\ufffd", text))
    return text if len(text) <= _CHARACTERS_OF_A_CELL else text[: _CHARACTERS_OF_A_CELL - 1] + "…"
