"""Where needles lie in the reference, from the start of one unit to the end of the same or a later one."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.leaks.matchers.base import Hits
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import (
    ABSENT,
    MIX,
    Lexicon,
    Parts,
    Texts,
    admit,
    admit_all,
    empty_sieve,
    passes,
    passing,
    stirred,
    upper_half,
)
from mi_kh_tulu.vectors import AHEAD, CHUNK, prefetch

_SHORT = np.uint32(0)
"""Stands for the first chunk of any needle that is too short to have one."""
_WHOLE = np.uint64(0x5851F42D4C957F2D)
"""The first state of a needle's last chunk differs by this, so that a mere beginning does not pass for a needle."""
_ENDING = np.uint32(0x3FF)
"""Changes the hash of a beginning, to say that a needle ends less than a chunk after it."""


def _distinct(needles: Needles, form: str) -> Lexicon:
    return Lexicon(needles.spelled[form].texts.records)


class Occurrences(ABC):
    """Needles with an equal form share a number."""

    def __init__(self, needles: Needles, form: str) -> None:
        self._form, self.lexicon = form, needles.once(_distinct, form)
        self._alphabet = needles.spelled[form].texts.alphabet

    @abstractmethod
    def _candidates(self, reference: Reference) -> tuple[Array, Texts]:
        """Readings, and beside each a span of it that may be a needle."""

    def find(self, reference: Reference) -> Hits:
        """In order of reading and start."""
        return reference.once(self._find)

    def _find(self, reference: Reference) -> Hits:
        readings, spans = self._candidates(reference)
        ids = self.lexicon.find(self._alphabet.records(spans)).astype(np.int64)
        real = np.flatnonzero(ids != ABSENT)
        return Hits.at(ids[real], np.ones(len(real)), readings[real], spans.starts[real], spans.ends[real])


class WholeTexts(Occurrences):
    """A whole text can begin and end in one place only, so its two ends are enough to rule it out."""

    def __init__(self, needles: Needles, form: str) -> None:
        super().__init__(needles, form)
        packed = needles.spelled[form].texts
        self._sieve = empty_sieve(len(packed))
        for texts in packed.pieces(packed.lengths > 0):
            admit_all(self._sieve, _hashes_of_ends(texts))

    def _candidates(self, reference: Reference) -> tuple[Array, Texts]:
        texts = reference.forms.named(self._form)
        readings = passing(self._sieve, _hashes_of_ends(texts))
        return readings, texts.take(readings)


def _hashes_of_ends(texts: Texts) -> Array:
    hashes = scratch(len(texts), np.uint32)
    _hash_ends(texts.sketched, hashes)
    return hashes


class _Sieve(NamedTuple):
    firsts: Array
    """For first chunks alone, which are asked for so often that they should stay in the processor's cache."""
    others: Array
    short_starts: Array
    """Marks the first byte of each needle that is shorter than a chunk."""


