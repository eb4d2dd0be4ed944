"""Rows from Arrow tables and Python objects, as Parquet, Arrow files, XML and corpora in memory give them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, string_parts
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.choosing.pairs import FieldChoice, field_paths
from mi_kh_tulu.corpus.chunks import Fields, TextChunk
from mi_kh_tulu.corpus.json.parser import JsonError, json_leaves
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values.arrow_values import arrow_leaves
from mi_kh_tulu.corpus.values.keys import with_keys
from mi_kh_tulu.corpus.values.leaves import Leaves, strings_of
from mi_kh_tulu.corpus.values.texts import text_rows, wanted_fields
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows, TextRows

Table: TypeAlias = pa.Table | pa.RecordBatch


def arrow_chunk(table: Table, name: str, lines: Array, options: ReadOptions) -> TextChunk:
    return TextChunk(partial(_arrow_texts, table, name, lines, options.columns), (table,))


def _arrow_texts(table: Table, name: str, lines: Array, columns: Sequence[str | int] | None) -> tuple[TextRows, Fields]:
    leaves = arrow_leaves(table, name, lines)
    return text_rows(leaves, name, lines, wanted_fields(name, columns, leaves.paths))


def choose_fields(name: str, table: Table, options: ReadOptions) -> FieldChoice:
    """The one or two columns of sentences, from a corpus's first rows."""
    head = table[:HEAD_ROWS]
    leaves = arrow_leaves(head, name, np.arange(len(head)) + 1)
    return FieldChoice(name, leaves, leaves.paths, options)


def arrow_rows(table: Table, choice: FieldChoice, name: str, lines: Array) -> Rows:
    if choice.empty:
        choice.watch_fields(arrow_leaves(table, name, lines))
    columns = [choice.column(arrow_leaves(table, name, lines, path[0]), path, lines) for path in choice.picked]
    return Rows.of(columns, name, lines)


def object_chunk(items: Sequence[Any], name: str, lines: Array, options: ReadOptions) -> TextChunk:
    """Each item is a row: a string, a mapping, or a sequence of cells."""
    return TextChunk(partial(_object_texts, items, name, lines, options.columns))


def _object_texts(
    items: Sequence[Any], name: str, lines: Array, columns: Sequence[str | int] | None
) -> tuple[TextRows, Fields]:
    leaves = object_leaves(items, name, lines)
    return text_rows(with_keys(leaves), name, lines, wanted_fields(name, columns, field_paths(leaves)))


def object_leaves(items: Sequence[Any], name: str, lines: Array) -> Leaves:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=_as_json).encode
    texts = []
    for line, item in zip(lines.tolist(), items, strict=True):
        try:
            texts.append(encode(item))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"{name}, row {line}: cannot be read as text ({error})") from None
    data, offsets = string_parts(strings_of(texts))
    try:
        return json_leaves(data, offsets[:-1], offsets[1:])
    except JsonError as error:
        raise InputError(f"{name}, row {lines[error.row]}: {error.problem}") from None


def _as_json(value: Any) -> Any:
    """Whatever might hold text is opened up. Anything else, such as a date or an image, has none."""
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return None
    for method in ("tolist", "as_py", "model_dump"):
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    return {key: part for key, part in getattr(value, "__dict__", {}).items() if not key.startswith("_")}
