"""Formats that are batches of Arrow columns."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.base import FileCorpus
from mi_kh_tulu.corpus.chunks import Chunk, Kept, TextChunk
from mi_kh_tulu.corpus.formats.table import FORMATS
from mi_kh_tulu.corpus.tables import arrow_chunk, arrow_rows, choose_fields
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import BATCH_BYTES

MOST_ROWS = 1 << 16


def rows_at_once(rows: int, size: int) -> int:
    """How many of `rows` rows, of `size` bytes in all, make a batch."""
    return max(1, min(MOST_ROWS, rows * BATCH_BYTES // max(1, size)))


class BatchCorpus(FileCorpus):
    @abstractmethod
    def _read(self) -> Iterator[pa.RecordBatch]: ...

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (pa.ArrowException, OSError) as error:
            title = FORMATS[self.format].title
            raise InputError(f"{self.name}: not {title}, or cut short or damaged ({error})") from error

    def _checked(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with self._decoding():
            yield from batches

    def _batches(self) -> Iterator[tuple[pa.RecordBatch, Array]]:
        self.line_count = 0
        for batch in self._checked(self._read()):
            self.line_count += len(batch)
            yield batch, np.arange(self.line_count - len(batch), self.line_count) + 1

    def chunks(self) -> Iterator[Chunk]:
        choice = None
        for batch, lines in self._batches():
            choice = choice or choose_fields(self.name, batch, self.options)
            self.description, self.choices = f"{FORMATS[self.format].title}, {choice.description}", [choice]
            yield Chunk(arrow_rows(batch, choice, self.name, lines), (batch,))

    def text_chunks(self) -> Iterator[TextChunk]:
        self.description = FORMATS[self.format].title
        for batch, lines in self._batches():
            yield arrow_chunk(batch, self.name, lines, self.options)


def kept_batches(kept: Kept) -> Iterator[pa.RecordBatch]:
    for chunk, positions in kept:
        yield from only_rows(chunk.stored[0], positions)


def only_rows(batch: pa.RecordBatch, positions: Array) -> Iterator[pa.RecordBatch]:
    """No batch or one. Runs of rows are sliced, since Arrow cannot `take` from every type."""
    if len(positions) == len(batch):
        yield batch
    elif len(positions):
        runs = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
        yield pa.concat_batches([batch.slice(run[0], len(run)) for run in runs])
