"""Rows equal to an earlier row in every column."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.text import repeats, tuples


def find(sides: Sides) -> Hits:
    copies, originals = repeats(tuples(sides.splits, *(column.ids for column in sides.columns)))
    return Hits(copies, np.ones(len(copies)), originals)
