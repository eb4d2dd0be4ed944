"""Texts in order of length, as features: characters with the number of their occurrence, such as "the third e"."""

from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, scratch, unsigned
from mi_kh_tulu.text import Parts, Texts
from mi_kh_tulu.vectors import AHEAD, prefetch

FEATURES = 1 << 16
FILLER = FEATURES - 1
STEP = 8
_POINTS_IN_A_LINE = 16
_CHARACTERS = 256
"""The last byte of a code point tells the letters of a script apart."""
_FIRSTS = np.arange(_CHARACTERS, dtype=np.uint16) * 251  # An odd stride keeps them apart in the processor's cache.


class Sorted(NamedTuple):
    """Texts in order of length, and in their own order on a tie."""

    rows: Array
    starts: Array
    lengths: Array

    @classmethod
    def of(cls, texts: Texts, wanted: Array, shortest: int, longest: int) -> Self:
        """Those that are wanted and within these lengths."""
        order = [scratch(len(texts), np.int64) for _ in range(3)]
        longest = min(longest, texts.lengths.max(initial=0))
        count = _sort(texts.parts, wanted, shortest, np.zeros(longest + 2, np.int64), cls(*order))
        return cls(*(column[:count] for column in order))


def features_of(texts: Texts, order: Sorted) -> tuple[Array, Array]:
    """The features of each text, after enough fillers to make whole steps, and their offsets."""
    offsets = offsets_of(order.lengths + STEP - 1 & -STEP)
    features = scratch(offsets[-1], np.uint16)
    _list_features(texts.points, order, _FIRSTS, _FIRSTS.copy(), features.view(np.uint64), offsets)
    return features, offsets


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
def _packed(points: Array, start: int, count: int, nexts: Array) -> np.uint64:
    """The features of up to four code points, and fillers. One wide store is much quicker than four narrow ones."""
    packed = ~unsigned(0)
    for at in range(count):
        last_byte = np.uint8(points[unsigned(start + at)])
        packed = packed << unsigned(16) | unsigned(nexts[last_byte])
        nexts[last_byte] += 1
    return packed


@kernel
def _list_features(points: Array, order: Sorted, firsts: Array, nexts: Array, fours: Array, offsets: Array) -> None:
    _, starts, lengths = order
    for place in range(len(starts)):
        start, length, ahead = starts[place], lengths[place], unsigned(min(place + AHEAD, len(starts) - 1))
        for line in range(0, length + _POINTS_IN_A_LINE, _POINTS_IN_A_LINE):  # The texts lie all over the memory.
            prefetch(points, starts[ahead] + line)
        for last_byte in range(_CHARACTERS):
            nexts[last_byte] = firsts[last_byte]
        head = (length - 1 & 3) + 1
        fours[unsigned(offsets[place] >> 2)] = ~unsigned(0)
        for four in range(offsets[place + 1] - length >> 2, offsets[place + 1] >> 2):
            packed = _packed(points, start, 4, nexts) if head == 4 else _packed(points, start, head, nexts)  # Unrolled.
            fours[unsigned(four)], start, head = packed, start + head, 4
