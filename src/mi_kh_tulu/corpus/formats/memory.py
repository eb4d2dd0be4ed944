"""Corpora that are already Python objects: lists, pandas frames, Arrow tables and the classes of `datasets`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, offsets_of, take
from mi_kh_tulu.corpus.base import Corpus
from mi_kh_tulu.corpus.chunks import Chunk, Fields, Kept, TextChunk
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.tables import arrow_chunk, arrow_rows, choose_fields, object_chunk
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import BATCH_BYTES

_ROWS_AT_ONCE = 1 << 14
_GATHERED_BYTES = 1 << 26


def _is(data: Any, module: str, name: str) -> bool:
    """Like `isinstance`, without importing a heavy library that the caller may not use."""
    return any(kind.__module__.startswith(module) and kind.__name__ == name for kind in type(data).__mro__)


def is_lazy(data: Any) -> bool:
    return _is(data, "datasets", "IterableDataset")


def _is_table(data: Any) -> bool:
    is_frame = hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__")
    return is_frame or _is(data, "pandas", "DataFrame") or _is(data, "datasets", "Dataset")


class InMemory(Corpus):
    def __init__(self, data: Any, name: str, options: ReadOptions) -> None:
        super().__init__(name, [], options)
        if isinstance(data, Mapping) or not (isinstance(data, Iterable) or _is_table(data)):
            raise InputError(f"{name}: a {type(data).__name__} is not a corpus; pass one split, a frame or a list")
        self._data: Any = data if _is_table(data) or is_lazy(data) or isinstance(data, list) else list(data)
        self.description = type(data).__name__

    def _parts(self) -> Iterator[tuple[pa.RecordBatch | list[Any], Array]]:
        """Arrow batches or lists of rows, each with its rows' numbers."""
        data, line = self._data, 1
        read = _frame_parts if _is(data, "pandas", "DataFrame") else _batches if _is_table(data) else _lists
        for part in read(data):
            yield part, np.arange(line, line + len(part))
            line += len(part)

    def text_chunks(self) -> Iterator[TextChunk]:
        for part, lines in self._parts():
            yield (object_chunk if isinstance(part, list) else arrow_chunk)(part, self.name, lines, self.options)

    def chunks(self) -> Iterator[Chunk]:
        choice = None
        for part, lines in self._parts():
            batch = self._batch_of(part, lines[0]) if isinstance(part, list) else part
            if choice is None:
                choice = choose_fields(self.name, batch, self.options)
                self.description, self.choices = f"{type(self._data).__name__}, {choice.description}", [choice]
            yield Chunk(arrow_rows(batch, choice, self.name, lines))

    def _batch_of(self, items: list[Any], line: int) -> pa.RecordBatch:
        if all(isinstance(item, Mapping) for item in items):
            names = list({name: None for item in items for name in item})
            return pa.record_batch(
                [_column([item.get(name) for item in items]) for name in names], list(map(str, names))
            )
        rows = [item if isinstance(item, list | tuple | np.ndarray) else [item] for item in items]
        if len(set(map(len, rows))) > 1:
            raise InputError(f"{self.name}, from row {line}: every item must be a row of {len(rows[0])} cells")
        return pa.record_batch(list(map(_column, zip(*rows, strict=True))), _names(range(len(rows[0]))))

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> Any:
        """The same kind of object, with only the kept rows."""
        data, parts = self._data, [chunk.rows.lines[positions] - 1 for chunk, positions in kept]
        rows = np.concatenate(parts)
        if isinstance(data, list):
            return [data[row] for row in rows.tolist()]
        if isinstance(data, pa.Table | pa.RecordBatch):
            return _taken(data, rows)
        return data.select(rows) if _is(data, "datasets", "Dataset") else getattr(data, "iloc", data)[rows]


def batch_chunks(batch: Any, options: ReadOptions) -> Iterator[TextChunk]:
    """The texts of a corpus in memory, or of a mapping of columns, as `datasets` hands to a function."""
    if isinstance(batch, Mapping):
        names = list(batch)
        batch = [dict(zip(names, row, strict=True)) for row in zip(*(batch[name] for name in names), strict=True)]
    corpus, fields = InMemory(batch, "<batch>", options), Fields()
    for chunk in corpus.text_chunks():
        fields |= chunk.fields
        yield chunk
    corpus.reading(0, fields=fields)  # A misspelt column would keep every row.


def _lists(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    while part := list(islice(rest, _ROWS_AT_ONCE)):
        yield part


def _frame_parts(frame: Any) -> Iterator[pa.RecordBatch | list[Any]]:
    """Arrow would refuse or mangle a column of mixed or nested objects, so such a frame goes row by row."""
    from pandas.api.types import infer_dtype

    names, columns = _names(frame.columns), [column for _, column in frame.items()]
    if all(column.dtype != object or infer_dtype(column) in ("string", "empty") for column in columns):
        return _batches(pa.table(list(map(_column, columns)), names))
    return _lists(dict(zip(names, row, strict=True)) for row in frame.itertuples(index=False, name=None))


def _batches(data: Any) -> Iterator[pa.RecordBatch]:
    if _is(data, "datasets", "Dataset"):
        # Only this private attribute has the rows of a shuffled or filtered set. Public ways fetch them one by one.
        order = data._indices
        tables = [data.data.table] if order is None else _gathered(data.data.table, order.column(0).to_numpy())
    else:
        tables = [pa.table(data)]
    for table in tables:
        step = _rows_in(table, BATCH_BYTES)
        for start in range(0, len(table), step):
            yield from table.slice(start, step).combine_chunks().to_batches()


def _rows_in(table: pa.Table, size: int) -> int:
    return int(size * len(table) // max(table.nbytes, len(table), 1) + 1)


def _gathered(table: pa.Table, order: Array) -> Iterator[pa.Table]:
    """Rows in any order. Arrow's own `take` would first join all the table's chunks, on every call."""
    batches, step = table.to_batches(), _rows_in(table, _GATHERED_BYTES)
    starts = offsets_of(np.array([len(batch) for batch in batches], np.int64))
    for first in range(0, len(order), step):
        wanted, places = np.unique(order[first : first + step].astype(np.int64), return_inverse=True)
        cuts = np.searchsorted(wanted, starts)
        parts = [_taken(batches[n], wanted[cuts[n] : cuts[n + 1]] - starts[n]) for n in np.flatnonzero(np.diff(cuts))]
        yield _taken(pa.Table.from_batches(parts).combine_chunks(), places)


def _taken(table: pa.Table | pa.RecordBatch, rows: Array) -> Any:
    try:
        return take(table, rows)
    except pa.ArrowNotImplementedError:  # For a `string_view`, at any depth.
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        slices = [table.slice(run[0] if len(run) else 0, len(run)) for run in runs]
        return pa.concat_tables(slices) if isinstance(table, pa.Table) else pa.concat_batches(slices)


def _column(values: Any) -> Any:
    """Where types are mixed, a word such as `12` has been taken for a number, so each value counts as it prints."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):
        return pa.array([None if _is_missing(value) else _printed(value) for value in values], pa.large_string())


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and np.isnan(value)) or _is(value, "pandas", "NAType")


def _printed(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _names(labels: Iterable[Any]) -> list[str]:
    return [str(position + 1) if isinstance(label, int) else str(label) for position, label in enumerate(labels)]
