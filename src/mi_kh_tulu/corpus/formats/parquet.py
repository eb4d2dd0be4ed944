"""Parquet."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq

from mi_kh_tulu.corpus.base import PIECE_BYTES
from mi_kh_tulu.corpus.batches import BatchCorpus, kept_batches, rows_at_once
from mi_kh_tulu.corpus.chunks import Kept

_ROW_GROUP_BYTES = 1 << 25
_CODECS = {"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}


class Parquet(BatchCorpus):
    _row_groups: Sequence[int] | None = None

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        self.file.make_seekable()
        with self.file.open() as stream:
            try:
                source = str(self.file.path) if self.file.is_local else stream
                file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            except MemoryError:
                raise
            except (pa.ArrowException, OSError) as error:
                raise self._damaged(error) from error
            with file:
                yield file

    def _read(self) -> Iterator[pa.RecordBatch]:
        with self._opened() as file:
            for number in range(file.num_row_groups) if self._row_groups is None else self._row_groups:
                group = file.metadata.row_group(number)
                count = rows_at_once(group.num_rows, group.total_byte_size)
                yield from file.iter_batches(count, row_groups=[number], use_threads=False)

    def pieces(self, size: int = PIECE_BYTES) -> list[Self]:
        self.description = "Parquet"
        # Text is several times its stored size.
        if 8 * self.file.size < size or not self.file.is_seekable:
            return [self]
        groups: list[list[int]] = []
        room = 0
        with self._opened() as file:
            for number in range(file.num_row_groups):
                if room <= 0:
                    groups.append([])
                    room = size
                groups[-1].append(number)
                room -= file.metadata.row_group(number).total_byte_size
        pieces = [copy.copy(self) for _ in groups]
        for piece, numbers in zip(pieces, groups, strict=True):
            piece._row_groups = numbers
        return pieces if len(pieces) > 1 else [self]

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        with self._opened() as file:
            schema, has_data = file.schema_arrow, file.num_row_groups and file.metadata.num_columns
            codec = file.metadata.row_group(0).column(0).compression if has_data else "SNAPPY"
        with pq.ParquetWriter(outputs[0], schema, compression=_CODECS.get(codec, codec)) as writer:
            waiting, size = [], 0
            for batch in kept_batches(kept):
                waiting.append(batch)
                size += batch.get_total_buffer_size()
                if size >= _ROW_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(waiting))
                    waiting, size = [], 0
            if waiting:
                writer.write_table(pa.Table.from_batches(waiting))
