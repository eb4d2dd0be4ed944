"""The Jaccard index of two sets of words.

Nearly every unit is ruled out by the hashes of its words alone, and by their `Signatures`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, grouped, kernel, offsets_of, ranges, scratch, unsigned
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search
from mi_kh_tulu.leaks.matchers.overlap import Measure, Overlaps, Signatures
from mi_kh_tulu.leaks.matchers.vocabulary import Vocabulary, distinct
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.vectors import count_bits

_MARKS_PER_LIST, _BUCKETS_PER_LIST = 12, 2
_MANY = 254
_AT_ONCE = 4
"""Most lists are no longer. Reading on into the next does no harm."""


class _Screen(NamedTuple):
    """The lists of `Overlaps`, by a few bits of each word's hash."""

    least_words: Array
    """For each list, the fewest words with which a unit could match one of its needles, up to `_MANY`."""
    offsets: Array
    signatures: Array
    """Of the listed needles."""
    ratio: tuple[int, int]
    fewest: int
    """The words that the smallest needle asks of a unit."""

    @classmethod
    def of(cls, overlaps: Overlaps, hashes: Array, signatures: Array) -> Self:
        (numerator, denominator, *_), needles = overlaps.measure, overlaps.postings
        counts = np.diff(overlaps.posting_offsets)[1:]
        lists, listed = int(np.count_nonzero(counts)), np.repeat(hashes, counts)
        asked = np.minimum(-(-np.diff(overlaps.members.offsets) * numerator // denominator), _MANY).astype(np.uint8)
        least_words = np.full(1 << (_MARKS_PER_LIST * lists).bit_length(), _MANY + 1, np.uint8)
        np.minimum.at(least_words, listed & len(least_words) - 1, asked[needles])
        size = 1 << (_BUCKETS_PER_LIST * lists).bit_length()
        order, offsets = grouped(listed & size - 1, size)
        signatures = np.pad(signatures[needles[order]], (0, _AT_ONCE))
        return cls(least_words, offsets, signatures, (numerator, denominator), int(least_words.min()))


class JaccardMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._vocabulary = needles.owners(twins), needles.once(Vocabulary, twins[0].form)
        hashes, ratio = self._vocabulary.hashes, needles.policy.ratio("jaccard")
        sought = np.diff(self.owners.offsets) > 0
        members = distinct(needles.spelled[twins[0].form].words, len(hashes), sought)
        self._overlaps = Overlaps.of(members, len(hashes), Measure(*ratio, is_jaccard=True), sought)
        self._signatures = np.zeros(needles.count, np.int64)
        _sign(members, hashes, self._signatures)
        self._screen = _Screen.of(self._overlaps, hashes, self._signatures)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search, hashes = Search.of(goal, reference, units), self._vocabulary.hashes_in(reference, units)
        work, may_match = scratch(2 * len(units.texts), np.int64).reshape(-1, 2), np.zeros(len(units.texts), np.bool_)
        _screen(hashes, self._screen, work, scratch(len(hashes.ids) + 1, np.int64), may_match)
        left = np.flatnonzero(may_match)
        if len(left):
            counts = hashes.offsets[left + 1] - hashes.offsets[left]
            words = units.words.words.take(ranges(hashes.offsets[left], counts))
            held = Members(self._vocabulary.lexicon.find(words), offsets_of(counts))
            self._overlaps.search(left, held, words, search, Signatures(self._signatures, work))
        return search.hits(units)


@kernel
def _bit(word_hash: int) -> int:
    return 1 << (word_hash >> 26)


@kernel
def _sign(members: Members, hashes: Array, signatures: Array) -> None:
    for needle in range(len(signatures)):
        for member in members.ids[members.offsets[needle] : members.offsets[needle + 1]]:
            signatures[needle] |= _bit(hashes[member])


@kernel
def _screen(hashes: Members, screen: _Screen, units: Array, listed: Array, may_match: Array) -> None:
    """Fills in `units`, as `Signatures` has them. Two flat loops take few branches."""
    (least_words, offsets, signatures, (numerator, denominator), fewest), lists = screen, 0
    spare = (min(denominator - numerator, 64 * numerator) << 24) // numerator + 1  # A fraction, rounded up.
    for unit in range(len(units)):
        signature, first, end = 0, hashes.offsets[unit], hashes.offsets[unit + 1]
        words = min(end - first, _MANY)
        for at in range(first, end if words >= fewest else 0):
            word_hash = hashes.ids[unsigned(at)]
            signature |= _bit(word_hash)
            listed[unsigned(lists)] = unit << 32 | word_hash
            lists += least_words[unsigned(word_hash & len(least_words) - 1)] <= words
        units[unit, 0], units[unit, 1] = signature, (end - first) * spare >> 24
    for word in listed[:lists]:
        owner, bucket = unsigned(word >> 32), unsigned(word & len(offsets) - 2)
        signature, start = units[owner, 0], offsets[bucket]
        while not may_match[owner]:
            unshared = 64
            for entry in range(_AT_ONCE):
                unshared = min(unshared, count_bits(signatures[unsigned(start + entry)] ^ signature))
            if unshared <= units[owner, 1]:
                may_match[owner] = True
            start += _AT_ONCE
            if start >= offsets[bucket + unsigned(1)]:
                break
