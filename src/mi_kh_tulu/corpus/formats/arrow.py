"""Arrow's stream format, in which `datasets` saves its shards, and its file format, also called Feather."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa

from mi_kh_tulu.corpus.batches import BatchCorpus, kept_batches, rows_at_once
from mi_kh_tulu.corpus.chunks import Kept


class Arrow(BatchCorpus):
    @contextmanager
    def _opened(self) -> Iterator[Any]:
        self.file.make_seekable()
        is_file = self.file.peek(6) == b"ARROW1"
        with pa.OSFile(str(self.file.path)) if self.file.is_local else self.file.open() as stream:
            with self._decoding():
                reader = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)
            yield reader

    def _read(self) -> Iterator[pa.RecordBatch]:
        with self._opened() as reader:
            is_file = isinstance(reader, pa.ipc.RecordBatchFileReader)
            for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
                batch.validate(full=True)  # A damaged offset would send the kernels outside the data.
                count = rows_at_once(len(batch), batch.get_total_buffer_size())
                yield from (batch.slice(start, count) for start in range(0, len(batch), count))

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        with self._opened() as reader:
            schema, is_file = reader.schema, isinstance(reader, pa.ipc.RecordBatchFileReader)
        with (pa.ipc.new_file if is_file else pa.ipc.new_stream)(outputs[0], schema) as writer:
            for batch in kept_batches(kept):
                writer.write_batch(batch)
