"""Every value of an Arrow table, at any depth."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, read_only, string_parts
from mi_kh_tulu.corpus.streams.scanning import is_utf8
from mi_kh_tulu.corpus.values.keys import with_keys
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, numbered, strings_of
from mi_kh_tulu.errors import InputError

_SNIFFED_BYTES = 64
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


def arrow_leaves(table: pa.Table | pa.RecordBatch, name: str, lines: Array, only: str | None = None) -> Leaves:
    """Strings, bytes that are text, and numbers outside lists. Columns of other types have a path but no values.

    `only` names the one column to read.
    """
    parts: list[Leaves] = []
    for position, (label, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        start, path = 0, (label.strip() or numbered(position),)
        if only not in (None, *path):
            continue
        for chunk in (column.chunks or [pa.nulls(0, column.type)]) if isinstance(column, pa.ChunkedArray) else [column]:
            try:
                parts += _values(chunk, path, np.arange(len(chunk)) + start, False)
            except UnicodeError:
                raise InputError(f"{name}, rows {lines[0]} to {lines[-1]}: a cell is not UTF-8 text") from None
            start += len(chunk)
    return Leaves.merged(parts)


def _as_numpy(numbers: pa.Array) -> Array:
    """`to_numpy` would import pandas."""
    numbers = numbers.cast(pa.int64())
    return np.frombuffer(numbers.buffers()[1] or b"", np.int64, len(numbers), numbers.offset * 8)


def _values(array: pa.Array, path: FieldPath, rows: Array, is_in_list: bool) -> Iterator[Leaves]:
    kind = array.type
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if isinstance(kind, pa.BaseExtensionType):
        yield from _values(array.storage, path, rows, is_in_list)
    elif pa.types.is_dictionary(kind):
        values = array.dictionary.cast(pa.large_string()) if kind.value_type in _STRINGS else array.dictionary
        yield from _values(values.take(array.indices), path, rows, is_in_list)
    elif pa.types.is_struct(kind):
        for field, child in zip(kind, array.flatten(), strict=True):
            yield from _values(child, (*path, field.name), rows, False)
    elif pa.types.is_map(kind):
        yield from _entries(array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))), path, rows)
    elif isinstance(kind, _LISTS):
        yield from _values(array.flatten(), path, _owners(array, rows), True)
    elif kind in _STRINGS or (is_number and not is_in_list):
        yield _texts(array, path, rows)
    elif kind in _BYTES:
        yield _readable(array.cast(pa.large_binary()), path, rows)
    elif pa.types.is_union(kind) or pa.types.is_run_end_encoded(kind):
        yield Leaves.of(strings_of([str(value or "") for value in array.to_pylist()]), rows, path)
    else:
        yield Leaves.of(strings_of([]), rows[:0], path)


def _owners(lists: pa.Array, rows: Array) -> Array:
    """The row of each item."""
    import pyarrow.compute as pc

    lengths = _as_numpy(pc.list_value_length(lists))
    return np.repeat(rows, lengths * _as_numpy(lists.is_valid()) if lists.null_count else lengths)


def _texts(array: pa.Array, path: FieldPath, rows: Array) -> Leaves:
    leaves = Leaves.of(array.cast(pa.large_string()), rows, path)
    if array.null_count or pa.types.is_floating(array.type):
        leaves = leaves.where(_as_numpy(array.is_null(nan_is_null=True)) == 0)
    if len(leaves) and not is_utf8(leaves.data[leaves.starts[0] : leaves.ends[-1]]):
        raise UnicodeError
    return leaves


def _readable(array: pa.Array, path: FieldPath, rows: Array) -> Leaves:
    """Some writers store text as plain bytes. Audio and images give themselves away at once."""
    data, offsets = string_parts(array)
    cells = [read_only(data[start:end].data) for start, end in pairwise(offsets)]
    is_text = np.array([cell[:_SNIFFED_BYTES].all() and is_utf8(cell) for cell in cells], np.bool_)
    return Leaves.of(array, rows, path).where(is_text & (_as_numpy(array.is_valid()) > 0))


def _entries(maps: pa.Array, path: FieldPath, rows: Array) -> Iterator[Leaves]:
    """A map is read as the JSON object that it stands for."""
    keys, items = maps.flatten().flatten()
    names, owners = keys.cast(pa.large_string()).dictionary_encode(), _owners(maps, rows)
    inner = Leaves.merged(list(_values(items, (), np.arange(len(items)), False)))
    inner = inner.under(_as_numpy(names.indices)[inner.rows], [(key,) for key in names.dictionary.to_pylist()])
    yield with_keys(replace(inner, rows=owners[inner.rows])).renamed(path.__add__)
