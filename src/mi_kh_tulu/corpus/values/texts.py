"""From every value of some rows to the texts that are scanned. All formats go through this, so all agree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of, string_parts
from mi_kh_tulu.corpus.chunks import Fields, first_names
from mi_kh_tulu.corpus.streams.scanning import places_of
from mi_kh_tulu.corpus.values.embedded import with_embedded
from mi_kh_tulu.corpus.values.labels import are_labels
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, dotted
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import TextRows

MAX_TEXT_BYTES = 1 << 26
LONGEST_ROW = 4 * MAX_TEXT_BYTES
"""A row has several texts, and JSON escapes make them longer."""
LINE: FieldPath = ("line",)
"""The field of a text whose column is in doubt. `columns` never leaves it out."""
_LONGEST_PIECE = 2048  # The scan finds longer ones in the whole text.
_TAB, _BAR, _LF = b"\t|\n"

Wanted: TypeAlias = Mapping[str | int, str]
"""Each of `columns`, with the name or dotted path that it stands for. Empty for all fields."""


def wanted_fields(name: str, columns: Sequence[str | int] | None, paths: Sequence[FieldPath]) -> Wanted:
    """`paths` are the fields that positions count."""
    beyond = [column for column in columns or () if isinstance(column, int) and not 1 <= column <= len(paths)]
    if beyond:
        raise InputError(f"{name} has no column {beyond[0]}: its columns are numbered 1 to {len(paths)}")
    return {column: dotted(paths[column - 1]) if isinstance(column, int) else column for column in columns or ()}


def _lies_in(path: FieldPath, column: str) -> bool:
    return f".{column.strip()}.".lower() in f".{dotted(path)}.".lower()


def _is_named(path: FieldPath, column: str) -> bool:
    return f".{dotted(path)}".lower().endswith(f".{column.strip()}".lower())


def text_rows(leaves: Leaves, name: str, lines: Array, wanted: Wanted) -> tuple[TextRows, Fields]:
    leaves = with_embedded(leaves.where(leaves.ends > leaves.starts))
    leaves, fields = _chosen(leaves, wanted)
    if len(too_long := np.flatnonzero(leaves.ends - leaves.starts > MAX_TEXT_BYTES)):
        raise InputError(f"{name}, row {lines[leaves.rows[too_long[0]]]}: a text is longer than 64 MB")
    texts = leaves.strings()
    data, offsets = string_parts(texts)
    leaves = replace(leaves, data=data, starts=offsets[:-1], ends=offsets[1:])
    if pieces := _pieces(leaves):
        leaves = Leaves.merged([leaves, pieces])
        texts = leaves.strings()
    offsets = offsets_of(np.bincount(leaves.rows, minlength=len(lines)))
    files = np.broadcast_to(np.array(name, object), len(lines))
    return TextRows(texts, offsets, leaves.fields, list(map(dotted, leaves.paths)), files, lines), fields


def _chosen(leaves: Leaves, wanted: Wanted) -> tuple[Leaves, Fields]:
    def names(mask: Array) -> tuple[str, ...]:
        return first_names(map(dotted, leaves.paths_among(mask)))

    is_label = are_labels(leaves)
    if not wanted:
        return leaves.where(~is_label), Fields(names(~is_label), names(is_label))
    is_label &= ~leaves.by_field(lambda path: any(_is_named(path, column) for column in wanted.values()))
    is_wanted = leaves.by_field(lambda path: path == LINE or any(_lies_in(path, column) for column in wanted.values()))
    met = frozenset(given for given, column in wanted.items() if any(_lies_in(path, column) for path in leaves.paths))
    is_text = is_wanted & ~is_label
    return leaves.where(is_text), Fields(names(is_text), names(is_wanted & is_label), names(~is_wanted), met)


def _pieces(leaves: Leaves) -> Leaves | None:
    """What lies between the tabs and runs of bars of each text that is one line. The texts must be contiguous."""
    data = leaves.data
    marks = places_of(data, _TAB, _BAR)
    if not len(marks):
        return None
    is_repeated = np.diff(marks) == 1
    marks = marks[(data[marks] == _TAB) | np.append(is_repeated, False) | np.append(False, is_repeated)]
    if not len(marks):
        return None
    owners = np.searchsorted(leaves.ends, marks, side="right")
    is_line = ~leaves.by_field(lambda path: path == LINE)
    is_line[np.searchsorted(leaves.ends, places_of(data, _LF), side="right")] = False
    marks, owners = marks[is_line[owners]], owners[is_line[owners]]
    split = owners[np.diff(owners, prepend=-1) > 0]
    starts = np.sort(np.concatenate([leaves.starts[split], marks + 1]), kind="stable")
    ends = np.sort(np.concatenate([marks, leaves.ends[split]]), kind="stable")
    pieces = replace(leaves[np.sort(np.concatenate([split, owners]), kind="stable")], starts=starts, ends=ends)
    return pieces.where((ends > starts) & (ends - starts <= _LONGEST_PIECE))
