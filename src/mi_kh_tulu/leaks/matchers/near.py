"""Indel similarity, which is 2 × LCS / (sum of lengths), without comparing all pairs.

Bounds rule out nearly every pair with no loss, and rapidfuzz scores the pairs that remain, a round at a time. Each
round raises the scores to beat, so text in which everything is alike does not cost all pairs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search, is_settled, offer, to_beat
from mi_kh_tulu.leaks.matchers.bounds import (
    COUNTERS,
    TRIGRAM_SLOTS,
    Tiles,
    count_characters,
    map_trigrams,
    narrowed,
    shortfalls,
    tiled,
    trigrams_allow,
)
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import Parts, Texts, repeats
from mi_kh_tulu.vectors import LANES, lanes_at_most, lowest_bit

PAIRS_IN_A_ROUND = 1 << 13
_SLACK = 1e-7
"""Far above the rounding error of a score times a length, and far below the step between two such products."""


class _Work(NamedTuple):
    counts: Array
    histogram: Array
    sums: Array
    trigrams: Array
    handicaps: Array
    needles: Array
    units: Array
    """With `needles`, the pairs of one round."""


class NearMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._ratio = needles.owners(twins), needles.policy.ratio("near")
        self._texts = needles.spelled(twins[0].form).texts
        self._tiles = tiled(self._texts, np.flatnonzero(np.diff(self.owners.offsets)))

    def _first_places(self, tiles: Tiles) -> Array:
        """For each length of a unit, up to a limit, the first needle that is not too short for it."""
        numerator, denominator = self._ratio
        longest = min(tiles.lengths[-1] * (2 * denominator - numerator) // numerator, 1 << 16)
        return np.asarray(
            tiles.lengths.searchsorted(-(-np.arange(longest + 1) * numerator // (2 * denominator - numerator)))
        )

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units, tiles = reference.units(self.twins), self._tiles
        if len(goal.floors) and len(units.texts) > LANES:
            tiles = narrowed(tiles, np.flatnonzero(goal.floors[tiles.needles] < 1))
        firsts, places = self._first_places(tiles), len(tiles.histograms) // COUNTERS
        search, texts, room = Search.of(goal, reference, units), units.texts, PAIRS_IN_A_ROUND + places
        work = _Work(
            np.zeros(COUNTERS, np.uint32), np.zeros(COUNTERS, np.uint8), np.zeros(LANES, np.uint8),
            np.zeros(TRIGRAM_SLOTS, np.uint32), np.zeros(places, np.uint8),
            scratch(room, np.int64), scratch(room, np.int64),
        )  # fmt: skip
        is_sought, copies = search.scores == 0 if search.for_reference else np.True_, None
        # A reference row needs just one match, and its first candidate usually is one.
        for first_only in (True, False) if search.for_reference else (False,):
            had_candidates, done = np.zeros(len(texts), np.bool_), 0
            while done < len(texts):
                _set_handicaps(tiles, self._ratio, search, work.handicaps)
                done, count = _candidates(texts.parts, done, tiles, firsts, self._ratio, search, first_only, work)
                if count:
                    self._confirm(work.needles[:count], work.units[:count], texts, search)
                    had_candidates[work.units[:count]] = True
                # Where candidates abound, a repeated unit is worth finding: it can do no better than its original.
                if done < len(texts) and copies is None and not len(search.own):
                    copies, originals = repeats(texts.only(np.asarray(is_sought)))
                    texts = texts.only(np.bincount(copies, minlength=len(texts)) == 0)
            texts = texts.only(had_candidates) if first_only else texts
        if search.for_reference and copies is not None:
            search.scores[copies], search.partners[copies] = search.scores[originals], search.partners[originals]
        return search.hits(units)

    def _confirm(self, needles: Array, units: Array, texts: Texts, search: Search) -> None:
        numerator, denominator = self._ratio
        ours, theirs = self._texts.take(needles), texts.take(units)
        total = ours.lengths + theirs.lengths
        allowed = total * (denominator - numerator) // denominator
        distances = cpdist(
            _strings(self._texts, needles),
            _strings(texts, units),
            scorer=Indel.distance,
            score_cutoff=int(allowed.max()),
        )
        close = np.flatnonzero(distances <= allowed)
        _offer_all(search, needles[close], units[close], ((total - distances) / total)[close])


def _strings(texts: Texts, rows: Array) -> Array:
    distinct, positions = np.unique(rows, return_inverse=True)
    return np.array(texts.take(distinct).to_strings(), object)[positions]


@kernel
def _offer_all(search: Search, needles: Array, units: Array, scores: Array) -> None:
    for pair in range(len(scores)):
        offer(search, needles[pair], units[pair], scores[pair])


@kernel
def _set_handicaps(tiles: Tiles, ratio: tuple[int, int], search: Search, handicaps: Array) -> None:
    """How many more common characters each needle needs, at least, than its tile's shortest does at the threshold."""
    threshold = ratio[0] / ratio[1]
    for place in range(len(tiles.needles)):
        length, floor = tiles.lengths[place], 0.0 if search.for_reference else search.scores[tiles.needles[place]]
        for_length = threshold * (length - tiles.lengths[place - place % LANES]) / 2
        for_floor = max(floor - threshold, 0) * length / (2 - floor)
        handicaps[place] = min(int(max(for_length + for_floor - _SLACK, 0)), 127)


