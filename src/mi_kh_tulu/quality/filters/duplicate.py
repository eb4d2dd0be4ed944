"""Rows equal to an earlier row in every column."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.text import Lexicon, tuples


def find(sides: Sides) -> Hits:
    copies, originals = sides.repeats(tuples(*(Lexicon(column.utf8).ids for column in sides.columns)))
    return Hits(copies, np.ones(len(copies)), originals)
