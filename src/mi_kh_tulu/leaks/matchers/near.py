"""Indel similarity, which is 2 × LCS / (sum of lengths), without comparing all pairs.

Bounds rule out nearly every pair with no loss, and rapidfuzz scores the pairs that remain, a round at a time. Each
round raises the scores to beat, so text in which everything is alike does not cost all pairs. One tile of units
meets all needles of a suitable length before the next, so that it stays in the processor's cache.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.lanes import LANES, WORDS, any_lane, load, store
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search, is_settled, offer, to_beat, wins_tie
from mi_kh_tulu.leaks.matchers.features import FRACTION, Budgets, Features, set_handicaps, within_budget
from mi_kh_tulu.leaks.matchers.prefixes import Pattern, may_share, set_pattern
from mi_kh_tulu.leaks.matchers.tiles import Sorted, Tile, fill
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import Alphabet, Packed, Parts, Texts, repeats
from mi_kh_tulu.vectors import AHEAD, lowest_bit, prefetch

PAIRS_IN_A_ROUND = 1 << 13
_PAIRS_FOR_A_NEEDLE = 8
"""From one tile, before they are scored."""
_KEPT_FEATURES, _KEPT_BY_MANY, _MANY_NEEDLES = 3, 2.25, 400_000
"""For each one that a unit may lack. Fewer rule out less, but save a large index much memory."""
_SLACK = 1e-7
"""Far above the rounding error of a score times a length, and far below the step between two such products."""


class _Index(NamedTuple):
    codes: Parts
    alphabet: Alphabet
    features: Features
    threshold: float


class _Queue(NamedTuple):
    """The units of one pass."""

    points: Array
    sketch: Array
    order: Sorted
    seekers: Array
    """The ranks, by length, of the needles that may still do better."""
    firsts: Array
    ends: Array
    """For each tile, the seekers that it has yet to meet."""
    met: Array
    """For each seeker, the place before which it has met all units."""
    resting: Array
    """By place: the units that need no more candidates."""
    first_only: bool


class _Work(NamedTuple):
    tile: Tile
    budgets: Budgets
    lanes: Array
    """Those that are not resting, and those that are within a needle's budget."""
    pattern: Pattern
    needles: Array
    places: Array
    """With `needles`, the pairs of one round."""


class NearMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._ratio = needles.owners(twins), needles.policy.ratio("near")
        self._texts, (numerator, denominator) = needles.spelled[twins[0].form].texts, self._ratio
        may_lack = 1 - numerator / (2 * denominator - numerator)
        kept = may_lack * (_KEPT_BY_MANY if needles.count > _MANY_NEEDLES else _KEPT_FEATURES)
        features = Features.of(self._texts, np.flatnonzero(np.diff(self.owners.offsets)), kept)
        self._index = _Index(self._texts.codes, self._texts.alphabet, features, numerator / denominator)

    def _range(self, shortest: Any, longest: Any) -> tuple[Any, Any]:
        """The least and greatest length of the texts that could be near one of such a length."""
        numerator, denominator = self._ratio
        wider = 2 * denominator - numerator
        return -(-shortest * numerator // wider), longest * wider // numerator

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search, texts, wanted = Search.of(goal, reference, units), units.texts, np.ones(len(units.texts), np.bool_)
        if search.for_reference:  # A row needs just one match, and its first candidate usually is one.
            wanted = self._search(texts, search.scores == 0, search, first_only=True) & (search.scores == 0)
        if wanted.any():
            self._search(texts, wanted, search, first_only=False)
        return search.hits(units)

    def _search(self, texts: Texts, wanted: Array, search: Search, *, first_only: bool) -> Array:
        """Returns which units had candidates."""
        by_length = self._index.features.needles
        may_improve = np.ones(len(by_length), np.bool_) if search.for_reference else (search.scores < 1)[by_length]
        seekers = np.arange(len(by_length), dtype=np.int32)[may_improve]
        lengths = self._index.features.lengths[may_improve]
        order = Sorted.of(texts, wanted, *self._range(int(lengths[0]), int(lengths[-1])))
        lasts = np.append(order.lengths[LANES - 1 : -1 : LANES], order.lengths[-1:])
        shortest, longest = self._range(order.lengths[::LANES], lasts)
        spans = lengths.searchsorted(shortest), lengths.searchsorted(longest, "right")
        had_candidates, resting, copies = np.zeros(len(texts), np.bool_), np.zeros(len(order.rows), np.bool_), None
        queue = _Queue(texts.points, texts.sketch, order, seekers, *spans, np.zeros_like(seekers), resting, first_only)
        for needles, places in self._rounds(queue, search):
            self._confirm(needles, order.rows[places], texts, search)
            had_candidates[order.rows[places]] = True
            # Where candidates abound, a repeated unit is worth finding: it can do no better than its original.
            if (queue.firsts < queue.ends).any() and copies is None and not len(search.own):
                copies, originals = repeats(texts.take(order.rows))
                resting[copies] = True
        if search.for_reference and copies is not None:
            for values in search.scores, search.partners, had_candidates:
                values[order.rows[copies]] = values[order.rows[originals]]
        return had_candidates

    def _rounds(self, queue: _Queue, search: Search) -> Iterator[tuple[Array, Array]]:
        work = _Work(
            Tile.of_this_thread(), Budgets.empty(), np.zeros((2, WORDS), np.uint64),
            Pattern.with_room(self._index.features.lengths[-1]),
            scratch(PAIRS_IN_A_ROUND + LANES, np.int64), scratch(PAIRS_IN_A_ROUND + LANES, np.int64),
        )  # fmt: skip
        while count := _candidates(self._index, queue, search, work):
            yield work.needles[:count], work.places[:count]

    def _confirm(self, needles: Array, units: Array, texts: Texts, search: Search) -> None:
        numerator, denominator = self._ratio
        total = self._texts.lengths[needles] + texts.take(units).lengths
        allowed = total * (denominator - numerator) // denominator
        distances = cpdist(
            _strings(self._texts, needles),
            _strings(texts, units),
            scorer=Indel.distance,
            score_cutoff=int(allowed.max()),
        )
        close = np.flatnonzero(distances <= allowed)
        _offer_all(search, needles[close], units[close], ((total - distances) / total)[close])


def _strings(texts: Texts | Packed, rows: Array) -> Array:
    distinct, positions = np.unique(rows, return_inverse=True)
    return np.array(texts.take(distinct).to_strings(), object)[positions]


@kernel
def _offer_all(search: Search, needles: Array, units: Array, scores: Array) -> None:
    for pair in range(len(scores)):
        offer(search, needles[pair], units[pair], scores[pair])


@kernel
def _too_few(total: float, threshold: float, floor: float, may_tie: bool) -> float:
    """It takes more common characters than this to reach the threshold and beat `floor`."""
    return max(floor * total / 2 + (-_SLACK if may_tie else _SLACK), threshold * total / 2 - _SLACK)


@kernel
def _prepare(index: _Index, queue: _Queue, first: int, search: Search, work: _Work) -> int:
    """Set up the tile that begins at this place, and return its earliest unit that is not resting.

    A unit's handicap is how many more common characters it needs than the shortest, rounded down.
    """
    (units, _, lengths), earliest, slope = queue.order, 1 << 62, index.threshold * (1 << FRACTION) / 2 - _SLACK
    work.lanes[0], work.budgets.handicaps[:] = 0, 0
    for lane in range(min(len(units) - first, LANES)):
        place = unsigned(first + lane)
        work.budgets.handicaps[lane] = np.int32((lengths[place] - lengths[first]) * slope)
        if not queue.resting[place] and not is_settled(search, units[place]):
            work.lanes[0, lane >> 6] |= unsigned(1) << unsigned(lane & 63)
            earliest = min(earliest, units[place])
    if any_lane(load(work.lanes, 0)):
        fill(work.tile, queue.sketch, queue.order, first)
    return earliest


@kernel
def _candidates(index: _Index, queue: _Queue, search: Search, work: _Work) -> int:
    """List the next pairs that might be worth recording, and return their number. It is 0 only at the end."""
    count, (needles, lengths, features, offsets) = 0, index.features
    for tile in range(len(queue.firsts)):
        if queue.firsts[tile] == queue.ends[tile]:
            continue
        first, unfinished = tile * LANES, queue.ends[tile]
        earliest, bits = _prepare(index, queue, first, search, work), set_handicaps(work.budgets)
        for seeker in range(queue.firsts[tile], queue.ends[tile] if any_lane(load(work.lanes, 0)) else 0):
            at, ahead = unsigned(queue.seekers[unsigned(seeker)]), min(seeker + AHEAD, len(queue.seekers) - 1)
            needle = needles[at]
            prefetch(search.scores, needles[unsigned(queue.seekers[unsigned(ahead)])])
            floor = 0.0 if search.for_reference else search.scores[unsigned(needle)]
            may_tie = floor > 0 and wins_tie(search, needle, earliest)
            too_few = _too_few(lengths[at] + queue.order.lengths[first], index.threshold, floor, may_tie)
            allowance = (lengths[at] << FRACTION) - 1 - int(too_few * (1 << FRACTION))  # For the shortest unit.
            if allowance < 0 or queue.met[unsigned(seeker)] >= first + LANES:
                continue
            start, end, left = offsets[at], offsets[at + unsigned(1)], load(work.lanes, 0)
            left = within_budget(work.tile.holders, features, start, end, allowance, bits, work.budgets, left)
            if any_lane(left):
                store(work.lanes, 1, left)
                count = _list_pairs(index, seeker, queue, first, search, work, count)
                if queue.met[unsigned(seeker)] < first + LANES or count >= PAIRS_IN_A_ROUND:
                    unfinished = min(unfinished, seeker)
                if count >= PAIRS_IN_A_ROUND:
                    break
        queue.firsts[tile] = unfinished
        if unfinished < queue.ends[tile]:
            break
    return count


@kernel
def _list_pairs(index: _Index, seeker: int, queue: _Queue, first: int, search: Search, work: _Work, count: int) -> int:
    """Of the lanes that are left, those that may share enough in order too."""
    needle, (codes, records, lengths) = index.features.needles[queue.seekers[seeker]], index.codes
    own, has_pattern = codes[4 * records[needle] :][: lengths[needle]], False
    # A unit that seeks a match must meet the needles in their order, whatever else its tile holds.
    most = count + (LANES if search.for_reference else _PAIRS_FOR_A_NEEDLE)
    for word in range(WORDS):
        lanes = work.lanes[1, word]
        while lanes:
            bit, place = lanes & -lanes, first + 64 * word + lowest_bit(lanes)
            lanes, unit = lanes ^ bit, queue.order.rows[place]
            text = queue.points[queue.order.starts[place] :][: queue.order.lengths[place]]
            floor, may_tie = to_beat(search, needle, unit), wins_tie(search, needle, unit)
            needed = int(_too_few(len(text) + len(own), index.threshold, floor, may_tie)) + 1
            if place < queue.met[seeker] or needed > min(len(text), len(own)):
                continue
            if count == most:
                queue.met[seeker] = place
                return count
            if not has_pattern:
                has_pattern = True
                set_pattern(own, work.pattern)
            if may_share(text, index.alphabet.codes, len(own), work.pattern, needed):
                work.needles[count], work.places[count], queue.resting[place] = needle, place, queue.first_only
                work.lanes[0, word] ^= bit if queue.first_only else unsigned(0)
                count += 1
    queue.met[seeker] = first + LANES
    return count
