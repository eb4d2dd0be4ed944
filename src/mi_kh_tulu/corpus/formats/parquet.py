"""Parquet."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mi_kh_tulu.arrays import take
from mi_kh_tulu.corpus.base import Chunk, Corpus, Kept
from mi_kh_tulu.corpus.tables import column_at, fields_of, pick_fields, rows_of
from mi_kh_tulu.errors import InputError

_ROWS_AT_ONCE = 1 << 14


class Parquet(Corpus):
    format = "parquet"

    def chunks(self) -> Iterator[Chunk]:
        self.files[0].make_rereadable()
        try:
            with pq.ParquetFile(self.files[0].path, buffer_size=1 << 20, pre_buffer=False) as file:
                fields, columns = pick_fields(self.name, fields_of(file.schema_arrow), self.options)
                self.description, line = f"Parquet, {columns}", 1
                for table in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                    lines = np.arange(line, line + len(table))
                    yield Chunk(rows_of(self.name, [column_at(table, field) for field in fields], lines), (table,))
                    line += len(table)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{self.name}: not a Parquet file, or cut short or damaged ({error})") from error

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        with pq.ParquetWriter(outputs[0], pq.read_schema(self.files[0].path)) as writer:
            for chunk, positions in kept:
                writer.write_batch(take(chunk.stored[0], positions))
