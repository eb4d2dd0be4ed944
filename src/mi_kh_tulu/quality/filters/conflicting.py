"""Rows that repeat an earlier row's source with quite another translation."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.text import repeats, tuples

_SHORTEST_SOURCE = 20
"""In characters. Words and set phrases have many right translations."""
_ALIKE_FROM = 45
_COMPARED_AT_ONCE = 50_000


def find(sides: Sides) -> Hits:
    from rapidfuzz import fuzz, process

    rows, firsts = repeats(tuples(sides.splits, sides.source.ids))
    hits = Hits(rows, matches=firsts)
    is_unlike = sides.source.lengths[rows] >= _SHORTEST_SOURCE
    for places in np.array_split(np.flatnonzero(is_unlike), len(rows) // _COMPARED_AT_ONCE + 1):
        later, first = sides.target.strings(rows[places]), sides.target.strings(firsts[places])
        is_unlike[places] = process.cpdist(later, first, scorer=fuzz.ratio) < _ALIKE_FROM
    return hits.only(is_unlike)
