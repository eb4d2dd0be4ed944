"""Texts in order of length, and `LANES` of them at a time as a tile, which says which of them have each feature.

A feature is a character with the number of its occurrence, such as "the third e". Characters that share a bucket only
make texts look more alike.
"""

import threading
from typing import NamedTuple, Self, cast

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.lanes import LANES, WORDS
from mi_kh_tulu.text import Parts, Texts
from mi_kh_tulu.vectors import AHEAD, BYTES, bytes_within, prefetch

BUCKETS = 128
"""The last seven bits of a code point tell the letters of a script apart."""
STRIDE = BUCKETS + 1
"""Between the features of one bucket. It is odd, which keeps them apart in the processor's cache."""
FILLER = BUCKETS
"""A feature that every lane has."""
_MOST = 255
"""Later occurrences are not features."""
_thread = threading.local()


class Sorted(NamedTuple):
    """Texts in order of length, and in their own order on a tie."""

    rows: Array
    starts: Array
    lengths: Array

    @classmethod
    def of(cls, texts: Texts, wanted: Array, shortest: int, longest: int) -> Self:
        """Those that are wanted and within these lengths."""
        order = [scratch(len(texts), np.int64) for _ in range(3)]
        longest = min(longest, len(texts.points))
        count = _sort(texts.parts, wanted, shortest, np.zeros(longest + 2, np.int64), cls(*order))
        return cls(*(column[:count] for column in order))


class Tile(NamedTuple):
    holders: Array
    """For each feature, the lanes that have it."""
    heights: Array
    """For each bucket, how many of its features any lane has."""
    counts: Array
    """By word of lanes, bucket and lane. All zero between uses."""

    @classmethod
    def of_this_thread(cls) -> Self:
        if not hasattr(_thread, "tile"):
            holders = _aligned_zeros(_MOST * STRIDE * LANES // 8).view(np.uint64).reshape(-1, WORDS)
            holders[FILLER] = ~unsigned(0)
            _thread.tile = cls(holders, np.zeros(BUCKETS, np.int64), _aligned_zeros(BUCKETS * LANES))
        return cast(Self, _thread.tile)


def _aligned_zeros(size: int) -> Array:
    """So that no row lies in two cache lines."""
    zeros = np.zeros(size + BYTES, np.uint8)
    return zeros[-zeros.ctypes.data % BYTES :][:size]


@kernel
def _sort(texts: Parts, wanted: Array, shortest: int, places: Array, order: Sorted) -> int:
    """By counting. `places` has two more than the longest length."""
    _, starts, ends = texts
    for row in range(len(starts)):
        length = ends[row] - starts[row]
        if wanted[row] & (shortest <= length) & (length < len(places) - 1):
            places[unsigned(length + 1)] += 1
    for length in range(1, len(places)):
        places[length] += places[length - 1]
    for row in range(len(starts)):
        length = ends[row] - starts[row]
        if wanted[row] & (shortest <= length) & (length < len(places) - 1):
            place = unsigned(places[unsigned(length)])
            order.rows[place], order.starts[place], order.lengths[place] = row, starts[row], length
            places[unsigned(length)] += 1
    return int(places[-1])


@kernel
def _place(sketch: Array, at: int) -> np.uint64:
    return unsigned((sketch[unsigned(at)] & BUCKETS - 1) * BYTES)


@kernel
def _count(sketch: Array, order: Sorted, first: int, counts: Array) -> None:
    _, starts, lengths = order
    for lane in range(min(len(starts) - first, LANES)):
        start, length = starts[unsigned(first + lane)], lengths[unsigned(first + lane)]
        ahead = starts[unsigned(min(first + lane + AHEAD, len(starts) - 1))]
        for line in range(0, length + BYTES, BYTES):  # The texts lie all over the memory.
            prefetch(sketch, ahead + line)
        own = counts[(lane & -BYTES) * BUCKETS + lane % BYTES :]
        quick = min(length, _MOST) & -4  # No count can overflow so soon, and the test would double the time.
        for four in range(start, start + quick, 4):
            for at in range(four, four + 4):
                own[_place(sketch, at)] += 1
        for at in range(start + quick, start + length):
            own[_place(sketch, at)] += own[_place(sketch, at)] != _MOST


@kernel
def fill(tile: Tile, sketch: Array, order: Sorted, first: int) -> None:
    """With the texts from place `first` on."""
    holders, heights, counts = tile
    _count(sketch, order, first, counts)
    for bucket in range(BUCKETS):
        height = np.uint8(0)
        for lane in range(BYTES):
            for word in range(WORDS):
                height = max(height, counts[unsigned((word * BUCKETS + bucket) * BYTES + lane)])
        for level in range(max(height, heights[bucket])):
            for word in range(WORDS):
                lanes = ~bytes_within(counts, (word * BUCKETS + bucket) * BYTES, 0, level)
                holders[unsigned(level * STRIDE + bucket), word] = lanes
        heights[bucket] = height
    counts[:] = 0
