"""Formats that are batches of Arrow columns."""

from abc import abstractmethod
from collections.abc import Iterator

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

    def _damaged(self, error: Exception) -> InputError:
        return InputError(f"{self.name}: not {FORMATS[self.format].title}, or cut short or damaged ({error})")

    def _batches(self) -> Iterator[tuple[pa.RecordBatch, Array]]:
        self.line_count = 0
        try:
            for batch in self._read():
                self.line_count += len(batch)
                yield batch, np.arange(self.line_count - len(batch), self.line_count) + 1
        except MemoryError:
            raise
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(error) from error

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
    """Runs of rows are sliced, since Arrow cannot `take` from every type."""
    for chunk, positions in kept:
        batch = chunk.stored[0]
        if len(positions) == len(batch):
            yield batch
        elif len(positions):
            runs = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
            yield pa.concat_batches([batch.slice(run[0], len(run)) for run in runs])
