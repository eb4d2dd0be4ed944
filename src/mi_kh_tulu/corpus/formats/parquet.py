"""Parquet."""

import copy
import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq

from mi_kh_tulu.corpus.base import PIECE_BYTES
from mi_kh_tulu.corpus.batches import BatchCorpus, kept_batches, only_rows, rows_at_once
from mi_kh_tulu.corpus.chunks import Kept

_ROW_GROUP_BYTES = 1 << 25
_LEAST_PAGE_ROWS = 1024  # By default Arrow's writer ends a page no sooner, and its reader holds three copies of one.
_HUGE_PAGE_BYTES = 1 << 26
_SAMPLED_ROWS = 256
_MEDIA = ("audio", "image", "video", "wav", "flac", "mp3", "jpg", "png")
_CODECS = {"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}


class Parquet(BatchCorpus):
    _row_groups: Sequence[int] | None = None

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        self.file.make_seekable()
        with self.file.open() as stream:
            with self._decoding():
                source = str(self.file.path) if self.file.is_local else stream
                file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            with file:
                yield file

    def _text_columns(self, file: Any) -> list[str] | None:
        """None if all must be read."""
        columns = [file.schema.column(number) for number in range(len(file.schema))]
        wanted = [column.path for column in columns if _may_hold_text(column)]
        has_positions = any(isinstance(column, int) for column in self.options.columns or ())
        return wanted if 0 < len(wanted) < len(columns) and not has_positions else None

    def _read(self) -> Iterator[pa.RecordBatch]:
        with self._opened() as file:
            yield from self._read_columns(file, self._text_columns(file))

    def _read_columns(self, file: Any, columns: list[str] | None) -> Iterator[pa.RecordBatch]:
        for number in range(file.num_row_groups) if self._row_groups is None else self._row_groups:
            if _has_huge_pages(file.metadata.row_group(number), columns):
                yield from self._read_huge_pages(file, number, columns)
            else:
                yield from file.iter_batches(_batch_rows(file, number, columns), [number], columns, use_threads=False)

    def _read_huge_pages(self, file: Any, number: int, columns: list[str] | None) -> Iterator[pa.RecordBatch]:
        """From a mapping, Arrow makes no copy of a stored page, and what it has read of one can be let go."""
        group, mapped = file.metadata.row_group(number), None
        if self.file.is_local and hasattr(mmap, "MADV_DONTNEED"):
            with suppress(OSError), self.file.open() as stream:  # Some mounted buckets cannot be mapped.
                mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        if mapped:
            file = pq.ParquetFile(pa.BufferReader(mapped), metadata=file.metadata, pre_buffer=False)
        # Batches of a quarter of the usual size, since a scan takes some 30 times the memory of its batch.
        rows = rows_at_once(group.num_rows, 4 * _size(group, columns))
        for batch in file.iter_batches(rows, [number], columns, use_threads=False):
            if mapped:
                mapped.madvise(mmap.MADV_DONTNEED)
            pa.default_memory_pool().release_unused()
            yield batch
        pa.default_memory_pool().release_unused()

    def is_costly_to_hold(self, *, is_written: bool) -> bool:
        if not self._may_be_larger(_HUGE_PAGE_BYTES):
            return False
        with self._opened() as file:
            columns = None if is_written else self._text_columns(file)
            return any(_has_huge_pages(file.metadata.row_group(n), columns) for n in range(file.num_row_groups))

    def _may_be_larger(self, size: int) -> bool:
        """Text is several times its stored size. A file that would have to be copied first is not looked into."""
        return 8 * self.file.size >= size and self.file.is_seekable

    def pieces(self, size: int = PIECE_BYTES) -> list[Self]:
        self.description = "Parquet"
        if not self._may_be_larger(size):
            return [self]
        groups: list[list[int]] = []
        room = 0
        with self._opened() as file:
            columns = self._text_columns(file)
            for number in range(file.num_row_groups):
                if room <= 0:
                    groups.append([])
                    room = size
                groups[-1].append(number)
                room -= _size(file.metadata.row_group(number), columns)
        pieces = [copy.copy(self) for _ in groups]
        for piece, numbers in zip(pieces, groups, strict=True):
            piece._row_groups = numbers
        return pieces if len(pieces) > 1 else [self]

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        with self._opened() as file:
            has_data = file.num_row_groups and file.metadata.num_columns
            codec = file.metadata.row_group(0).column(0).compression if has_data else "SNAPPY"
            if self._text_columns(file) is None:
                batches = kept_batches(kept)
            else:
                batches = _kept_again(self._checked(self._read_columns(file, None)), kept)
            with pq.ParquetWriter(outputs[0], file.schema_arrow, compression=_CODECS.get(codec, codec)) as writer:
                for table in _row_groups(batches):
                    writer.write_table(table)
                    del table  # Or it would be held while the next one is gathered.
                    pa.default_memory_pool().release_unused()


def _may_hold_text(column: Any) -> bool:
    """Audio, images, token ids and vectors are often most of a file."""
    if "key_value" in column.path.split("."):  # A map can only be read whole.
        return True
    if column.physical_type != "BYTE_ARRAY":
        return not column.max_repetition_level or not column.path.endswith((".list.element", ".list.item"))
    is_media = column.name.lower() in _MEDIA or column.path.endswith(".bytes")
    return column.logical_type.type != "NONE" or not is_media


def _size(group: Any, columns: list[str] | None) -> int:
    parts = map(group.column, range(group.num_columns))
    return sum(part.total_uncompressed_size for part in parts if columns is None or part.path_in_schema in columns)


def _batch_rows(file: Any, number: int, columns: list[str] | None) -> int:
    """A prompt that every row repeats is stored once, so only a sample shows how large the rows are."""
    group = file.metadata.row_group(number)
    rows = rows_at_once(group.num_rows, _size(group, columns))
    if min(rows, group.num_rows) > 8 * _SAMPLED_ROWS:
        for sample in islice(file.iter_batches(_SAMPLED_ROWS, [number], columns, use_threads=False), 1):
            size = sum(its.get_total_buffer_size() for its in sample.columns if not pa.types.is_dictionary(its.type))
            return min(rows, max(_SAMPLED_ROWS, rows_at_once(len(sample), size)))
    return rows


def _has_huge_pages(group: Any, columns: list[str] | None) -> bool:
    return bool(_size(group, columns) * min(group.num_rows, _LEAST_PAGE_ROWS) > group.num_rows * _HUGE_PAGE_BYTES)


def _kept_again(whole: Iterator[pa.RecordBatch], kept: Kept) -> Iterator[pa.RecordBatch]:
    """The kept rows with all their columns, from a second reading."""
    waiting = None
    for chunk, positions in kept:
        start, end = 0, len(chunk.stored[0])
        while start < end:
            waiting = waiting if waiting is not None and len(waiting) else next(whole)
            batch, waiting = waiting[: end - start], waiting[end - start :]
            yield from only_rows(batch, positions[(positions >= start) & (positions < start + len(batch))] - start)
            start += len(batch)


def _row_groups(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        size += batch.get_total_buffer_size()
        if size >= _ROW_GROUP_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)
