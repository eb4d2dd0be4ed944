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
    """A unit, with a bit for each of its places."""

    places: Array
    """By word of bits and by code."""
    unmatched: Array

    @classmethod
    def with_room(cls, length: int) -> Self:
        words = length // 64 + 1
        return cls(scratch(words * _CODES, np.uint64).reshape(words, _CODES), scratch(words, np.uint64))


@kernel
def set_pattern(text: Array, codes: Array, pattern: Pattern) -> None:
    for word in range(len(text) // 64 + 1):
        places = pattern.places[word]
        for code in range(_CODES):
            places[code] = 0
        for at in range(min(len(text) - 64 * word, 64)):
            places[codes[text[unsigned(64 * word + at)]]] |= unsigned(1) << unsigned(at)


@kernel
def _advance(pattern: Pattern, rows: Array, first: int, last: int) -> None:
    """Take in some more of the needle's codes."""
    carries = unsigned(0)
    for word in range(first, last + 1):
        places, unmatched = pattern.places[unsigned(word)], pattern.unmatched[unsigned(word)]
        if first == last:  # By far the most common case, and twice as fast.
            for row in range(len(rows)):
                unmatched = unmatched + (unmatched & places[rows[row]]) | unmatched & ~places[rows[row]]
        else:
            incoming, carries = carries, unsigned(0)
            for row in range(len(rows)):
                matches = unmatched & places[rows[row]]
                total = unmatched + matches + (incoming >> unsigned(row) & unsigned(1))
                carries |= (matches | unmatched & ~total) >> unsigned(63) << unsigned(row)
                unmatched = total | unmatched ^ matches
        pattern.unmatched[unsigned(word)] = unmatched


@kernel
def may_share(needle: Array, length: int, pattern: Pattern, common: int) -> bool:
    """Whether a needle could have `common` characters in common with the pattern's text, which has this length."""
    here, there, started = len(needle) - common, length - common, 0
    for start in range(0, len(needle), _STEP):
        end = min(start + _STEP, len(needle))
        first, last = max(start - here, 0) >> 6, min(end + there, length) - 1 >> 6
        while started <= last:
            pattern.unmatched[unsigned(started)], started = ~unsigned(0), started + 1
        _advance(pattern, needle[start:end], first, last)
        # At best, all the rest matches. So it is enough to count up to where as much is left of both.
        place, most = max(end + length - len(needle), 0), len(needle) - end
        for word in range(place + 63 >> 6):
            most += count_bits(~pattern.unmatched[word] << unsigned(max(64 * word + 64 - place, 0)))
        if most < common:
            return False
    return True
