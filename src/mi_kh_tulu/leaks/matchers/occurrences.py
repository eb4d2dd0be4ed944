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
from mi_kh_tulu.text import ABSENT, CHUNK, MIX, Lexicon, Parts, Texts, admit, empty_sieve, mixed, passes

_WHOLE = np.uint64(0x5851F42D4C957F2D)
"""The first state of a needle's last chunk differs by this, so that a mere beginning does not pass for a needle."""


class _Sieve(NamedTuple):
    bits: Array
    shortest: int


def _distinct(needles: Needles, form: str) -> Lexicon:
    return Lexicon(needles.forms.named(form))


class Occurrences:
    """Seeks the needles that have at least `min_words` words. Needles with an equal form share a number."""

    def __init__(self, needles: Needles, form: str, unit: str, min_words: int) -> None:
        self._form, self._unit, self._lexicon = form, unit, needles.once(_distinct, form)
        self.ids, self.count = self._lexicon.ids[needles.ids].astype(np.int64), len(self._lexicon)
        """For each entry."""
        sought = needles.forms.named(form)
        sought = sought.only(needles.forms.words(form).counts >= min_words) if min_words else sought
        lengths = sought.lengths[sought.lengths > 0]
        self._sieve = _Sieve(empty_sieve(int(lengths.sum()) // CHUNK + len(lengths)), int(lengths.min(initial=CHUNK)))
        _admit_all(sought.parts, self._sieve.bits)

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
def _admit_all(needles: Parts, sieve: Array) -> None:
    points, starts, ends = needles
    for needle in range(len(starts)):
        at, state = starts[needle], MIX
        while ends[needle] - at >= CHUNK:
            state = mixed(state, points, at, CHUNK)
            admit(sieve, state)
            at += CHUNK
        if ends[needle] > starts[needle]:
            admit(sieve, mixed(state ^ _WHOLE, points, at, ends[needle] - at))


@kernel
def _sift(units: Parts, offsets: Array, sieve: _Sieve, found: Parts) -> int:
    """List the spans that get through, as far as there is room, and return how many there are."""
    (points, starts, ends), count = units, 0
    for reading in range(len(offsets) - 1):
        stop = offsets[reading + 1]
        for first in range(offsets[reading], stop):
            at, last, state, limit = starts[unsigned(first)], first, MIX, ends[unsigned(stop - 1)]
            may_end = sieve.shortest < CHUNK
            while True:
                while may_end and last < stop and ends[unsigned(last)] < at + CHUNK:
                    rest = ends[unsigned(last)] - at
                    if rest >= 0 and passes(sieve.bits, mixed(state ^ _WHOLE, points, at, rest)):
                        if count < len(found[0]):
                            found[0][count], found[1][count], found[2][count] = reading, starts[first], at + rest
                        count += 1
                    last += 1
                if at + CHUNK > limit:
                    break
                state = mixed(state, points, at, CHUNK)
                if not passes(sieve.bits, state):
                    break
                at, may_end = at + CHUNK, True
    return count
