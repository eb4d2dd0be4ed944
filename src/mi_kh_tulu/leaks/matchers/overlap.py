"""The unit that has the most of a needle's members, which are words or runs of words.

A needle's members are ordered rarest first, and it is filed only under the first few: a unit that has none of them
cannot share enough. The needle leaves those lists as better matches are found, so boilerplate soon costs nothing.
"""

from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, grouped, kernel, scratch, signed, unsigned
from mi_kh_tulu.leaks.matchers.base import Search, is_settled, offer, to_beat
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import ABSENT, Parts, Texts, same
from mi_kh_tulu.vectors import count_bits

_COPIED_IN_A_STEP = 8
_SHRINK = -1
_ALL = 255
"""A reach is kept in a byte. A larger one is taken for all of the needle."""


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


class Signatures(NamedTuple):
    """A bit for each word. For each bit in which two differ, there is a word that only one of the two has."""

    needles: Array
    units: Array
    """Each one's signature, and the most bits in which it may differ from a match."""


_UNSIGNED = Signatures(np.zeros(0, np.int64), np.zeros((0, 2), np.int64))


class Overlaps(NamedTuple):
    members: Members
    measure: Measure
    postings: Array
    """Needles."""
    reaches: Array
    """Beside each, the most places that can be covered if this is its rarest member in the unit, or `_ALL`."""
    posting_offsets: Array
    """By member + 1, so that `ABSENT` has a list too, which is empty."""
    most_unknown: int
    """With more unknown words than this, a unit is too large for any needle."""

    @classmethod
    def of(cls, members: Members, count: int, measure: Measure, sought: Array) -> Self:
        sizes = np.diff(members.offsets)
        filed, longest = scratch(3 * len(members.ids), np.int32).reshape(3, -1), sizes.max(initial=0) + measure.width
        listed = _file(members, members.uses(count), measure, sought, np.zeros((2, longest), np.int64), filed)
        order, offsets = grouped(filed[2, :listed], count + 1)
        reaches = np.minimum(filed[1, order], _ALL).astype(np.uint8)
        most_unknown = int(longest) * measure.denominator // measure.numerator if measure.is_jaccard else 0
        return cls(members, measure, filed[0, order], reaches, offsets, most_unknown)

    def search(
        self, numbers: Array, units: Members, words: Texts, search: Search, signatures: Signatures = _UNSIGNED
    ) -> None:
        """`units` have these `numbers`, and `words` are their own. Only Jaccard reads them, and has signatures."""
        work = _Work(
            np.full(len(self.posting_offsets), -1, np.int32), np.full(len(self.members.offsets), -1, np.int32),
            self.posting_offsets[1:], scratch(len(units.ids) + 1, np.int32), scratch(self.most_unknown + 1, np.int64),
            signatures,
        )  # fmt: skip
        # Threads share the lists. Shrinking them takes a copy, which is made once it would have paid for itself.
        done = _search(self, numbers, units, 0, len(self.postings) // _COPIED_IN_A_STEP + 1, words.parts, search, work)
        if done < len(numbers):
            own = self._replace(postings=self.postings.copy(), reaches=self.reaches.copy())
            work = work._replace(posting_ends=work.posting_ends.copy())
            _search(own, numbers, units, done, _SHRINK, words.parts, search, work)


class _Work(NamedTuple):
    held: Array
    """By member + 1, the last unit that had it."""
    visited: Array
    """By needle, the last unit that it was compared with."""
    posting_ends: Array
    listed: Array
    """The lists that the unit in hand must go through."""
    unknown: Array
    signatures: Signatures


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
    """List needle, reach and member + 1 for each member whose reach is enough."""
    count = 0
    for needle in range(len(sought)):
        own = members.ids[members.offsets[needle] : members.offsets[needle + 1]]
        order, covered, reach = work[0, : len(own) * sought[needle]], work[1], 0
        for at in range(len(order)):
            order[at] = signed(rarity[own[at]]) << 32 | at
        _sort(order)
        for entry in order[::-1]:
            at = entry & 0xFFFFFFFF
            for place in range(at, at + measure.width):
                reach += covered[place] != needle + 1
                covered[place] = needle + 1
            if _counts(measure, reach, len(own) + measure.width - 1):
                filed[0, count], filed[1, count], filed[2, count] = needle, reach, own[at] + 1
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
def _search(
    index: Overlaps, numbers: Array, units: Members, done: int, patience: int, words: Parts, search: Search, work: _Work
) -> int:
    """Returns how many units were done when it had met `patience` entries that could go. `_SHRINK` drops them."""
    members, measure, postings, reaches, posting_starts, _ = index
    held, visited, posting_ends, listed, unknown, signatures = work
    for turn in range(done, len(numbers)):
        if not patience:
            return turn
        unit, start, stop = numbers[unsigned(turn)], units.offsets[unsigned(turn)], units.offsets[unsigned(turn + 1)]
        if start == stop or is_settled(search, unit):
            continue
        ids = units.ids[start:stop]
        held[0], known, lists = unit, 0, 0
        for at in range(len(ids)):
            place = unsigned(ids[at] + 1)
            is_new, held[place], listed[unsigned(lists)] = held[place] != unit, unit, place
            known, lists = known + is_new, lists + (is_new & (posting_ends[place] > posting_starts[place]))
        size, size_is_exact = known, not measure.is_jaccard
        for place in listed[:lists]:
            for entry in range(posting_ends[unsigned(place)] - 1, posting_starts[unsigned(place)] - 1, -1):
                needle, reach = postings[unsigned(entry)], signed(reaches[unsigned(entry)])
                if (
                    measure.is_jaccard
                    and count_bits(signatures.needles[needle] ^ signatures.units[unit, 0]) > signatures.units[unit, 1]
                ):
                    continue
                first, end = members.offsets[needle], members.offsets[needle + 1]
                places = end - first + measure.width - 1
                reach = places if reach == _ALL else reach
                most = min(reach, known) if measure.is_distinct else reach
                union = places + size - most if measure.is_jaccard else places
                if not _counts(measure, most, union):
                    continue
                if not search.for_reference and reach / places <= search.scores[needle]:
                    if patience == _SHRINK:
                        posting_ends[place] = last = posting_ends[place] - 1
                        postings[entry], reaches[entry] = postings[last], reaches[last]
                    patience -= patience > 0
                    continue
                if visited[needle] == unit or most / union <= to_beat(search, needle, unit):
                    continue
                visited[needle], shared = unit, _covered(members.ids[first:end], measure.width, held, unit)
                if not size_is_exact and _counts(measure, shared, places + size - shared):
                    size, size_is_exact = size + _count_unknown(ids, words, start, unknown), True
                union = places + size - shared if measure.is_jaccard else places
                if _counts(measure, shared, union):
                    offer(search, needle, unit, shared / union)
                    if is_settled(search, unit):
                        break
            if is_settled(search, unit):
                break
    return len(numbers)
