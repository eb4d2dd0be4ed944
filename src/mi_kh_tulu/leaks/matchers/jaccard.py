"""The Jaccard index of two sets of words.

Nearly every unit is ruled out by the hashes of its words alone. A signature has a bit for each word, so a unit has at
least as many words as its signature has bits, and lacks a needle's word for each bit that only the needle has.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, ranges, scratch, unsigned
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search
from mi_kh_tulu.leaks.matchers.overlap import Measure, Overlaps
from mi_kh_tulu.leaks.matchers.vocabulary import Vocabulary, distinct
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.vectors import count_bits

_BUCKETS_PER_WORD = 16


class _Screen(NamedTuple):
    """The lists of `Overlaps`, by a few bits of each word's hash."""

    is_listed: Array
    offsets: Array
    postings: Array
    """A needle's signature, size and reach."""
    ratio: tuple[int, int]
    fewest: int
    """The words that the smallest needle asks of a unit."""


class JaccardMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._vocabulary = needles.owners(twins), needles.once(Vocabulary, twins[0].form)
        hashes, ratio = self._vocabulary.hashes, needles.policy.ratio("jaccard")
        sought = np.diff(self.owners.offsets) > 0
        members = distinct(self._vocabulary.members, len(hashes), sought)
        self._overlaps = Overlaps.of(members, len(hashes), Measure(*ratio, is_jaccard=True), sought)

        signatures, counts = np.zeros(needles.count, np.int64), np.diff(self._overlaps.posting_offsets)[1:]
        _sign(members, hashes, signatures)
        size = 1 << (_BUCKETS_PER_WORD * int(np.count_nonzero(counts))).bit_length()
        buckets = np.repeat(hashes & size - 1, counts)
        listed, reach = self._overlaps.postings[np.argsort(buckets, kind="stable")].T
        postings = np.stack([signatures[listed], np.diff(members.offsets)[listed], reach], axis=1)
        counts = np.bincount(buckets, minlength=size)
        fewest = -(-int(postings[:, 1].min(initial=1 << 32)) * ratio[0] // ratio[1])
        self._screen = _Screen(counts > 0, offsets_of(counts).astype(np.int32), postings, ratio, fewest)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search, hashes = Search.of(goal, reference, units), self._vocabulary.hashes_in(reference, units)
        counts = np.diff(hashes.offsets)
        _screen(hashes, self._screen, scratch(counts.max(initial=0) + 1, np.uint32), counts)
        left = np.flatnonzero(counts)
        words = units.words.words.take(ranges(hashes.offsets[left], counts[left]))
        self._overlaps.search(Members(self._vocabulary.lexicon.find(words), offsets_of(counts)), words, search)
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
def _screen(hashes: Members, screen: _Screen, listed: Array, counts: Array) -> None:
    """Set the count of words to zero for each unit that can match no needle."""
    is_listed, offsets, postings, (numerator, denominator), fewest = screen
    for unit in range(len(counts)):
        signature, lists, may_match = 0, 0, False
        for at in range(hashes.offsets[unit], hashes.offsets[unit + 1] if counts[unit] >= fewest else 0):
            word_hash = hashes.ids[unsigned(at)]
            signature |= _bit(word_hash)
            listed[unsigned(lists)] = bucket = unsigned(word_hash & len(is_listed) - 1)
            lists += is_listed[bucket]
        size = count_bits(signature)
        for place in range(lists):
            for entry in range(offsets[listed[place]], offsets[listed[place] + unsigned(1)]):
                bits, places, reach = postings[unsigned(entry)]
                most = min(reach, counts[unit], places - count_bits(bits & ~signature))
                may_match = most * denominator >= (places + max(size - most, 0)) * numerator
                if may_match:
                    break
            if may_match:
                break
        counts[unit] *= may_match
