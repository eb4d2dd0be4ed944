"""The Jaccard index of two sets of words.

Nearly every unit is ruled out by the hashes of its words alone. A signature has a bit for each word, so a unit has at
least as many words as its signature has bits, and lacks a needle's word for each bit that only the needle has.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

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

_MARKS_PER_LIST, _BUCKETS_PER_LIST = 16, 2
_AT_ONCE = 4
"""Most lists are no longer. Reading on into the next does no harm."""


class _Screen(NamedTuple):
    """The lists of `Overlaps`, by a few bits of each word's hash."""

    is_listed: Array
    offsets: Array
    postings: Array
    """A needle's signature; and the number of its words that a unit may lack, plus its size shifted up by 32."""
    ratio: tuple[int, int]
    fewest: int
    """The words that the smallest needle asks of a unit."""

    @classmethod
    def of(cls, overlaps: Overlaps, hashes: Array) -> Self:
        (numerator, denominator, *_), sizes = overlaps.measure, np.diff(overlaps.members.offsets)
        needles, counts = np.zeros((len(sizes), 2), np.int64), np.diff(overlaps.posting_offsets)[1:]
        _sign(overlaps.members, hashes, needles)
        needles[:, 1] = sizes << 32 | sizes * (denominator - numerator) // denominator
        listed = hashes[counts > 0]
        is_listed = np.zeros(1 << (_MARKS_PER_LIST * len(listed)).bit_length(), np.bool_)
        is_listed[listed & len(is_listed) - 1] = True
        size = 1 << (_BUCKETS_PER_LIST * len(listed)).bit_length()
        buckets = np.repeat(hashes & size - 1, counts)
        order = np.pad(np.argsort(buckets, kind="stable"), (0, _AT_ONCE * bool(len(buckets))))
        offsets = offsets_of(np.bincount(buckets, minlength=size)).astype(np.int32)
        fewest = -(-int(sizes[sizes > 0].min(initial=1 << 32)) * numerator // denominator)
        return cls(is_listed, offsets, needles[overlaps.postings[order, 0]], (numerator, denominator), fewest)


class JaccardMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._vocabulary = needles.owners(twins), needles.once(Vocabulary, twins[0].form)
        hashes, ratio = self._vocabulary.hashes, needles.policy.ratio("jaccard")
        sought = np.diff(self.owners.offsets) > 0
        members = distinct(self._vocabulary.members, len(hashes), sought)
        self._overlaps = Overlaps.of(members, len(hashes), Measure(*ratio, is_jaccard=True), sought)
        self._screen = _Screen.of(self._overlaps, hashes)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search, hashes = Search.of(goal, reference, units), self._vocabulary.hashes_in(reference, units)
        signatures, counts = scratch(len(units.texts), np.int64), np.zeros(len(units.texts), np.int64)
        _screen(hashes, self._screen, signatures, scratch(len(hashes.ids) + 1, np.int64), counts)
        left = np.flatnonzero(counts)
        if not len(left):
            return search.hits(units)
        words = units.words.words.take(ranges(hashes.offsets[left], counts[left]))
        self._overlaps.search(Members(self._vocabulary.lexicon.find(words), offsets_of(counts)), words, search)
        return search.hits(units)


@kernel
def _bit(word_hash: int) -> int:
    return 1 << (word_hash >> 26)


@kernel
def _sign(members: Members, hashes: Array, needles: Array) -> None:
    for needle in range(len(needles)):
        for member in members.ids[members.offsets[needle] : members.offsets[needle + 1]]:
            needles[needle, 0] |= _bit(hashes[member])


@kernel
def _screen(hashes: Members, screen: _Screen, signatures: Array, listed: Array, counts: Array) -> None:
    """Fill in the count of words for each unit that may match a needle. Two flat loops take few branches."""
    (is_listed, offsets, postings, (numerator, denominator), fewest), lists = screen, 0
    for unit in range(len(counts)):
        signature, first, end = 0, hashes.offsets[unit], hashes.offsets[unit + 1]
        for at in range(first, end if end - first >= fewest else 0):
            word_hash = hashes.ids[unsigned(at)]
            signature |= _bit(word_hash)
            listed[unsigned(lists)] = unit << 32 | word_hash
            lists += is_listed[unsigned(word_hash & len(is_listed) - 1)]
        signatures[unit] = signature
    for word in listed[:lists]:
        owner, bucket = unsigned(word >> 32), unsigned(word & len(offsets) - 2)
        signature, start = signatures[owner], offsets[bucket]
        while True:
            for entry in range(_AT_ONCE):
                lacking, sizes = (
                    count_bits(postings[unsigned(start + entry), 0] & ~signature),
                    postings[unsigned(start + entry), 1],
                )
                if lacking <= np.uint32(sizes):
                    count, size = hashes.offsets[owner + unsigned(1)] - hashes.offsets[owner], sizes >> 32
                    most = min(count, size - lacking)
                    if most * denominator >= (size + max(count_bits(signature) - most, 0)) * numerator:
                        counts[owner] = count
            start += _AT_ONCE
            if start >= offsets[bucket + unsigned(1)] or counts[owner]:
                break
