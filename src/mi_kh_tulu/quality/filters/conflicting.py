"""Rows that repeat an earlier row's source with quite another translation."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.text import ABSENT

_SHORTEST_SOURCE = 20
"""In characters. Words and set phrases have many right translations."""
_ALIKE_FROM = 45
_COMPARED_AT_ONCE, _COMPARED_CHARACTERS = 50_000, 1000


def find(sides: Sides) -> Hits:
    from rapidfuzz import fuzz, process

    rows, firsts = sides.repeats(np.where(sides.source.lengths >= _SHORTEST_SOURCE, sides.source.repeated_ids, ABSENT))
    is_unlike = np.zeros(len(rows), np.bool_)
    for start in range(0, len(is_unlike), _COMPARED_AT_ONCE):
        part = slice(start, start + _COMPARED_AT_ONCE)
        later, first = (_beginnings(sides.target.strings(some[part])) for some in (rows, firsts))
        is_unlike[part] = process.cpdist(later, first, scorer=fuzz.ratio) < _ALIKE_FROM
    return Hits(rows, matches=firsts).only(is_unlike)


def _beginnings(texts: list[str]) -> list[str]:
    """Comparing takes quadratic time."""
    return [text[:_COMPARED_CHARACTERS] for text in texts]