@kernel
def _candidates(
    units: Parts,
    start: int,
    tiles: Tiles,
    firsts: Array,
    ratio: tuple[int, int],
    search: Search,
    first_only: bool,
    work: _Work,
) -> tuple[int, int]:
    """List the pairs that might be worth recording, from unit `start` on. Returns where to go on, and their number."""
    (numerator, denominator), (points, starts, ends) = ratio, units
    count, threshold, places = 0, numerator / denominator, len(tiles.needles)
    for unit in range(start, len(starts)):
        if count >= PAIRS_IN_A_ROUND:
            return unit, count
        text = points[starts[unit] : ends[unit]]
        length, total, is_mapped, before = len(text), -1, False, count
        first = firsts[min(length, len(firsts) - 1)]
        if is_settled(search, unit) or length * numerator > tiles.lengths[-1] * (2 * denominator - numerator):
            continue
        for base in range(first - first % LANES, places, LANES):
            shortest = tiles.lengths[unsigned(base)]
            if 2 * length * denominator < numerator * (length + shortest) or (first_only and count > before):
                break
            if total < 0:
                total = count_characters(text, tiles.counter_of, work.counts, work.histogram)
            allowed, handicaps = length - _needed(length + shortest, threshold, 0.0), work.handicaps[base:]
            shortfalls(work.histogram, total, tiles.histograms[base * COUNTERS :], handicaps, work.sums)
            lanes = lanes_at_most(work.sums, min(max(allowed, 0), 255))
            while lanes and base + lowest_bit(lanes) < places:
                lane, lanes = lowest_bit(lanes), lanes & lanes - unsigned(1)
                needle, other_length = tiles.needles[base + lane], tiles.lengths[base + lane]
                needed = _needed(length + other_length, threshold, to_beat(search, needle, unit))
                if min(length - np.uint8(work.sums[lane] - handicaps[lane]), other_length) < needed:
                    continue
                if not is_mapped:
                    is_mapped = True
                    map_trigrams(text, work.trigrams, is_mapped)
                other = tiles.texts[0][tiles.texts[1][needle] : tiles.texts[2][needle]]
                if trigrams_allow(other, length, work.trigrams, needed):
                    work.needles[count], work.units[count] = needle, unit
                    count += 1
                    if first_only:
                        break
        if is_mapped:
            map_trigrams(text, work.trigrams, not is_mapped)
    return len(starts), count


@kernel
def _needed(total: int, threshold: float, floor: float) -> int:
    """The common characters that reach the threshold and beat `floor`."""
    return int(max(floor * total / 2 + _SLACK, threshold * total / 2 - _SLACK)) + 1
