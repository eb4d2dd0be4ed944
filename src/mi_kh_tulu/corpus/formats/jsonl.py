"""JSON Lines: one record, of any shape, a line."""

from collections.abc import Callable, Iterator
from functools import partial

from mi_kh_tulu.arrays import Array, read_only
from mi_kh_tulu.corpus.cells.dialect import first_lines
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.choosing.pairs import FieldChoice, field_paths
from mi_kh_tulu.corpus.chunks import Chunk, Fields
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.json.parser import JsonError, json_leaves
from mi_kh_tulu.corpus.lines import LineCorpus
from mi_kh_tulu.corpus.streams.blocks import Block, line_offsets
from mi_kh_tulu.corpus.values.keys import with_keys
from mi_kh_tulu.corpus.values.leaves import Leaves
from mi_kh_tulu.corpus.values.texts import LONGEST_ROW, Wanted, text_rows, wanted_fields
from mi_kh_tulu.rows import TextRows


class JsonLines(LineCorpus):
    _wanted: Wanted | None = None

    def chunks(self) -> Iterator[Chunk]:
        choice = None
        for block, stored, lines in self._blocks(LONGEST_ROW):
            leaves = _leaves(self.file, block, stored.offsets)
            if choice is None and len(leaves):
                # From many records, since the first may lack a key.
                head = leaves.where(leaves.rows < leaves.rows[0] + HEAD_ROWS)
                choice = FieldChoice(self.name, head, field_paths(head), self.options)
                self.description, self.choices = f"JSON Lines, {choice.description}", [choice]
            if choice:
                yield Chunk(choice.rows(leaves, lines, unit="line", needs_all=True), (stored,))

    def _parser(self) -> Callable[[Block, Array, Array], tuple[TextRows, Fields]]:
        self.description = "JSON Lines"
        if self._wanted is None:
            paths = []
            if any(isinstance(column, int) for column in self.options.columns or ()):
                start = first_lines(self.file)
                paths = field_paths(_leaves(self.file, Block(start, 1), line_offsets(start)))
            self._wanted = wanted_fields(self.name, self.options.columns, paths)
        return partial(_texts, self.file, self._wanted)


def _leaves(file: InputFile, block: Block, offsets: Array) -> Leaves:
    try:
        return json_leaves(read_only(block.data), offsets[:-1], offsets[1:])
    except JsonError as error:
        raise file.error(block.first_line + error.row, error.problem) from None


def _texts(file: InputFile, wanted: Wanted, block: Block, offsets: Array, lines: Array) -> tuple[TextRows, Fields]:
    return text_rows(with_keys(_leaves(file, block, offsets)), file.name, lines, wanted)
