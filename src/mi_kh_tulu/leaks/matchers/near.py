"""Indel similarity, which is 2 × LCS / (sum of lengths), without comparing all pairs.

Bounds rule out nearly every pair with no loss, and rapidfuzz scores the pairs that remain, a round at a time. Each
round raises the scores to beat, so text in which everything is alike does not cost all pairs. One tile of needles
meets all units of a suitable length before the next, so that it stays in the processor's cache.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.lanes import LANES, WORDS, any_lane, store
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import NOBODY, Goal, Hits, Matcher, Search, is_settled, offer, to_beat, wins_tie
from mi_kh_tulu.leaks.matchers.features import Sorted, features_of
from mi_kh_tulu.leaks.matchers.prefixes import Pattern, may_share, set_pattern
from mi_kh_tulu.leaks.matchers.tiles import PLANES, Tiles, clear, empty_table, set_budgets, spread, within_budget
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import Alphabet, Packed, Parts, Texts, repeats
from mi_kh_tulu.vectors import lowest_bit

PAIRS_IN_A_ROUND = 1 << 13
_SLACK = 1e-7
"""Far above the rounding error of a score times a length, and far below the step between two such products."""


class _Index(NamedTuple):
    codes: Parts
    alphabet: Alphabet
    tiles: Tiles
    threshold: float


class _Queue(NamedTuple):
    """The units of one pass."""

    texts: Parts
    order: Sorted
    features: Array
    offsets: Array
    firsts: Array
    ends: Array
    """For each tile, the places of the units that it has yet to meet."""
    resting: Array
    """By place: the units that need no more candidates."""
    first_only: bool


class _Work(NamedTuple):
    table: Array
    lanes: Array
    """Each lane's length, score to beat and partner."""
    budgets: Array
    planes: Array
    left: Array
    pattern: Pattern
    needles: Array
    places: Array
    """With `needles`, the pairs of one round."""


class NearMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._ratio = needles.owners(twins), needles.policy.ratio("near")
        self._texts, (numerator, denominator) = needles.spelled[twins[0].form].texts, self._ratio
        tiles = Tiles.of(self._texts, np.flatnonzero(np.diff(self.owners.offsets)))
        self._index = _Index(self._texts.codes, self._texts.alphabet, tiles, numerator / denominator)
        # For each tile, the lengths of the units that could be near one of its needles.
        lengths, wider = tiles.lengths.astype(np.int64), 2 * denominator - numerator
        self._shortest = -(-lengths[::LANES] * numerator // wider)
        self._longest = np.append(lengths[LANES - 1 : -1 : LANES], lengths[-1:]) * wider // numerator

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
        order = Sorted.of(texts, wanted, self._shortest[0], self._longest[-1])
        had_candidates = np.zeros(len(texts), np.bool_)
        spans = order.lengths.searchsorted(self._shortest), order.lengths.searchsorted(self._longest, "right")
        resting, copies = np.zeros(len(order.rows), np.bool_), None
        queue = _Queue(texts.parts, order, *features_of(texts, order), *spans, resting, first_only)
        for needles, places in self._rounds(queue, search):
            self._confirm(needles, order.rows[places], texts, search)
            had_candidates[order.rows[places]] = True
            # Where candidates abound, a repeated unit is worth finding: it can do no better than its original.
            if len(places) >= PAIRS_IN_A_ROUND and copies is None and not len(search.own):
                copies, originals = repeats(texts.take(order.rows))
                resting[copies] = True
        if search.for_reference and copies is not None:
            for values in search.scores, search.partners, had_candidates:
                values[order.rows[copies]] = values[order.rows[originals]]
        return had_candidates

    def _rounds(self, queue: _Queue, search: Search) -> Iterator[tuple[Array, Array]]:
        work = _Work(
            empty_table(), np.zeros((3, LANES)), np.zeros(LANES, np.int32), np.zeros((2 * PLANES, WORDS), np.uint64),
            np.zeros((1, WORDS), np.uint64), Pattern.with_room(queue.order.lengths.max(initial=0)),
            scratch(PAIRS_IN_A_ROUND + LANES, np.int64), scratch(PAIRS_IN_A_ROUND + LANES, np.int64),
        )  # fmt: skip
        count = PAIRS_IN_A_ROUND
        while count >= PAIRS_IN_A_ROUND and (count := _candidates(self._index, queue, search, work)):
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
def _needed(total: float, threshold: float, floor: float, may_tie: bool) -> float:
    """The common characters that reach the threshold and beat `floor`."""
    for_floor = floor * total / 2 + (-_SLACK if may_tie else _SLACK)
    return float(np.floor(max(for_floor, threshold * total / 2 - _SLACK))) + 1


@kernel
def _describe_lanes(tiles: Tiles, first: int, search: Search, lanes: Array) -> None:
    for lane in range(LANES):
        lanes[0, lane], lanes[1, lane], lanes[2, lane] = 0, 0, NOBODY
        if first + lane < len(tiles.needles):
            needle, lanes[0, lane] = tiles.needles[first + lane], tiles.lengths[first + lane]
            if not search.for_reference:
                lanes[1, lane] = search.scores[needle]
                lanes[2, lane] = NOBODY if len(search.own) else search.partners[needle]


@kernel
def _plan_budgets(length: int, earliest: int, threshold: float, work: _Work) -> int:
    """For the units of this length, from `earliest` on."""
    for lane in range(LANES):
        other = work.lanes[0, lane]
        needed = _needed(length + other, threshold, work.lanes[1, lane], earliest < work.lanes[2, lane])
        work.budgets[lane] = np.int32(length - needed if needed <= other else -1.0)
    return set_budgets(work.budgets, work.planes)


@kernel
def _candidates(index: _Index, queue: _Queue, search: Search, work: _Work) -> int:
    """List the next pairs that might be worth recording, and return their number."""
    count, (units, _, lengths) = 0, queue.order
    for tile in range(len(queue.firsts)):
        place, length, depth = queue.firsts[tile], 0, 0
        if place == queue.ends[tile] or count >= PAIRS_IN_A_ROUND:
            continue
        _describe_lanes(index.tiles, tile * LANES, search, work.lanes)
        spread(index.tiles, tile, work.table)
        while place < queue.ends[tile] and count < PAIRS_IN_A_ROUND:
            at, place = unsigned(place), place + 1
            if queue.resting[at]:
                continue
            if lengths[at] != length:
                length = lengths[at]
                depth = _plan_budgets(length, units[at], index.threshold, work)
            start, end = queue.offsets[at], queue.offsets[unsigned(place)]
            left = within_budget(work.table, queue.features, start, end, work.planes, depth)
            if any_lane(left):
                store(work.left, 0, left)
                count = _list_pairs(index, tile * LANES, queue, place - 1, search, work, count)
        queue.firsts[tile] = place
        clear(index.tiles, tile, work.table)
    return count


@kernel
def _list_pairs(index: _Index, first: int, queue: _Queue, place: int, search: Search, work: _Work, count: int) -> int:
    """Of the lanes that are left, those that may share enough in order too."""
    unit, (codes, records, lengths), has_pattern = queue.order.rows[place], index.codes, False
    text = queue.texts[0][queue.texts[1][unit] : queue.texts[2][unit]]
    queue.resting[place] = is_settled(search, unit)
    for word in range(WORDS):
        lanes = work.left[0, word]
        while lanes and not queue.resting[place]:
            needle, lanes = index.tiles.needles[first + 64 * word + lowest_bit(lanes)], lanes & lanes - unsigned(1)
            other, floor = codes[4 * records[needle] :][: lengths[needle]], to_beat(search, needle, unit)
            needed = int(_needed(len(text) + len(other), index.threshold, floor, wins_tie(search, needle, unit)))
            if needed > min(len(text), len(other)):
                continue
            if not has_pattern:
                has_pattern = True
                set_pattern(text, index.alphabet.codes, work.pattern)
            if may_share(other, len(text), work.pattern, needed):
                work.needles[count], work.places[count], queue.resting[place] = needle, place, queue.first_only
                count += 1
    return count
