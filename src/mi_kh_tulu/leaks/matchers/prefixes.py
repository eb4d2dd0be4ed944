"""A bound on the longest common subsequence that gives up as soon as two beginnings have too little in common.

It is the bit-parallel recurrence of Allison and Dix, on one-byte codes. Characters that share a code only make texts
look more alike. A good enough alignment keeps near the diagonal, so only the words of bits near it are worked on.
"""

from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.vectors import count_bits

_CODES = 256
_STEP = 16


class Pattern(NamedTuple):
    """A needle, with a bit for each of its places."""

    places: Array
    """By word of bits and by code."""
    unmatched: Array

    @classmethod
    def with_room(cls, length: int) -> Self:
        words = length // 64 + 1
        return cls(scratch(words * _CODES, np.uint64).reshape(words, _CODES), scratch(words, np.uint64))


@kernel
def set_pattern(codes: Array, pattern: Pattern) -> None:
    for word in range(len(codes) // 64 + 1):
        places = pattern.places[word]
        for code in range(_CODES):
            places[code] = 0
        for at in range(min(len(codes) - 64 * word, 64)):
            places[codes[unsigned(64 * word + at)]] |= unsigned(1) << unsigned(at)


@kernel
def _advance(pattern: Pattern, rows: Array, codes: Array, first: int, last: int) -> None:
    """Take in some more of the unit's code points."""
    carries = unsigned(0)
    for word in range(first, last + 1):
        places, unmatched = pattern.places[unsigned(word)], pattern.unmatched[unsigned(word)]
        if first == last:  # By far the most common case, and twice as fast.
            for row in range(len(rows)):
                equal = places[codes[rows[row]]]
                unmatched = unmatched + (unmatched & equal) | unmatched & ~equal
        else:
            incoming, carries = carries, unsigned(0)
            for row in range(len(rows)):
                matches = unmatched & places[codes[rows[row]]]
                total = unmatched + matches + (incoming >> unsigned(row) & unsigned(1))
                carries |= (matches | unmatched & ~total) >> unsigned(63) << unsigned(row)
                unmatched = total | unmatched ^ matches
        pattern.unmatched[unsigned(word)] = unmatched


@kernel
def may_share(unit: Array, codes: Array, length: int, pattern: Pattern, common: int) -> bool:
    """Whether a unit could have `common` characters in common with the pattern's needle, which has this length."""
    here, there, started = len(unit) - common, length - common, 0
    for start in range(0, len(unit), _STEP):
        end = min(start + _STEP, len(unit))
        first, last = max(start - here, 0) >> 6, min(end + there, length) - 1 >> 6
        while started <= last:
            pattern.unmatched[unsigned(started)], started = ~unsigned(0), started + 1
        _advance(pattern, unit[start:end], codes, first, last)
        # At best, all the rest matches. So it is enough to count up to where as much is left of both.
        place, most = max(end + length - len(unit), 0), len(unit) - end
        for word in range(place + 63 >> 6):
            most += count_bits(~pattern.unmatched[word] << unsigned(max(64 * word + 64 - place, 0)))
        if most < common:
            return False
    return True
