"""Records saved inside one cell, as JSON or as Python prints them. Their escapes would hide sentences."""

import ast
import re
from dataclasses import replace

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.json.parser import json_leaves
from mi_kh_tulu.corpus.values.keys import with_keys
from mi_kh_tulu.corpus.values.leaves import Leaves, strings_of

# Not `ast` on the whole cell: pandas writes a list of records without commas.
_STRING = r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
_PYTHON_VALUE = re.compile(rf"(?:'(\w+)': (?:array\()?\[?)?({_STRING})(?!:)|{_STRING}")


def with_embedded(leaves: Leaves) -> Leaves:
    """Add the values within cells. The cells stay, since `["Go"]` may be a sentence. No value may be empty."""
    firsts = leaves.data[leaves.starts]
    places = np.flatnonzero((firsts == ord("{")) | (firsts == ord("[")))
    places = places[leaves.data[leaves.ends[places] - 1] == firsts[places] + 2]  # The closing bracket.
    if not len(places):
        return leaves
    cells = leaves[places]
    as_json = with_keys(json_leaves(cells.data, cells.starts, cells.ends, skip_invalid=True))
    others = np.flatnonzero(np.bincount(as_json.rows, minlength=len(cells)) == 0)
    inner = Leaves.merged([as_json, _python_values(cells[others], others)])
    inner = inner.where(inner.ends > inner.starts)
    owners = cells.fields[inner.rows]
    inner = replace(inner, rows=cells.rows[inner.rows]).under(owners, cells.paths)
    return Leaves.merged([leaves, with_embedded(inner)])


def _python_values(cells: Leaves, rows: Array) -> Leaves:
    keys: dict[str, int] = {}
    found = [
        (row, keys.setdefault(key, len(keys)), _unescaped(literal))
        for row, cell in zip(rows.tolist(), cells.strings().to_pylist(), strict=True)
        for key, literal in _PYTHON_VALUE.findall(cell)
        if literal
    ]
    owners, fields = (np.array([value[part] for value in found], np.int64) for part in (0, 1))
    values = Leaves.of(strings_of([text for _, _, text in found]), owners, ())
    return replace(values, fields=fields, paths=[(key,) if key else () for key in keys])


def _unescaped(literal: str) -> str:
    if re.search(r"""\\[^\\'"nrtxuU]""", literal.replace("\\\\", "")) or "\\" not in literal:
        return literal[1:-1]
    try:
        return str(ast.literal_eval(literal))
    except (SyntaxError, ValueError):
        return literal[1:-1]
