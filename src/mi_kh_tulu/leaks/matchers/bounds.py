"""Upper bounds on the longest common subsequence of two strings. They only ever rule out pairs that cannot match.

Two strings cannot have more characters in common than their histograms do, which settles nearly every pair, 64 at
a time. Long strings all have much the same histogram, so a second bound asks where their trigrams lie.
"""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, ranges, scratch, signed, unsigned
from mi_kh_tulu.text import Parts, Texts

COUNTERS = 32
LANES = 64
TRIGRAM_SLOTS = 1 << 15
_SEGMENTS = 32
_STEP = 16
_POINT_MASK = 0xFFFF
_SAMPLED_ROWS = 5000


class Side(NamedTuple):
    """Some rows of `texts`, in order of length, and the histograms of all."""

    rows: Array
    lengths: Array
    histograms: Array
    texts: Parts

    def subset(self, wanted: Array) -> "Side":
        return Side(self.rows[wanted], self.lengths[wanted], self.histograms, self.texts)


def balanced_counters(keys: Texts) -> Array:
    """Share the counters among the characters so that each counts about as often as any other."""
    sample = keys.take(np.arange(0, len(keys), len(keys) // _SAMPLED_ROWS + 1))
    frequencies = np.bincount(sample.points[ranges(sample.starts, sample.lengths)] & _POINT_MASK)
    counter_of, loads = (np.arange(_POINT_MASK + 1) % COUNTERS).astype(np.uint8), [0] * COUNTERS
    for point in np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)].tolist():
        counter_of[point] = counter = loads.index(min(loads))
        loads[counter] += int(frequencies[point])
    return counter_of


def measure(keys: Texts, wanted: Array, counter_of: Array) -> Side:
    rows, lengths = np.flatnonzero(wanted), keys.lengths
    narrow = np.min_scalar_type(lengths.max(initial=0))  # NumPy sorts narrow integers in linear time.
    rows = rows[np.argsort(lengths[rows].astype(narrow), kind="stable")]
    histograms = scratch(len(keys) * COUNTERS, np.uint8).reshape(-1, COUNTERS)
    _count(keys.only(wanted).parts, counter_of, histograms, np.zeros(COUNTERS, np.uint32))
    return Side(rows, lengths[rows], histograms, keys.parts)


def tiled(side: Side, ratio: tuple[int, int]) -> Array:
    """The histograms stored counter by counter, `LANES` rows to a tile.

    A last line holds how many more common characters each row needs than the tile's shortest row does.
    """
    tiles = scratch(-(-len(side.rows) // LANES) * (COUNTERS + 1) * LANES, np.uint8)
    _lay_out(side, ratio, tiles)
    return tiles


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
    rows, lengths, histograms, _ = side
    for place in range(len(tiles) // (COUNTERS + 1)):
        lane, real = place % LANES, min(place, len(rows) - 1)
        tile = tiles[(place - lane) * (COUNTERS + 1) :]
        for counter in range(COUNTERS):
            tile[unsigned(counter * LANES + lane)] = histograms[unsigned(rows[real]), counter]
        tile[COUNTERS * LANES + lane] = (lengths[real] - lengths[place - lane]) * ratio[0] // (2 * ratio[1]) & 255


@kernel
def shortfalls(histogram: Array, total: int, tile: Array, sums: Array) -> int:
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
def _roll(slot: int, point: int) -> int:
    """The slot of the trigram that ends with `point`, from that of the one before."""
    return (slot << 5 ^ signed(point)) & TRIGRAM_SLOTS - 1


@kernel
def map_trigrams(text: Array, segments: Array, present: bool) -> None:
    """Set a bit in each trigram's slot for each segment of `text` that it ends in, or clear those slots again."""
    bits, slot = _segment_bits(len(text)), 0
    for at in range(len(text)):
        slot = _roll(slot, text[at])
        segments[unsigned(slot)] = (segments[unsigned(slot)] | 1 << (at >> bits)) * present


@kernel
def trigrams_allow(text: Array, mapped_length: int, segments: Array, common: int) -> bool:
    """Whether `text` could have `common` characters in common with the mapped text.

    Each character left over here breaks at most three trigrams, and each left over there at most two. The rest
    occur in both, no further apart than those characters can shift them.
    """
    here, there, bits = len(text) - common, mapped_length - common, _segment_bits(mapped_length)
    may_break, slot = 3 * here + 2 * there + 2, 0  # The first two slots are not of whole trigrams.
    for start in range(0, len(text), _STEP):
        first, last = max(start - here, 0) >> bits, min(start + _STEP - 1 + there >> bits, _SEGMENTS - 1)
        nearby = np.uint32((2 << last) - (1 << min(first, last)))
        for at in range(start, min(start + _STEP, len(text))):
            slot = _roll(slot, text[unsigned(at)])
            may_break -= not segments[unsigned(slot)] & nearby
        if may_break < 0:
            return False
    return True


@kernel
def _segment_bits(length: int) -> int:
    bits = 0
    while length > _SEGMENTS << bits:
        bits += 1
    return bits
