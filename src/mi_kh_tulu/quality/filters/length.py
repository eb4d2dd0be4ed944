"""Rows with a side that is too short or too long."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides


def find(sides: Sides, bounds: list[int]) -> Hits:
    lengths = np.stack([column.lengths for column in sides.columns])
    return Hits(np.flatnonzero(((lengths < bounds[0]) | (lengths > bounds[1])).any(axis=0)))


def limit(bounds: list[int]) -> str:
    return f"{bounds[0]:,} to {bounds[1]:,} characters"
