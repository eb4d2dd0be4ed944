"""Rows whose target is a copy of the source, or a placeholder."""

import re

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.column import Column
from mi_kh_tulu.quality.sides import Hits, Sides

_PLACEHOLDER = re.compile(
    r"\W*(?:n/a|tbd|todo|to do|pending|skip|skipped|null|xxx+|same|same as above|not translated)\W*"
    r"|#(?:value!|ref!|name\?|error!)|\W+",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER, _LONGEST_WORD = 16, 10
_COMPARED_BYTES, _LENGTH_SLACK = 8, 3
# A name, a borrowed word or an address is rightly the same on both sides. A phrase has several plain words.
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\dA-Z_][^\s/@]*(?!\S)")
_SENTENCE_ENDS = ".!?।"


def find(sides: Sides) -> Hits:
    return Hits.union([_copies(sides), _placeholders(sides.source, sides.target)])


def _copies(sides: Sides) -> Array:
    source, target = sides.columns
    rows = np.flatnonzero((abs(source.lengths - target.lengths) <= _LENGTH_SLACK) & (target.scripts > 0))
    rows = rows[source.scripts[rows] > 0]
    rows = rows[(_beginnings(source, rows) == _beginnings(target, rows)).all(axis=1)]
    return np.extract([_is_copy(*pair) for pair in sides.pairs(rows)], rows)


def _placeholders(source: Column, target: Column) -> Array:
    rows = np.flatnonzero((target.lengths <= _LONGEST_PLACEHOLDER) & (target.lengths > 0) & (source.scripts > 0))
    data, _, ends = target.utf8.take(rows).parts
    # `Todo.` may be a sentence in some language, and `todo` the translation of a word.
    is_sentence = np.isin(data[ends - 1], list(b".?"))
    may_be_one = (target.scripts[rows] == 0) | (~is_sentence & (source.lengths[rows] > _LONGEST_WORD))
    return target.where(rows[may_be_one], _PLACEHOLDER.fullmatch)


def _beginnings(column: Column, rows: Array) -> Array:
    """The first bytes of each row, without the bit that tells ASCII capitals."""
    data, starts, ends = column.utf8.take(rows).parts
    places = np.minimum(starts[:, None] + np.arange(_COMPARED_BYTES), ends[:, None] - 1)
    return np.asarray(data[places] | 0x20)


def _is_copy(source: str, target: str) -> bool:
    is_same = source.lower().rstrip(_SENTENCE_ENDS + " ") == target.lower().rstrip(_SENTENCE_ENDS + " ")
    return is_same and len(_PLAIN_WORD.findall(source)) >= (1 if source[-1] in _SENTENCE_ENDS else 2)
