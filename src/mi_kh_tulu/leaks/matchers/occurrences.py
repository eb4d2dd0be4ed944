"""Where needles lie in the reference, from the start of one unit to the end of the same or a later one.

A sieve holds the hash of every needle, and of each of its beginnings that is a whole number of chunks. From each
unit's start, the search goes on chunk by chunk for as long as the sieve lets it, which is rarely past the first.
A whole text can begin and end in one place only, so its two ends are enough to rule it out.
"""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.leaks.matchers.base import Hits
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import ABSENT, MIX, Lexicon, Parts, Texts, admit, empty_sieve, mixed, passes
from mi_kh_tulu.vectors import CHUNK, prefetch

_POINT_MASK = 0xFFFF
_AHEAD = 8
_WHOLE = np.uint64(0x5851F42D4C957F2D)
"""The first state of a needle's last chunk differs by this, so that a mere beginning does not pass for a needle."""


class _Sieve(NamedTuple):
    firsts: Array
    """For first chunks alone, which are asked for so often that they should stay in the processor's cache."""
    others: Array
    short_starts: Array
    """Marks the first code point of each needle that is shorter than a chunk."""


def _distinct(needles: Needles, form: str) -> Lexicon:
    return Lexicon(needles.spelled[form].texts.records)


class Occurrences:
    """Seeks the needles that have at least `min_words` words. Needles with an equal form share a number."""

    def __init__(self, needles: Needles, form: str, unit: str, min_words: int) -> None:
        self._form, self._unit, self.lexicon = form, unit, needles.once(_distinct, form)
        spelled = needles.spelled[form]
        self._alphabet = spelled.texts.alphabet
        sought = (spelled.word_counts >= min_words) & (spelled.texts.lengths > 0)
        chunks = 0 if unit == "text" else int((spelled.texts.lengths[sought] // CHUNK + 1).sum())
        self._sieve = _Sieve(empty_sieve(int(sought.sum())), empty_sieve(chunks), np.zeros(_POINT_MASK + 1, np.bool_))
        for texts in spelled.texts.pieces(sought):
            (_admit_ends if unit == "text" else _admit_all)(texts.parts, self._sieve)

    def find(self, reference: Reference) -> Hits:
        """In order of reading and start."""
        return reference.once(self._find)

    def _find(self, reference: Reference) -> Hits:
        readings, spans = self._whole_texts(reference) if self._unit == "text" else self._runs_of_units(reference)
        ids = self.lexicon.find(self._alphabet.records(spans)).astype(np.int64)
        real = np.flatnonzero(ids != ABSENT)
        return Hits.at(ids[real], np.ones(len(real)), readings[real], spans.starts[real], spans.ends[real])

    def _whole_texts(self, reference: Reference) -> tuple[Array, Texts]:
        texts = reference.forms.named(self._form)
        readings = scratch(len(texts) + 1, np.int64)
        readings = readings[: _list_wholes(texts.parts, self._sieve, readings)]
        return readings, texts.take(readings)

    def _runs_of_units(self, reference: Reference) -> tuple[Array, Texts]:
        words = reference.forms.words(self._form)
        units, offsets = (
            (words.words, words.offsets) if self._unit == "word" else (words.sentences.texts, words.cut_offsets)
        )
        firsts, room = scratch(len(units) + 1, np.int64), len(offsets)
        firsts = firsts[: _list_firsts(units.parts, self._sieve, firsts)]
        while True:
            readings, starts, ends = found = scratch(room, np.int64), scratch(room, np.int64), scratch(room, np.int64)
            if (count := _follow(units.parts, offsets, firsts, self._sieve, found)) <= room:
                return readings[:count], Texts(units.points, starts[:count], ends[:count])
            room = count


@kernel
def _of_ends(points: Array, start: int, end: int) -> np.uint64:
    count = min(end - start, CHUNK)
    return mixed(mixed(unsigned(end - start), points, start, count), points, end - count, count)


@kernel
def _admit_ends(needles: Parts, sieve: _Sieve) -> None:
    points, starts, ends = needles
    for needle in range(len(starts)):
        admit(sieve.firsts, _of_ends(points, starts[needle], ends[needle]))


@kernel
def _list_wholes(texts: Parts, sieve: _Sieve, listed: Array) -> int:
    (points, starts, ends), count = texts, 0
    for text in range(len(starts)):
        ahead, listed[unsigned(count)] = unsigned(min(text + _AHEAD, len(starts) - 1)), text
        prefetch(points, starts[ahead])
        prefetch(points, ends[ahead] - CHUNK)
        count += passes(sieve.firsts, _of_ends(points, starts[text], ends[text]))
    return count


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
def _list_firsts(units: Parts, sieve: _Sieve, firsts: Array) -> int:
    """The units that a needle may begin with, listed without a branch."""
    (points, starts, ends), count, chunk = units, 0, min(CHUNK, len(units[0]))
    for unit in range(len(starts)):
        start, firsts[unsigned(count)] = starts[unit], unit
        may_be_short = sieve.short_starts[points[unsigned(start)] & _POINT_MASK] & (ends[unit] - start < CHUNK)
        count += may_be_short | passes(sieve.firsts, mixed(MIX, points, min(start, len(points) - chunk), chunk))
    return count


@kernel
def _follow(units: Parts, offsets: Array, firsts: Array, sieve: _Sieve, found: Parts) -> int:
    """List the spans that get through, as far as there is room, and return how many there are."""
    (points, starts, ends), count, reading = units, 0, 0
    for place in range(len(firsts)):
        first, ahead = firsts[place], unsigned(firsts[min(place + _AHEAD, len(firsts) - 1)])
        prefetch(points, starts[ahead])
        while offsets[unsigned(reading + 1)] <= first:
            reading += 1
        at, last, stop, state = starts[unsigned(first)], first, offsets[unsigned(reading + 1)], MIX
        limit, beginnings = ends[unsigned(stop - 1)], sieve.firsts
        while True:
            while last < stop and ends[unsigned(last)] < at + CHUNK:
                rest = ends[unsigned(last)] - at
                if rest >= 0 and passes(sieve.others, mixed(state ^ _WHOLE, points, at, rest)):
                    if count < len(found[0]):
                        found[0][count], found[1][count], found[2][count] = reading, starts[first], at + rest
                    count += 1
                last += 1
            if at + CHUNK > limit:
                break
            at, state = at + CHUNK, mixed(state, points, at, CHUNK)
            if not passes(beginnings, state):
                break
            beginnings = sieve.others
    return count
