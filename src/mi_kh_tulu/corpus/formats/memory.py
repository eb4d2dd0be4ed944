"""Corpora that are already Python objects: lists, pandas frames, Arrow tables and `datasets.Dataset`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import take
from mi_kh_tulu.corpus.base import Chunk, Corpus, Kept
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.tables import column_at, fields_of, pick_fields, rows_of
from mi_kh_tulu.errors import InputError

_ROWS_AT_ONCE = 1 << 14


def _is(data: Any, module: str, name: str) -> bool:
    """Like `isinstance`, without importing a heavy library that the caller may not use."""
    return any(kind.__module__.startswith(module) and kind.__name__ == name for kind in type(data).__mro__)


class InMemory(Corpus):
    def __init__(self, data: Any, name: str, options: ReadOptions) -> None:
        super().__init__(name, [], options)
        if isinstance(data, Mapping) or not isinstance(data, Iterable | pa.Table):
            raise InputError(f"{name}: a {type(data).__name__} is not a corpus; pass one split, a frame or a list")
        is_table = isinstance(data, pa.Table) or _is(data, "pandas", "DataFrame") or _is(data, "datasets", "Dataset")
        self._data: Any = data if is_table or isinstance(data, list) else list(data)

    def _tables(self) -> Iterator[pa.Table]:
        data = self._data
        if _is(data, "datasets", "Dataset"):
            yield from data.with_format("arrow").iter(_ROWS_AT_ONCE)
        elif _is(data, "pandas", "DataFrame"):
            names = ["" if isinstance(name, int) else str(name) for name in data.columns]
            yield pa.table([pa.array(column) for _, column in data.items()], names=_distinct(names))
        elif isinstance(data, pa.Table):
            yield data
        else:
            for start in range(0, len(data), _ROWS_AT_ONCE):
                yield self._table_of(data[start : start + _ROWS_AT_ONCE])

    def _table_of(self, items: list[Any]) -> pa.Table:
        if isinstance(self._data[0], Mapping):
            return pa.Table.from_struct_array(pa.array([self._data[0], *items]))[1:]
        if isinstance(self._data[0], str):
            return pa.table([pa.array(items, pa.large_string())], names=[""])
        width = len(self._data[0])
        if set(map(len, items)) != {width} or any(isinstance(item, str) for item in items):
            raise InputError(f"{self.name}: every item must be a row of {width} cells, as the first is")
        columns = [pa.array([item[column] for item in items], from_pandas=True) for column in range(width)]
        return pa.table(columns, names=_distinct([""] * width))

    def chunks(self) -> Iterator[Chunk]:
        fields, line = None, 1
        try:
            for batch in (batch for table in self._tables() for batch in table.to_batches(_ROWS_AT_ONCE)):
                if fields is None:
                    fields, columns = pick_fields(self.name, fields_of(batch.schema), self.options)
                    self.description = f"{type(self._data).__name__}, {columns}"
                lines = np.arange(line, line + len(batch))
                yield Chunk(rows_of(self.name, [column_at(batch, field) for field in fields], lines))
                line += len(batch)
        except (pa.ArrowException, UnicodeError, TypeError, KeyError) as error:
            raise InputError(f"{self.name}, from row {line}: every cell must be text ({error})") from error

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> Any:
        """The same kind of object, with only the kept rows."""
        data, rows = self._data, np.concatenate([chunk.rows.lines[positions] - 1 for chunk, positions in kept])
        if isinstance(data, list):
            return [data[row] for row in rows.tolist()]
        if isinstance(data, pa.Table):
            return take(data, rows)
        return data.select(rows) if _is(data, "datasets", "Dataset") else data.iloc[rows]


def _distinct(names: list[str]) -> list[str]:
    return [name or str(position + 1) for position, name in enumerate(names)]
