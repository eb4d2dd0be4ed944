"""Indel similarity, which is 2 × LCS / (sum of lengths), without comparing all pairs.

Bounds rule out nearly every pair with no loss, and rapidfuzz scores the pairs that remain.
"""

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from mi_kh_tulu.arrays import Array, kernel, scratch
from mi_kh_tulu.leaks.batch import NOBODY, Matches, Reference, Search
from mi_kh_tulu.leaks.matchers import bounds
from mi_kh_tulu.leaks.matchers.bounds import COUNTERS, LANES, Side, map_trigrams, shortfalls, trigrams_allow
from mi_kh_tulu.text import Forms, Texts, repeats

CANDIDATES_AT_ONCE = 1 << 16
_SLACK = 1e-7
"""Far above the rounding error of a score times a length, and far below the step between two such products."""


class NearMatcher:
    def __init__(self, forms: Forms, side: int, ratio: tuple[int, int]) -> None:
        self._side, self._ratio = side, ratio
        self._counter_of = bounds.balanced_counters(forms.key)
        self._evaluation = bounds.measure(forms.key, forms.key.lengths > 0, self._counter_of)

    def match(self, reference: Reference, search: Search) -> Matches:
        keys = reference.forms[self._side].key
        keys = keys.only(search.floor < 1) if search.for_reference else keys
        wanted, (copies, originals) = keys.lengths > 0, repeats(keys)
        wanted[copies] = False
        batch = bounds.measure(keys, wanted, self._counter_of)
        if not search.for_reference:
            return self._search(self._evaluation.subset(search.floor[self._evaluation.rows] < 1), batch, search)
        found = self._search(batch, self._evaluation, search)
        found.scores[copies], found.partners[copies] = found.scores[originals], found.partners[originals]
        return found

    def _search(self, seekers: Side, others: Side, search: Search) -> Matches:
        found, tiles = Matches.none(search), bounds.tiled(others, self._ratio)
        own = np.full(len(search.floor), NOBODY) if search.for_reference else search.own
        room = CANDIDATES_AT_ONCE + len(others.rows)
        pairs = scratch(room, np.int64), scratch(room, np.int64)
        work = np.zeros(LANES, np.uint8), np.zeros(bounds.TRIGRAM_SLOTS, np.uint32)
        # Scoring each row's most promising candidate first gives a floor that few of its other candidates reach.
        for best_only in (True, False):
            unsettled, done = np.zeros(len(search.floor), np.bool_), 0
            while done < len(seekers.rows):
                done, count = _candidates(seekers, done, others, tiles, self._ratio, found, own, best_only, work, pairs)
                self._confirm(pairs[0][:count], Texts(*seekers.texts), pairs[1][:count], Texts(*others.texts), found)
                unsettled[pairs[0][:count]] = True
            if search.for_reference:
                unsettled &= found.partners == NOBODY
            seekers = seekers.subset(unsettled[seekers.rows])
        return found

    def _confirm(self, rows: Array, keys: Texts, partners: Array, other_keys: Texts, found: Matches) -> None:
        if not len(rows):
            return
        numerator, denominator = self._ratio
        total = keys.lengths[rows] + other_keys.lengths[partners]
        allowed = total * (denominator - numerator) // denominator
        distances = cpdist(
            _strings(keys, rows), _strings(other_keys, partners), scorer=Indel.distance, score_cutoff=int(allowed.max())
        )
        close = np.flatnonzero(distances <= allowed)
        rows, partners, scores = rows[close], partners[close], ((total - distances) / total)[close]
        order = np.lexsort((partners, -scores, rows))
        best = order[np.diff(rows[order], prepend=-1) != 0]
        rows, partners, scores = rows[best], partners[best], scores[best]
        better = (scores > found.scores[rows]) | (scores == found.scores[rows]) & (partners < found.partners[rows])
        found.scores[rows[better]], found.partners[rows[better]] = scores[better], partners[better]


def _strings(texts: Texts, rows: Array) -> Array:
    distinct, positions = np.unique(rows, return_inverse=True)
    return np.array(texts.take(distinct).to_strings(), object)[positions]


@kernel
def _candidates(
    seekers: Side,
    start: int,
    others: Side,
    tiles: Array,
    ratio: tuple[int, int],
    found: Matches,
    own: Array,
    best_only: bool,
    work: tuple[Array, Array],
    pairs: tuple[Array, Array],
) -> tuple[int, int]:
    """List the pairs that might beat `found`, from seeker `start` on. Returns where to go on, and their number."""
    (numerator, denominator), (sums, trigrams) = ratio, work
    (points, starts, ends), (other_points, other_starts, other_ends) = seekers.texts, others.texts
    count, first, threshold = 0, 0, numerator / denominator
    for seeker in range(start, len(seekers.rows)):
        if count >= CANDIDATES_AT_ONCE:
            return seeker, count
        row, length = seekers.rows[seeker], seekers.lengths[seeker]
        text, histogram = points[starts[row] : ends[row]], seekers.histograms[row]
        floor, holder, is_mapped, has_pick, total = found.scores[row], found.partners[row], False, False, 0
        for counter in range(COUNTERS):
            total += histogram[counter]
        while first < len(others.rows) and others.lengths[first] * (2 * denominator - numerator) < length * numerator:
            first += 1
        for base in range(first - first % LANES, len(others.rows), LANES):
            shortest, tile = others.lengths[base], tiles[base * (COUNTERS + 1) :]
            if 2 * length * denominator < numerator * (length + shortest):
                break
            allowed = length - _needed(length + shortest, threshold, floor, holder)
            if shortfalls(histogram, total, tile, sums) > allowed:
                continue
            for lane in range(min(LANES, len(others.rows) - base)):
                if sums[lane] > allowed:
                    continue
                other, other_length = others.rows[base + lane], others.lengths[base + lane]
                common = min(length - np.uint8(sums[lane] - tile[COUNTERS * LANES + lane]), other_length)
                needed = _needed(length + other_length, threshold, floor, holder if other < holder else NOBODY)
                if common < needed or other == own[row] or other == holder:
                    continue
                if not is_mapped:
                    is_mapped = True
                    map_trigrams(text, trigrams, is_mapped)
                other_text = other_points[other_starts[other] : other_ends[other]]
                if not trigrams_allow(other_text, length, trigrams, needed):
                    continue
                count += not has_pick
                pairs[0][count - 1], pairs[1][count - 1] = row, other
                if best_only:
                    floor, has_pick = 2 * common / (length + other_length), True
        if is_mapped:
            map_trigrams(text, trigrams, not is_mapped)
    return len(seekers.rows), count


@kernel
def _needed(total: int, threshold: float, floor: float, holder: int) -> int:
    """The common characters that reach the threshold and beat `floor`, or tie with it if someone holds it."""
    to_beat = floor * total / 2 + (_SLACK if holder == NOBODY else -_SLACK)
    return int(max(to_beat, threshold * total / 2 - _SLACK)) + 1
