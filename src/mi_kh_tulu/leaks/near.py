"""Indel similarity, which is 2 × LCS / (sum of lengths), without comparing all pairs.

Two strings cannot have more characters in common than their histograms do. That bound rules out nearly every
pair with no loss, 64 pairs at a time; rapidfuzz scores the pairs that remain.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from mi_kh_tulu.arrays import Array, kernel, ranges, scratch, unsigned
from mi_kh_tulu.leaks.batch import NOBODY, Matches, Reference, Search
from mi_kh_tulu.text.forms import Forms
from mi_kh_tulu.text.lexicon import repeats
from mi_kh_tulu.text.texts import Parts, Texts

COUNTERS = 32
LANES = 64
CANDIDATES_AT_ONCE = 1 << 16
_POINT_MASK = 0xFFFF
_SAMPLED_ROWS = 5000


class Side(NamedTuple):
    """Rows in order of length, with their histograms."""

    rows: Array
    lengths: Array
    histograms: Array


class NearMatcher:
    def __init__(self, forms: Forms, side: int, ratio: tuple[int, int]) -> None:
        self._side, self._ratio, self._keys = side, ratio, forms.key
        self._counter_of = _balanced_counters(self._keys)
        self._evaluation = self._measure(self._keys, self._keys.lengths > 0)

    def match(self, reference: Reference, search: Search) -> Matches:
        keys = reference.forms[self._side].key
        wanted = keys.lengths > 0
        copies, originals = repeats(keys.only(search.floor < 1) if search.for_reference else keys)
        wanted[copies] = False
        if search.for_reference:
            seekers = self._measure(keys, wanted & (search.floor < 1))
            found = self._search(seekers, keys, self._evaluation, self._keys, search)
            found.scores[copies], found.partners[copies] = found.scores[originals], found.partners[originals]
            return found
        seekers = _subset(self._evaluation, search.floor[self._evaluation.rows] < 1)
        return self._search(seekers, self._keys, self._measure(keys, wanted), keys, search)

    def _measure(self, keys: Texts, wanted: Array) -> Side:
        rows, lengths = np.flatnonzero(wanted), keys.lengths
        narrow = np.min_scalar_type(lengths.max(initial=0))  # NumPy sorts narrow integers in linear time.
        rows = rows[np.argsort(lengths[rows].astype(narrow), kind="stable")]
        histograms = scratch(len(keys) * COUNTERS, np.uint8).reshape(-1, COUNTERS)
        _count(keys.only(wanted).parts, self._counter_of, histograms, np.zeros(COUNTERS, np.uint32))
        return Side(rows, lengths[rows], histograms)

    def _search(self, seekers: Side, keys: Texts, others: Side, other_keys: Texts, search: Search) -> Matches:
        found = Matches.none(search)
        own = np.full(len(keys), NOBODY) if search.for_reference else search.own
        tiles = scratch(-(-len(others.rows) // LANES) * (COUNTERS + 1) * LANES, np.uint8)
        _lay_out(others, self._ratio, tiles)
        room = CANDIDATES_AT_ONCE + len(others.rows)
        pairs, sums = (scratch(room, np.int64), scratch(room, np.int64)), np.zeros(LANES, np.uint8)
        # Scoring each row's most promising candidate first gives a floor that few of its other candidates reach.
        for best_only in (True, False):
            rivals, done = np.zeros(len(keys), np.int64), 0
            while done < len(seekers.rows):
                done, count = _candidates(
                    seekers, done, others, tiles, self._ratio, (found.scores, found.partners), own, best_only, sums,
                    pairs, rivals,
                )  # fmt: skip
                self._confirm(pairs[0][:count], keys, pairs[1][:count], other_keys, found)
            unsettled = (rivals > 1) & ~(search.for_reference & (found.partners != NOBODY))
            seekers = _subset(seekers, unsettled[seekers.rows])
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


def _subset(side: Side, wanted: Array) -> Side:
    return Side(side.rows[wanted], side.lengths[wanted], side.histograms)


def _strings(texts: Texts, rows: Array) -> Array:
    distinct, positions = np.unique(rows, return_inverse=True)
    return np.array(texts.take(distinct).to_strings(), object)[positions]


def _balanced_counters(keys: Texts) -> Array:
    """Share the counters among the characters so that each counts about as often as any other."""
    sample = keys.take(np.arange(0, len(keys), len(keys) // _SAMPLED_ROWS + 1))
    frequencies = np.bincount(sample.points[ranges(sample.starts, sample.lengths)] & _POINT_MASK)
    counter_of, loads = (np.arange(_POINT_MASK + 1) % COUNTERS).astype(np.uint8), [0] * COUNTERS
    for point in np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)].tolist():
        counter_of[point] = counter = loads.index(min(loads))
        loads[counter] += int(frequencies[point])
    return counter_of


@kernel
def _count(texts: Parts, counter_of: Array, histograms: Array, counts: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        for at in range(starts[row], ends[row]):
            counts[counter_of[points[unsigned(at)] & _POINT_MASK]] += 1
        for counter in range(COUNTERS):
            histograms[row, counter] = min(counts[counter], 255)  # Clipping only makes two rows look more alike.
            counts[counter] = 0


@kernel
def _lay_out(side: Side, ratio: tuple[int, int], tiles: Array) -> None:
    """Store histograms counter by counter, `LANES` rows to a tile.

    A last line holds how many more common characters each row needs than the tile's shortest row does.
    """
    rows, lengths, histograms = side
    for place in range(len(tiles) // (COUNTERS + 1)):
        lane, real = place % LANES, min(place, len(rows) - 1)
        tile = tiles[(place - lane) * (COUNTERS + 1) :]
        for counter in range(COUNTERS):
            tile[unsigned(counter * LANES + lane)] = histograms[unsigned(rows[real]), counter]
        tile[COUNTERS * LANES + lane] = (lengths[real] - lengths[place - lane]) * ratio[0] // (2 * ratio[1]) & 255


@kernel
def _shortfalls(histogram: Array, total: int, tile: Array, sums: Array) -> int:
    """For each lane, the characters of `histogram` that it lacks, plus its last line. Returns the least.

    Bytes wrap around, which can only make a shortfall look smaller.
    """
    least = np.uint8(255)
    for lane in range(LANES):
        shortfall = np.uint8(total + tile[COUNTERS * LANES + lane])
        for counter in range(COUNTERS):
            shortfall = np.uint8(shortfall - min(histogram[counter], tile[counter * LANES + lane]))
        sums[lane] = shortfall
        least = min(least, shortfall)
    return int(least)


@kernel
def _candidates(
    seekers: Side,
    start: int,
    others: Side,
    tiles: Array,
    ratio: tuple[int, int],
    found: tuple[Array, Array],
    own: Array,
    best_only: bool,
    sums: Array,
    pairs: tuple[Array, Array],
    rivals: Array,
) -> tuple[int, int]:
    """List the pairs that might beat `found`, from seeker `start` on. Returns where to go on, and their number."""
    (numerator, denominator), (other_rows, other_lengths, _) = ratio, others
    count = first = 0
    for seeker in range(start, len(seekers.rows)):
        if count >= CANDIDATES_AT_ONCE:
            return seeker, count
        row, length = seekers.rows[seeker], seekers.lengths[seeker]
        histogram, floor, holder, best = seekers.histograms[row], found[0][row], found[1][row], 0.0
        total = 0
        for counter in range(COUNTERS):
            total += histogram[counter]
        while first < len(other_rows) and other_lengths[first] * (2 * denominator - numerator) < length * numerator:
            first += 1
        for base in range(first - first % LANES, len(other_rows), LANES):
            shortest = other_lengths[base]
            if 2 * length * denominator < numerator * (length + shortest):
                break
            # Rounded in the pair's favour: the exact tests follow.
            allowed = length - max(floor, numerator / denominator) * (length + shortest) / 2 + 1e-6
            tile = tiles[base * (COUNTERS + 1) :]
            if _shortfalls(histogram, total, tile, sums) > allowed:
                continue
            for lane in range(min(LANES, len(other_rows) - base)):
                if sums[lane] > allowed:
                    continue
                other, other_length = other_rows[base + lane], other_lengths[base + lane]
                common = min(length - np.uint8(sums[lane] - tile[COUNTERS * LANES + lane]), other_length)
                if 2 * common * denominator < numerator * (length + other_length) or other == own[row]:
                    continue
                bound = 2 * common / (length + other_length)
                if bound < floor or (bound == floor and other >= holder):
                    continue
                rivals[row] += 1
                if not best_only or rivals[row] == 1:
                    count += 1
                elif bound < best or (bound == best and other > pairs[1][count - 1]):
                    continue
                pairs[0][count - 1], pairs[1][count - 1], best = row, other, bound
    return len(seekers.rows), count
