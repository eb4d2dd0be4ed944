"""Where needles lie in the reference, from the start of one unit to the end of the same or a later one.

A sieve holds the hash of every needle, and of each of its beginnings that is a whole number of chunks. From each
unit's start, the search goes on chunk by chunk for as long as the sieve lets it, which is rarely past the first.
"""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.leaks.matchers.base import Hits
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import ABSENT, MIX, Lexicon, Parts, Texts, admit, empty_sieve, mixed, passes
from mi_kh_tulu.vectors import CHUNK

_POINT_MASK = 0xFFFF
_WHOLE = np.uint64(0x5851F42D4C957F2D)
"""The first state of a needle's last chunk differs by this, so that a mere beginning does not pass for a needle."""


class _Sieve(NamedTuple):
    firsts: Array
    """For first chunks alone, which are asked for so often that they should stay in the processor's cache."""
    others: Array
    short_starts: Array
    """Marks the first code point of each needle that is shorter than a chunk."""


def _distinct(needles: Needles, form: str) -> Lexicon:
    return Lexicon(needles.spelled(form).texts)


class Occurrences:
    """Seeks the needles that have at least `min_words` words. Needles with an equal form share a number."""

    def __init__(self, needles: Needles, form: str, unit: str, min_words: int) -> None:
        self._form, self._unit, self._lexicon = form, unit, needles.once(_distinct, form)
        self.ids, self.count = self._lexicon.ids[needles.ids], len(self._lexicon)
        """For each entry."""
        sought = needles.spelled(form).texts
        sought = sought.only(needles.spelled(form).word_counts >= min_words) if min_words else sought
        lengths = sought.lengths[sought.lengths > 0]
        self._sieve = _Sieve(
            empty_sieve(4 * len(lengths)),
            empty_sieve(int(lengths.sum()) // CHUNK + len(lengths)),
            np.zeros(_POINT_MASK + 1, np.bool_),
        )
        _admit_all(sought.parts, self._sieve)

    def find(self, reference: Reference) -> Hits:
        """In order of reading and start."""
        return reference.once(self._find)

    def _find(self, reference: Reference) -> Hits:
        units, offsets = reference.forms.named(self._form), np.arange(len(reference.texts) + 1)
        if self._unit != "text":
            words = reference.forms.words(self._form)
            units = words.words if self._unit == "word" else words.sentences.texts
            offsets = words.offsets if self._unit == "word" else words.cut_offsets
        room = len(offsets)
        while True:
            readings, starts, ends = found = scratch(room, np.int64), scratch(room, np.int64), scratch(room, np.int64)
            if (count := _sift(units.parts, offsets, self._sieve, found)) <= room:
                break
            room = count
        ids = self._lexicon.find(Texts(units.points, starts[:count], ends[:count])).astype(np.int64)
        real = np.flatnonzero(ids != ABSENT)
        return Hits.at(ids[real], np.ones(len(real)), readings[real], starts[real], ends[real])


@kernel
def _admit_all(needles: Parts, sieve: _Sieve) -> None:
    points, starts, ends = needles
    for needle in range(len(starts)):
        at, state = starts[needle], MIX
        while ends[needle] - at >= CHUNK:
            state = mixed(state, points, at, CHUNK)
            admit(sieve.firsts if at == starts[needle] else sieve.others, state)
            at += CHUNK
        if ends[needle] > starts[needle]:
            admit(sieve.others, mixed(state ^ _WHOLE, points, at, ends[needle] - at))
            sieve.short_starts[points[starts[needle]] & _POINT_MASK] |= at == starts[needle]


@kernel
def _may_be_short(sieve: _Sieve, points: Array, start: int, end: int) -> bool:
    """Whether a needle of less than a chunk could begin with this unit."""
    return bool(sieve.short_starts[points[unsigned(start)] & _POINT_MASK]) & (end - start < CHUNK)


@kernel
def _sift(units: Parts, offsets: Array, sieve: _Sieve, found: Parts) -> int:
    """List the spans that get through, as far as there is room, and return how many there are."""
    (points, starts, ends), count = units, 0
    for reading in range(len(offsets) - 1):
        stop = offsets[reading + 1]
        limit = ends[unsigned(stop - 1)] if stop > offsets[reading] else 0
        for first in range(offsets[reading], stop):
            at, last, state = starts[unsigned(first)], first, MIX
            if at == limit:  # An empty text.
                break
            further = mixed(state, points, at, min(CHUNK, limit - at))
            goes_on = passes(sieve.firsts, further)
            if not goes_on | _may_be_short(sieve, points, at, ends[unsigned(first)]):
                continue
            while True:
                while last < stop and ends[unsigned(last)] < at + CHUNK:
                    rest = ends[unsigned(last)] - at
                    if rest >= 0 and passes(sieve.others, mixed(state ^ _WHOLE, points, at, rest)):
                        if count < len(found[0]):
                            found[0][count], found[1][count], found[2][count] = reading, starts[first], at + rest
                        count += 1
                    last += 1
                if not goes_on or at + CHUNK > limit:
                    break
                at, state = at + CHUNK, further
                further = mixed(state, points, at, min(CHUNK, limit - at))
                goes_on = passes(sieve.others, further)
    return count
