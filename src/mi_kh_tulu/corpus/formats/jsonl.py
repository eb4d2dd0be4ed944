"""JSON Lines, flat or with a `translation` object."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from mi_kh_tulu.arrays import take
from mi_kh_tulu.corpus.base import Chunk, Corpus
from mi_kh_tulu.corpus.columns import HEAD_ROWS
from mi_kh_tulu.corpus.records import Records, split
from mi_kh_tulu.corpus.tables import Field, column_at, pick_fields, rows_of
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import has_text


class JsonLines(Corpus):
    format = "jsonl"

    def chunks(self) -> Iterator[Chunk]:
        fields: list[Field] = []
        for records in split(self.files[0].blocks(), "\n", quoted=False):
            filled = has_text(records.stored)
            if not filled.any():
                continue
            if not fields:
                # From many records, since the first may lack a key.
                head = [self._fields(records, record) for record in np.flatnonzero(filled)[:HEAD_ROWS].tolist()]
                known = {field: any(found.get(field) for found in head) for record in head for field in record}
                fields, columns = pick_fields(self.name, known, self.options)
                self.description = f"JSON Lines, {columns}"
            # Blank lines point past the parsed rows, at a missing value.
            parsed = np.where(filled, np.cumsum(filled) - 1, filled.sum())
            cells = [
                take(pa.concat_arrays([column, pa.nulls(1, column.type)]), parsed)
                for column in self._parse(records, np.flatnonzero(filled).tolist(), fields)
            ]
            yield Chunk(rows_of(self.name, cells, records.lines), (records.stored,))

    def _object(self, records: Records, record: int) -> dict[str, Any]:
        try:
            value = json.loads(records.block.data[records.offsets[record] : records.offsets[record + 1]])
        except (ValueError, RecursionError) as error:
            raise self._error(records, record, f"not one whole JSON object ({getattr(error, 'msg', error)})") from None
        if not isinstance(value, dict):
            raise self._error(records, record, "not a JSON object; JSON Lines has one object on each line")
        return value

    def _fields(self, records: Records, record: int) -> dict[Field, bool]:
        cells: dict[Field, Any] = {}
        for key, value in self._object(records, record).items():
            cells |= {(key, k): v for k, v in value.items()} if isinstance(value, dict) else {(key,): value}
        return {field: isinstance(value, str | None) for field, value in cells.items()}

    def _parse(self, records: Records, filled: list[int], fields: list[Field]) -> list[pa.Array]:
        # With a stated schema, Arrow cannot take a sentence for a date.
        children: dict[str, list[str]] = {}
        for field in fields:
            children.setdefault(field[0], []).extend(field[1:])
        text = pa.large_string()
        schema = pa.schema(
            {key: pa.struct(dict.fromkeys(inner, text)) if inner else text for key, inner in children.items()}
        )
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(records.block.data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(records.block.data) + 1),
                pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
            )
            if len(table) != len(filled):
                raise pa.ArrowInvalid("the objects are not one to a line")
        except pa.ArrowInvalid as error:
            for record in filled:
                self._check(records, record, fields)
            raise InputError(f"{self.name}, lines {records.lines[0]} to {records.lines[-1]}: {error}") from None
        columns = [column_at(table.combine_chunks().to_batches()[0], field) for field in fields]
        # A null is an empty cell, but a missing key could hide text under another name.
        for column in (column for column in columns if column.null_count):
            for row in np.flatnonzero(column.is_null()):
                self._check(records, filled[row], fields)
        return columns

    def _check(self, records: Records, record: int, fields: list[Field]) -> None:
        found = self._fields(records, record)
        for field in fields:
            if not found.get(field):
                problem = "is not a string" if field in found else "is missing"
                raise self._error(records, record, f"{'.'.join(field)!r} {problem}")

    def _error(self, records: Records, record: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {records.lines[record]}: {problem}")
