"""A JSON file that is one value: a list of rows, an object that holds such lists, a dictionary, or columns."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of, read_only, string_parts
from mi_kh_tulu.corpus.base import FileCorpus
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.choosing.pairs import FieldChoice, field_paths
from mi_kh_tulu.corpus.chunks import Chunk, Fields, Kept, TextChunk
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.json.items import items_after
from mi_kh_tulu.corpus.json.layout import row_texts, sections_of, without_items
from mi_kh_tulu.corpus.json.parser import JsonError, json_leaves
from mi_kh_tulu.corpus.streams.blocks import LF, MOST_LINES, Block, LineError, check_utf8
from mi_kh_tulu.corpus.streams.scanning import count_of
from mi_kh_tulu.corpus.values.keys import KEY, with_keys
from mi_kh_tulu.corpus.values.leaves import Leaves, gathered
from mi_kh_tulu.corpus.values.texts import LONGEST_ROW, Wanted, text_rows, wanted_fields
from mi_kh_tulu.rows import BATCH_BYTES, TextRows


@dataclass(frozen=True)
class _Rows:
    """JSON texts, each a row. Rows are numbered from 1, since a file may be one line."""

    file: InputFile
    block: Block
    starts: Array
    ends: Array
    numbers: Array
    are_members: bool = False
    is_beside_rows: bool = False

    def leaves(self) -> Leaves:
        try:
            return json_leaves(read_only(self.block.data), self.starts, self.ends)
        except JsonError as error:
            raise _located(self.file, self.block, error) from None

    def texts(self, wanted: Wanted) -> tuple[TextRows, Fields]:
        leaves = with_keys(self.leaves(), is_dictionary=self.are_members and not self.is_beside_rows)
        return text_rows(leaves, self.file.name, self.numbers, wanted)


def _located(file: InputFile, block: Block, error: JsonError) -> Exception:
    return file.error(block.first_line + block.data.count(b"\n", 0, error.offset), error.problem)


class _Spans(NamedTuple):
    """Where rows lie in `data`: one span for each row and container."""

    data: bytes
    starts: Array
    ends: Array


class JsonDocument(FileCorpus):
    """A list is streamed. An object is held in memory, since its rows may be spread all over it."""

    _is_list = False
    _whole = b""

    def _rows(self) -> Iterator[tuple[_Rows, _Spans]]:
        self._is_list, self.line_count = self.file.peek().lstrip().startswith(b"["), 0
        try:
            yield from self._list_rows() if self._is_list else self._object_rows()
        except LineError as error:
            raise self.file.error(error.line, error.problem) from None

    def _next_numbers(self, count: int) -> Array:
        self.line_count += count
        return np.arange(self.line_count - count, self.line_count) + 1

    def _list_rows(self) -> Iterator[tuple[_Rows, _Spans]]:
        rest, line, is_closed = b"", 1, False
        for part in self.file.content():
            data = rest + part
            mark = len(data) - len(data.lstrip())
            if is_closed or mark == len(data):
                rest = data.rstrip()[:BATCH_BYTES] if is_closed else data
                continue
            items = items_after(read_only(data), mark)
            end, is_closed = int(items.marks[-1]), items.is_closed
            block = Block(data[: end + 1], line)
            check_utf8(block)
            for start in range(0, len(items.starts), MOST_LINES):
                starts, ends = items.starts[start : start + MOST_LINES], items.ends[start : start + MOST_LINES]
                yield (
                    _Rows(self.file, block, starts, ends, self._next_numbers(len(starts))),
                    _Spans(block.data, starts, ends),
                )
            rest, line = data[end + is_closed :], line + count_of(read_only(block.data), LF)
            if len(rest) > LONGEST_ROW:
                raise LineError(line, f"an item of the list is longer than {LONGEST_ROW >> 20} MB")
        if not is_closed or rest.strip():
            problem = "more follows the list" if is_closed else "it ends before its list does"
            raise LineError(
                line + rest.count(b"\n", 0, len(rest) - len(rest.lstrip(b", \t\r\n"))), f"not valid JSON ({problem})"
            )

    def _object_rows(self) -> Iterator[tuple[_Rows, _Spans]]:
        whole = bytearray()
        for part in self.file.content():
            whole += part
        self._whole = data = bytes(whole)
        del whole
        check_utf8(Block(data, 1))
        try:
            sections = sections_of(data)
        except JsonError as error:
            raise _located(self.file, Block(data, 1), error) from None
        counted, line = 0, 1
        for section in sections:
            starts, ends = (
                np.array([getattr(part, side) for part in section.containers]) for side in ("starts", "ends")
            )
            sizes = np.cumsum((ends - starts).sum(axis=0) + BATCH_BYTES // MOST_LINES)
            cuts = np.flatnonzero(np.diff(sizes // BATCH_BYTES, prepend=-1)).tolist()
            for first, last in pairwise([*cuts, len(sizes)]):
                texts = row_texts(data, section, range(first, last))
                offsets, at = offsets_of(np.array(list(map(len, texts)))), int(starts[0, first])
                line += data.count(b"\n", counted, at) - data.count(b"\n", at, counted)
                counted, block = at, Block(b"".join(texts), line)
                are_members = section.containers[0].are_members and not section.keys
                rows = _Rows(
                    self.file,
                    block,
                    offsets[:-1],
                    offsets[1:],
                    self._next_numbers(len(texts)),
                    are_members,
                    section.is_beside_rows,
                )
                yield rows, _Spans(b"", starts[:, first:last], ends[:, first:last])

    def chunks(self) -> Iterator[Chunk]:
        choice = None
        for rows, spans in self._rows():
            leaves = rows.leaves()
            if rows.is_beside_rows or not len(leaves):
                continue
            if rows.are_members:
                leaves = _entries(leaves)
            if choice is None:
                head = leaves.where(leaves.rows < leaves.rows[0] + HEAD_ROWS)
                choice = FieldChoice(self.name, head, field_paths(head), self.options)
                self.description, self.choices = f"JSON, {choice.description}", [choice]
            yield Chunk(choice.rows(leaves, rows.numbers, needs_all=True), (spans,))

    def text_chunks(self) -> Iterator[TextChunk]:
        self.description, wanted = "JSON", None
        has_positions = any(isinstance(column, int) for column in self.options.columns or ())
        for rows, spans in self._rows():
            if wanted is None:
                wanted = wanted_fields(
                    self.name, self.options.columns, field_paths(rows.leaves()) if has_positions else []
                )
            yield TextChunk(partial(rows.texts, wanted), (spans,))

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        self._is_list = self._is_list or (not self._whole and self.file.peek().lstrip().startswith(b"["))
        outputs[0].write(codecs.BOM_UTF8 if self.file.has_bom else b"")
        if self._is_list:
            _write_list(kept, outputs[0])
            return
        dropped: list[tuple[int, int]] = []
        for chunk, positions in kept:
            _, starts, ends = chunk.stored[0]
            dropped += zip(
                *(np.delete(side, positions, axis=1).ravel().tolist() for side in (starts, ends)), strict=True
            )
        outputs[0].writelines(without_items(self._whole, dropped))


def _entries(leaves: Leaves) -> Leaves:
    """The members of a dictionary as records: a key is an id if its value has fields, or else a column."""
    if all(len(path) > 1 for path in field_paths(leaves)):
        return leaves.renamed(lambda path: path[1:])
    with_key = with_keys(leaves, is_dictionary=True)
    return with_key.renamed(lambda path: ("column 1",) if path == (KEY,) else ("column 2", *path[1:]))


def _write_list(kept: Kept, output: BinaryIO) -> None:
    """Each item is copied with the comma before it."""
    is_first, closing = True, b""
    for chunk, positions in kept:
        data, starts, ends = chunk.stored[0]
        texts, offsets = string_parts(gathered(read_only(data), starts[positions] - 1, ends[positions]))
        if items := texts[: offsets[-1]].tobytes():
            output.write((b"[" if is_first else b",") + items[1:])
            is_first = False
        last = data[starts[-1] : ends[-1]]
        closing = b"" if len(starts) - 1 in positions[-1:] else last[len(last.rstrip()) :]
    output.write((b"[" if is_first else closing) + b"]\n")
