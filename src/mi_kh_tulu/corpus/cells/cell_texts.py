"""Every text of delimited records. Where the separator or the quoting is in doubt, each reading is scanned."""

from dataclasses import dataclass, replace

import numpy as np

from mi_kh_tulu.arrays import Array, string_parts, take
from mi_kh_tulu.corpus.cells.dialect import Dialect
from mi_kh_tulu.corpus.cells.layout import TextLayout
from mi_kh_tulu.corpus.cells.records import Doubt, Records
from mi_kh_tulu.corpus.chunks import Fields
from mi_kh_tulu.corpus.streams.blocks import Block
from mi_kh_tulu.corpus.values.leaves import Leaves
from mi_kh_tulu.corpus.values.texts import LINE, text_rows
from mi_kh_tulu.rows import TextRows

_LONGEST_RUN = 6


@dataclass(frozen=True)
class CellReader:
    name: str
    dialect: Dialect
    layout: TextLayout
    quoted: bool
    doubt: Doubt | None

    def texts(self, records: Records, header_row: int | None) -> tuple[TextRows, Fields]:
        parts = [self.layout.named(records.cells(), header_row), *self._rejoined(records)]
        if records.quoted or self.dialect.others:
            parts += self._other_readings(records, header_row)
        return text_rows(Leaves.merged(parts), self.name, records.lines, self.layout.wanted)

    def _other_readings(self, records: Records, header_row: int | None) -> list[Leaves]:
        parts = []
        is_data = np.ones(len(records), np.bool_)
        if self.layout.name_columns and header_row is not None:
            is_data[header_row : header_row + 1] = False
        for separator in self.dialect.others:
            other, owners = _reread(records, is_data, separator, quoted=separator != "\n")
            parts.append(_as_lines(_owned(other.cells(), owners)))
        if (is_doubtful := self._may_be_unquoted(records) & is_data).any():
            plain, owners = _reread(records, is_doubtful, self.dialect.separator, quoted=False)
            parts += [_owned(part, owners) for part in (self.layout.named(plain.cells()), *self._rejoined(plain))]
        return parts

    def _may_be_unquoted(self, records: Records) -> Array:
        if records.quoted and self.doubt and self.doubt.row_width:
            rows = np.repeat(np.arange(len(records)), records.widths)
            return np.bincount(rows, records.wrapped[: len(rows)]) > 0
        spans_lines = np.diff(records.lines, append=records.rest.first_line) > 1
        return spans_lines & (records.has_stray_quote and self.doubt is not None)

    def _rejoined(self, records: Records) -> list[Leaves]:
        """A row with too many cells may have a separator within a sentence, which also shifts its columns."""
        extra = records.widths - self.layout.width
        if not (extra > 0).any():
            return []
        cells = records.raw_cells()
        cells = _as_lines(cells.where(extra[cells.rows] > 0))
        runs = [cells] if self.layout.wanted or self.layout.header else []
        for gap in range(1, min(extra.max(), _LONGEST_RUN) + 1):
            joins = (cells.rows[gap:] == cells.rows[:-gap]) & (extra[cells.rows[gap:]] >= gap)
            runs.append(replace(cells[:-gap], ends=cells.ends[gap:]).where(joins))
        if (extra > _LONGEST_RUN).any():
            lines, owners = _reread(records, extra > _LONGEST_RUN, "\n", quoted=False)
            runs.append(_as_lines(_owned(lines.cells(), owners)))
        return runs


def _reread(records: Records, chosen: Array, separator: str, *, quoted: bool) -> tuple[Records, Array]:
    """The lines of some records split another way, and the record of each line."""
    rows = np.flatnonzero(chosen)
    data, offsets = string_parts(take(records.stored, rows))
    lines = Records(Block(data[: offsets[-1]].tobytes(), 1), separator, quoted, Doubt(1, is_last_block=True))
    return lines, np.append(0, rows)[np.searchsorted(offsets[:-1], lines.offsets[:-1], side="right")]


def _owned(cells: Leaves, owners: Array) -> Leaves:
    return replace(cells, rows=owners[cells.rows])


def _as_lines(cells: Leaves) -> Leaves:
    return replace(cells, fields=np.zeros(len(cells), np.int64), paths=[LINE])
