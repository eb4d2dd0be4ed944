"""The unit that has the most of a needle's members, which are words or runs of words.

A needle's members are ordered rarest first, and it is filed only under the first few: a unit that has none of them
cannot share enough. The needle leaves those lists as better matches are found, so boilerplate soon costs nothing.
"""

from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, scratch, unsigned
from mi_kh_tulu.leaks.matchers.base import Search, is_settled, offer, to_beat
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import ABSENT, Parts, Texts, same


class Measure(NamedTuple):
    """A score is the places of a needle that a unit's members cover, over all its places."""

    numerator: int
    denominator: int
    """The least score that counts."""
    width: int = 1
    """How many places a member covers, from its own on."""
    fewest: int = 1
    """The fewest covered places that count."""
    is_distinct: bool = True
    """Whether no needle has a member twice."""
    is_jaccard: bool = False
    """Whether the unit's other words count against it."""


class Overlaps(NamedTuple):
    members: Members
    measure: Measure
    postings: Array
    """Needle and reach: the most places that can be covered if this is its rarest member in the unit."""
    posting_offsets: Array
    """By member + 1, so that `ABSENT` has a list too, which is empty."""

    @classmethod
    def of(cls, members: Members, count: int, measure: Measure, sought: Array) -> Self:
        sizes = np.diff(members.offsets)
        filed = scratch(3 * len(members.ids), np.int32).reshape(-1, 3)
        rarity, longest = np.bincount(members.ids, minlength=count), sizes.max(initial=0) + measure.width
        filed = filed[: _file(members, rarity, measure, sought, np.zeros((2, longest), np.int64), filed)]
        order, counts = np.argsort(filed[:, 2], kind="stable"), np.bincount(filed[:, 2] + 1, minlength=count + 1)
        return cls(members, measure, filed[order, :2], offsets_of(counts).astype(np.int32))

    def search(self, units: Members, words: Texts, search: Search) -> None:
        """`words` are the units' own, which only Jaccard reads."""
        shrinking = self if search.for_reference else self._replace(postings=self.postings.copy())
        largest, count = np.diff(self.members.offsets).max(initial=0), len(self.posting_offsets)
        # With more unknown words than this, a unit is too large for any needle.
        room = largest * self.measure.denominator // self.measure.numerator + 1 if self.measure.is_jaccard else 0
        work = _Work(
            np.full(count, -1, np.int32), np.full(len(self.members.offsets), -1, np.int32),
            self.posting_offsets[1:].copy(), scratch(count, np.int32), scratch(room, np.int64),
        )  # fmt: skip
        _search(shrinking, units, words.parts, search, work)


class _Work(NamedTuple):
    held: Array
    """By member + 1, the last unit that had it."""
    visited: Array
    """By needle, the last unit that it was compared with."""
    posting_ends: Array
    listed: Array
    """The lists that the unit in hand must go through."""
    unknown: Array


@kernel
def _sort(values: Array) -> None:
    """Shell's sort, since NumPy's needs memory of its own."""
    gap = len(values)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for at in range(gap, len(values)):
            value, place = values[at], at
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value


@kernel
def _file(members: Members, rarity: Array, measure: Measure, sought: Array, work: Array, filed: Array) -> int:
    """List needle, reach and member for each member whose reach is enough."""
    count = 0
    for needle in range(len(sought)):
        own = members.ids[members.offsets[needle] : members.offsets[needle + 1]]
        order, covered, reach = work[0, : len(own) * sought[needle]], work[1], 0
        for at in range(len(order)):
            order[at] = rarity[own[at]] << 32 | at
        _sort(order)
        for entry in order[::-1]:
            at = entry & 0xFFFFFFFF
            for place in range(at, at + measure.width):
                reach += covered[place] != needle + 1
                covered[place] = needle + 1
            if _counts(measure, reach, len(own) + measure.width - 1):
                filed[count, 0], filed[count, 1], filed[count, 2] = needle, reach, own[at]
                count += 1
    return count


@kernel
def _counts(measure: Measure, shared: int, places: int) -> bool:
    return shared >= measure.fewest and shared * measure.denominator >= places * measure.numerator


@kernel
def _count_unknown(ids: Array, words: Parts, first: int, unknown: Array) -> int:
    """The number of distinct words in a unit that no needle has, up to `len(unknown)`."""
    (points, starts, ends), count = words, 0
    for word in range(first, first + len(ids)):
        if ids[word - first] == ABSENT and count < len(unknown):
            length = ends[word] - starts[word]
            for earlier in unknown[:count]:
                if ends[earlier] - starts[earlier] == length and same(
                    points, starts[word], points, starts[earlier], length
                ):
                    break
            else:
                unknown[count] = word
                count += 1
    return count


@kernel
def _covered(members: Array, width: int, held: Array, unit: int) -> int:
    covered = left = 0
    for member in members:
        left = width if held[unsigned(member + 1)] == unit else left
        covered += left > 0
        left -= 1
    return covered + max(left, 0)


@kernel
def _search(index: Overlaps, units: Members, words: Parts, search: Search, work: _Work) -> None:
    members, measure, postings, posting_starts = index
    held, visited, posting_ends, listed, unknown = work
    for unit in range(len(units.offsets) - 1):
        ids = units.ids[units.offsets[unit] : units.offsets[unit + 1]]
        if not len(ids) or is_settled(search, unit):
            continue
        held[0], known, lists = unit, 0, 0
        for at in range(len(ids)):
            place = unsigned(ids[at] + 1)
            is_new, held[place], listed[unsigned(lists)] = held[place] != unit, unit, place
            known, lists = known + is_new, lists + (is_new & (posting_ends[place] > posting_starts[place]))
        size, size_is_exact = known, not measure.is_jaccard
        for place in listed[:lists]:
            for entry in range(posting_ends[unsigned(place)] - 1, posting_starts[unsigned(place)] - 1, -1):
                needle, reach = postings[unsigned(entry), 0], postings[unsigned(entry), 1]
                first, end = members.offsets[needle], members.offsets[needle + 1]
                most, places = min(reach, known) if measure.is_distinct else reach, end - first + measure.width - 1
                union = places + size - most if measure.is_jaccard else places
                if not _counts(measure, most, union):
                    continue
                if not search.for_reference and reach / places <= search.scores[needle]:
                    posting_ends[place] = last = posting_ends[place] - 1
                    postings[entry, 0], postings[entry, 1] = postings[last, 0], postings[last, 1]
                    continue
                if visited[needle] == unit or most / union <= to_beat(search, needle, unit):
                    continue
                visited[needle], shared = unit, _covered(members.ids[first:end], measure.width, held, unit)
                if not size_is_exact and _counts(measure, shared, places + size - shared):
                    size, size_is_exact = size + _count_unknown(ids, words, units.offsets[unit], unknown), True
                union = places + size - shared if measure.is_jaccard else places
                if _counts(measure, shared, union):
                    offer(search, needle, unit, shared / union)
                    if is_settled(search, unit):
                        break
            if is_settled(search, unit):
                break
