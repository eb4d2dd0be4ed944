"""One sentence or document a line."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from mi_kh_tulu.arrays import Array, read_only
from mi_kh_tulu.corpus.choosing.columns import Choice
from mi_kh_tulu.corpus.chunks import Chunk, Fields, Stored
from mi_kh_tulu.corpus.lines import LineCorpus
from mi_kh_tulu.corpus.streams.blocks import CR, LF, Block
from mi_kh_tulu.corpus.streams.byte_range import ByteRange
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves
from mi_kh_tulu.corpus.values.texts import Wanted, text_rows, wanted_fields
from mi_kh_tulu.rows import MAX_LINE_BYTES, Row, Rows, TextRows


def line_leaves(block: bytes, offsets: Array, path: FieldPath = ()) -> Leaves:
    """Each line without its line end."""
    data, starts, ends = read_only(block), offsets[:-1], offsets[1:]
    for byte in (LF, CR):
        ends = ends - ((ends > starts) & (data[ends - 1] == byte))
    return Leaves(data, starts, ends, np.arange(len(starts)), np.zeros(len(starts), np.int64), [path])


class PlainText(LineCorpus):
    def _describe(self) -> None:
        self.description = "text, one sentence a line" + (", first line skipped" if self.options.header else "")

    def chunks(self) -> Iterator[Chunk]:
        self.choices = [Choice(self.name, [""], [[]], self.options)]
        self._describe()
        for block, stored, lines in self._blocks(MAX_LINE_BYTES):
            rows = Rows.of([line_leaves(block.data, stored.offsets).strings()], self.name, lines)
            if self.options.header and block.first_line == 1:
                self.above, rows = [Row(self.name, 1, rows.columns[0][0].as_py())], rows[1:]
                stored = Stored(block.data, stored.offsets[1:], stored.before + block.data[: stored.offsets[1]])
            yield Chunk(rows, (stored,))

    def _parser(self) -> Callable[[Block, Array, Array], tuple[TextRows, Fields]]:
        self._describe()
        has_header = bool(self.options.header) and not (isinstance(self.file, ByteRange) and self.file.start)
        return partial(_texts, self.name, wanted_fields(self.name, self.options.columns, [()]), has_header)


def _texts(
    name: str, wanted: Wanted, has_header: bool, block: Block, offsets: Array, lines: Array
) -> tuple[TextRows, Fields]:
    leaves = line_leaves(block.data, offsets)
    return text_rows(leaves.where(lines > 1) if has_header else leaves, name, lines, wanted)
