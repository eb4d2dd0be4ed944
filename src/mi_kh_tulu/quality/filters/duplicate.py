"""Rows equal to an earlier row in every column."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides


def find(sides: Sides) -> Hits:
    copies, originals = sides.repeats(*(column.repeated_ids for column in sides.columns))
    return Hits(copies, np.ones(len(copies)), originals)
