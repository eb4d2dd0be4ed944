"""Sentences in Arrow tables, as Parquet, JSON Lines and Python objects give them."""

from typing import Any

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.columns import describe, pick_columns
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import MAX_LINE_BYTES, Rows, byte_lengths
from mi_kh_tulu.text import language

Field = tuple[str, ...]
"""A column's name, after that of the object that holds it, as in `("translation", "en")`."""


def _is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def fields_of(schema: pa.Schema) -> dict[Field, bool]:
    """Each column, and whether it holds text."""
    fields: dict[Field, bool] = {}
    for field in schema:
        if pa.types.is_struct(field.type):
            fields |= {(field.name, child.name): _is_text(child.type) for child in field.type}
        else:
            fields[field.name,] = _is_text(field.type)
    return fields


def pick_fields(name: str, fields: dict[Field, bool], options: ReadOptions) -> tuple[list[Field], str]:
    """The one or two columns to read, and a description of them."""
    paths, names = list(fields), [path[-1] for path in fields]
    usable = [position for position, path in enumerate(paths) if fields[path]]
    nested = [
        position for position in usable if len(paths[position]) > 1 and paths[position][0].lower() == "translation"
    ]
    # A translation object has no order of its own, so English is its source, or else Hindi.
    nested.sort(key=lambda position: ({"en": 0, "hi": 1}.get(language(names[position]).code, 2), names[position]))
    picks = pick_columns(name, names, nested or usable, options)
    return [paths[position] for position in picks], describe(names, picks)


def column_at(table: pa.RecordBatch, field: Field) -> Any:
    column = table.column(field[0])
    return column.flatten()[column.type.get_field_index(field[1])] if len(field) > 1 else column


def rows_of(name: str, columns: list[pa.Array], lines: Array) -> Rows:
    """Rows from columns of any text type. A missing value is an empty cell."""
    texts = []
    for column in columns:
        if not _is_text(column.type):
            raise InputError(f"{name}: a column of {column.type} is not text; convert it, or choose other columns")
        text = column.cast(pa.large_string())
        text = text.fill_null("") if text.null_count else text
        try:
            text.validate(full=True)
        except pa.ArrowInvalid:
            raise InputError(f"{name}, rows {lines[0]} to {lines[-1]}: a cell is not UTF-8 text") from None
        if len(too_long := np.flatnonzero(byte_lengths(text) > MAX_LINE_BYTES)):
            raise InputError(f"{name}, row {lines[too_long[0]]}: a cell is longer than 1 MB")
        texts.append(text)
    return Rows.of(texts, name, lines)
