"""What the two methods have in common."""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array

SHIFTS = (1, -1, 2, -2, 3, -3)
REACH = max(SHIFTS)


class Slip(NamedTuple):
    first: int
    last: int
    """Rows, from 0 and inclusive."""
    shift: int | None
    """How many rows later each source's translation stands, if that is clear."""


class Verdict(NamedTuple):
    slips: list[Slip]
    fits: Array
    """Which rows give a sign of being rightly paired."""


def window_means(values: Array, window: int) -> Array:
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    means: Array = (sums[window:] - sums[:-window]) / window
    return means


def runs(mask: Array) -> list[tuple[int, int]]:
    """The first and the last place of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))
