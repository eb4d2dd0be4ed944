"""Formats of markup, whose readers give each unit as a mapping of names to texts."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.base import FileCorpus
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.choosing.pairs import FieldChoice, field_paths
from mi_kh_tulu.corpus.chunks import Chunk, TextChunk
from mi_kh_tulu.corpus.formats.table import FORMATS
from mi_kh_tulu.corpus.tables import object_chunk, object_leaves
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves

# Entities that the file declares are expanded. Those in other files or at addresses are never fetched.
XML_SETTINGS = {"resolve_entities": "internal", "no_network": True, "load_dtd": False, "huge_tree": True}


class Unit(NamedTuple):
    texts: dict[str, Any]
    stored: Any


class UnitCorpus(FileCorpus):
    """Units are numbered from 1, since a file may be one line."""

    @abstractmethod
    def _units(self) -> Iterator[Sequence[Unit]]:
        """In batches."""

    @abstractmethod
    def _choose(self, head: Leaves, paths: Sequence[FieldPath]) -> FieldChoice: ...

    def _numbered(self) -> Iterator[tuple[list[dict[str, Any]], list[Any], Array]]:
        self.line_count, self.description = 0, FORMATS[self.format].title
        for units in filter(None, self._units()):
            numbers = np.arange(len(units)) + self.line_count + 1
            self.line_count += len(units)
            yield [unit.texts for unit in units], [unit.stored for unit in units], numbers

    def chunks(self) -> Iterator[Chunk]:
        choice = None
        for texts, stored, numbers in self._numbered():
            leaves = object_leaves(texts, self.name, numbers)
            if choice is None:
                head = leaves.where(leaves.rows < HEAD_ROWS)
                choice = self._choose(head, field_paths(head))
                self.description, self.choices = f"{self.description}, {choice.description}", [choice]
            yield Chunk(choice.rows(leaves, numbers, unit="unit"), (stored,))

    def text_chunks(self) -> Iterator[TextChunk]:
        for texts, stored, numbers in self._numbered():
            chunk = object_chunk(texts, self.name, numbers, self.options)
            chunk.stored = (stored,)
            yield chunk

    @contextmanager
    def _parsing_xml(self) -> Iterator[None]:
        from lxml import etree

        try:
            yield
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from error
            raise self.file.error(max(error.lineno, 1), f"not well-formed XML ({error.msg})") from None
