"""Formats in which each line is a row."""

import codecs
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Self

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.base import PIECE_BYTES, FileCorpus
from mi_kh_tulu.corpus.chunks import Fields, Stored, TextChunk
from mi_kh_tulu.corpus.streams.blocks import Block, line_offsets
from mi_kh_tulu.corpus.streams.byte_range import byte_ranges
from mi_kh_tulu.corpus.values.texts import LONGEST_ROW
from mi_kh_tulu.rows import TextRows


class LineCorpus(FileCorpus):
    @abstractmethod
    def _parser(self) -> Callable[[Block, Array, Array], tuple[TextRows, Fields]]:
        """A function, which pickles, of a block, the offsets of its lines and their numbers."""

    def _blocks(self, longest_line: int) -> Iterator[tuple[Block, Stored, Array]]:
        for block in self.file.blocks(longest_line):
            offsets = line_offsets(block.data)
            before = codecs.BOM_UTF8 if self.file.has_bom and block.first_line == 1 else b""
            self.line_count = block.first_line + len(offsets) - 2
            yield block, Stored(block.data, offsets, before), np.arange(block.first_line, self.line_count + 1)

    def text_chunks(self) -> Iterator[TextChunk]:
        parse = self._parser()
        for block, stored, lines in self._blocks(LONGEST_ROW):
            yield TextChunk(partial(parse, block, stored.offsets, lines), (stored,))

    def pieces(self, size: int = PIECE_BYTES) -> list[Self]:
        self._parser()
        return self._reading_from(byte_ranges(self.file, size))
