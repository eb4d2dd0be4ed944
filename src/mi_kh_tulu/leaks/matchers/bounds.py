"""Upper bounds on the longest common subsequence of two strings. They only ever rule out pairs that cannot match.

Two strings cannot have more characters in common than their histograms do, which settles nearly every pair, 64 at
a time. Long strings all have much the same histogram, so a second bound asks where their trigrams lie.
"""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, ranges, signed, unsigned
from mi_kh_tulu.text import Parts, Texts
from mi_kh_tulu.vectors import LANES

COUNTERS = 32
TRIGRAM_SLOTS = 1 << 15
_SEGMENTS = 32
_STEP = 16
_POINT_MASK = 0xFFFF
_SAMPLED_ROWS = 5000


class Tiles(NamedTuple):
    """Needles in order of length, and their histograms stored counter by counter, `LANES` needles to a tile."""

    needles: Array
    lengths: Array
    histograms: Array
    counter_of: Array
    texts: Parts


def tiled(texts: Texts, needles: Array) -> Tiles:
    needles = needles[np.argsort(texts.lengths[needles], kind="stable")]
    tiles = Tiles(
        needles, texts.lengths[needles], _room(len(needles)), _balanced_counters(texts.take(needles)), texts.parts
    )
    _lay_out(tiles, np.zeros(COUNTERS, np.uint32), np.zeros(COUNTERS, np.uint8))
    return tiles


def narrowed(tiles: Tiles, places: Array) -> Tiles:
    """With the needles at these places only."""
    fewer = tiles._replace(needles=tiles.needles[places], lengths=tiles.lengths[places], histograms=_room(len(places)))
    _move(tiles.histograms, places, fewer.histograms)
    return fewer


def _room(needles: int) -> Array:
    return np.zeros(-(-needles // LANES) * LANES * COUNTERS, np.uint8)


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
def count_characters(text: Array, counter_of: Array, counts: Array, histogram: Array) -> int:
    """Fill `histogram`, and return its total. `counts` is left as it came, all zero."""
    for at in range(len(text)):
        counts[counter_of[text[at] & _POINT_MASK]] += 1
    total = 0
    for counter in range(COUNTERS):
        histogram[counter] = clipped = min(counts[counter], 255)  # Clipping only makes two texts look more alike.
        total += clipped
        counts[counter] = 0
    return total


@kernel
def _cell(place: int, counter: int) -> int:
    return (place - place % LANES) * COUNTERS + counter * LANES + place % LANES


@kernel
def _move(histograms: Array, places: Array, moved: Array) -> None:
    for place in range(len(places)):
        for counter in range(COUNTERS):
            moved[unsigned(_cell(place, counter))] = histograms[unsigned(_cell(places[place], counter))]


@kernel
def _lay_out(tiles: Tiles, counts: Array, histogram: Array) -> None:
    points, starts, ends = tiles.texts
    for place in range(len(tiles.needles)):
        needle = tiles.needles[place]
        count_characters(points[starts[needle] : ends[needle]], tiles.counter_of, counts, histogram)
        for counter in range(COUNTERS):
            tiles.histograms[_cell(place, counter)] = histogram[counter]


@kernel
def shortfalls(histogram: Array, total: int, tile: Array, handicaps: Array, sums: Array) -> None:
    """For each lane, the characters of `histogram` that it lacks, plus its handicap.

    Bytes wrap around, which can only make a shortfall look smaller.
    """
    for lane in range(LANES):
        shortfall = np.uint8(total + handicaps[lane])
        for counter in range(COUNTERS):
            shortfall = np.uint8(shortfall - min(histogram[counter], tile[counter * LANES + lane]))
        sums[lane] = shortfall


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