class RunsOfUnits(Occurrences):
    """Seeks the needles that have at least `min_words` words, as runs of words or of sentences.

    A sieve holds the hash of every needle, and of each of its beginnings that is a whole number of chunks. From each
    unit's start, the search goes on chunk by chunk for as long as the sieve lets it, which is rarely past the first.
    """

    def __init__(self, needles: Needles, form: str, unit: str, min_words: int) -> None:
        super().__init__(needles, form)
        spelled = needles.spelled[form]
        sought = (spelled.word_counts >= min_words) & (spelled.texts.lengths > 0)
        lengths, short_starts = spelled.texts.lengths[sought], np.zeros(0x100, np.bool_)
        self._unit = unit
        self._sieve = _Sieve(empty_sieve(len(lengths)), empty_sieve(int((lengths // CHUNK + 2).sum())), short_starts)
        for texts in spelled.texts.pieces(sought):
            _admit_beginnings(texts.sketched, self._sieve)

    def _candidates(self, reference: Reference) -> tuple[Array, Texts]:
        if self._unit == "word":
            words = reference.forms.words(self._form)
            units, offsets = words.words, words.offsets
        else:
            cut = reference.forms.in_sentences(self._form)
            units, offsets = cut.sentences.texts, cut.cut_offsets
        hashes = scratch(len(units), np.uint32)
        _hash_first_chunks(units.sketched, self._sieve.short_starts, hashes)
        firsts, room = passing(self._sieve.firsts, hashes), len(offsets)
        firsts = firsts[: _keep_promising(units.sketched, hashes, self._sieve.others, firsts)]
        while True:
            readings, starts, ends = found = scratch(room, np.int64), scratch(room, np.int64), scratch(room, np.int64)
            if (count := _follow(units.sketched, offsets, firsts, self._sieve.others, found)) <= room:
                return readings[:count], Texts(units.points, starts[:count], ends[:count])
            room = count


@kernel
def _hash_ends(texts: Parts, hashes: Array) -> None:
    sketch, starts, ends = texts
    for text in range(len(starts)):
        start, end, ahead = starts[text], ends[text], unsigned(min(text + AHEAD, len(starts) - 1))
        prefetch(sketch, starts[ahead])
        prefetch(sketch, ends[ahead] - CHUNK)
        count = min(end - start, CHUNK)
        hashes[text] = upper_half(
            stirred(stirred(unsigned(end - start) * MIX, sketch, start, count), sketch, end - count, count)
        )


@kernel
def _admit_beginnings(needles: Parts, sieve: _Sieve) -> None:
    sketch, starts, ends = needles
    for needle in range(len(starts)):
        at, state, is_short = starts[needle], MIX, ends[needle] - starts[needle] < CHUNK
        admit(sieve.firsts, _SHORT if is_short else upper_half(stirred(MIX, sketch, at, CHUNK)))
        sieve.short_starts[sketch[at]] |= is_short
        while ends[needle] - at >= CHUNK:
            at, state = at + CHUNK, stirred(state, sketch, at, CHUNK)
            admit(sieve.others, upper_half(state))
        admit(sieve.others, np.uint32(upper_half(state) ^ _ENDING))
        admit(sieve.others, upper_half(stirred(state ^ _WHOLE, sketch, at, ends[needle] - at)))


@kernel
def _hash_first_chunks(units: Parts, short_starts: Array, hashes: Array) -> None:
    """A chunk runs on past the end of its unit."""
    sketch, starts, ends = units
    for unit in range(len(starts)):
        start = starts[unit]
        hashes[unit] = upper_half(stirred(MIX, sketch, start, CHUNK))
        if short_starts[sketch[unsigned(start)]] and ends[unit] - start < CHUNK:
            hashes[unit] = _SHORT


@kernel
def _keep_promising(units: Parts, hashes: Array, sieve: Array, firsts: Array) -> int:
    """Keep those from which a needle could go on, judging by two chunks. No branch, so waits for memory overlap."""
    (sketch, starts, _), count = units, 0
    for place in range(len(firsts)):
        prefetch(starts, firsts[min(place + 2 * AHEAD, len(firsts) - 1)])
        prefetch(sketch, starts[unsigned(firsts[min(place + AHEAD, len(firsts) - 1)])] + CHUNK)
        firsts[unsigned(count)] = first = firsts[place]
        one = stirred(MIX, sketch, starts[unsigned(first)], CHUNK)
        two = stirred(one, sketch, starts[unsigned(first)] + CHUNK, CHUNK)
        may_end = (hashes[unsigned(first)] == _SHORT) | passes(sieve, np.uint32(upper_half(one) ^ _ENDING))
        count += may_end | passes(sieve, upper_half(two))
    return count


@kernel
def _follow(units: Parts, offsets: Array, firsts: Array, sieve: Array, found: Parts) -> int:
    """List the spans that get through, as far as there is room, and return how many there are."""
    (sketch, starts, ends), count, reading = units, 0, 0
    for first in firsts:
        while offsets[unsigned(reading + 1)] <= first:
            reading += 1
        at, last, stop, state = starts[unsigned(first)], first, offsets[unsigned(reading + 1)], MIX
        while True:
            may_end = passes(sieve, np.uint32(upper_half(state) ^ _ENDING))
            while may_end and last < stop and ends[unsigned(last)] < at + CHUNK:
                rest, last = ends[unsigned(last)] - at, last + 1
                if rest >= 0 and passes(sieve, upper_half(stirred(state ^ _WHOLE, sketch, at, rest))):
                    if count < len(found[0]):
                        found[0][count], found[1][count], found[2][count] = reading, starts[first], at + rest
                    count += 1
            if at + CHUNK > ends[unsigned(stop - 1)]:
                break
            at, state = at + CHUNK, stirred(state, sketch, at, CHUNK)
            if not passes(sieve, upper_half(state)):
                break
    return count
