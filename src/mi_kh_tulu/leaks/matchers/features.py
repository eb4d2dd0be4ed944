"""A bound on the longest common subsequence: the features of a needle that a unit lacks cannot be in it.

Each lane of a tile has a budget of features that it may lack, kept in binary across bit planes, so a few logical
operations count down all lanes at once. The rarest features go first, and nearly always use up every budget.
"""

from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, unsigned
from mi_kh_tulu.lanes import LANES, WORDS, Lanes, all_lanes, any_lane, load, store
from mi_kh_tulu.leaks.matchers.tiles import BUCKETS, FILLER, STRIDE, Sorted, Tile, fill
from mi_kh_tulu.text import Packed
from mi_kh_tulu.vectors import bits_of, count_bits, lowest_bit

FRACTION = 3
"""Allowances and handicaps have this many bits after the point."""
_PLANES = 40
_LOW_PLANES = 3
_STEP = 1 << _LOW_PLANES
_FEWEST_KEPT = 32


class Features(NamedTuple):
    """Needles in order of length, each with its rarest features, and fillers to make whole steps."""

    needles: Array
    lengths: Array
    features: Array
    offsets: Array

    @classmethod
    def of(cls, texts: Packed, needles: Array, share: float) -> Self:
        """`share` is the part of its features that each keeps."""
        needles = needles[np.argsort(texts.lengths[needles], kind="stable")].astype(np.int32)
        lengths, tile = texts.lengths[needles], Tile.of_this_thread()
        kept = np.minimum(lengths, np.maximum(lengths * share, _FEWEST_KEPT)).astype(np.int32)
        offsets = offsets_of(kept + _STEP - 1 & -_STEP)
        features = np.full(offsets[-1], FILLER, np.uint16)
        for first in range(0, len(needles), LANES):  # Rarity is judged among needles of a like length.
            some, own = texts.take(needles[first : first + LANES]), offsets[first : first + LANES + 1]
            keys = np.empty(len(tile.holders), np.int64)
            keys = keys[: _weigh(tile, some.sketch, Sorted(np.arange(len(some)), some.starts, some.lengths), keys)]
            _deal(tile.holders, np.sort(keys), own[:-1].copy(), own[1:], features)
        return cls(needles, lengths, features, offsets)


class Budgets(NamedTuple):
    """A lane's budget is the needle's allowance less the lane's handicap."""

    handicaps: Array
    planes: Array
    """Those of the handicaps."""
    left: Array
    """Room for the higher planes of what is left of the budgets."""

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(LANES, np.int32), *np.zeros((2, _PLANES, WORDS), np.uint64))


@kernel
def _weigh(tile: Tile, sketch: Array, order: Sorted, keys: Array) -> int:
    """List the features of these texts in the low bits of keys that sort rare and then late occurrences first."""
    fill(tile, sketch, order, 0)
    count = 0
    for bucket in range(BUCKETS):
        for feature in range(bucket, tile.heights[bucket] * STRIDE, STRIDE):
            holders = 0
            for word in range(WORDS):
                holders += count_bits(tile.holders[feature, word])
            keys[count], count = holders << 16 | ~feature & 0xFFFF, count + 1
    return count


@kernel
def _deal(holders: Array, keys: Array, places: Array, ends: Array, features: Array) -> None:
    for key in keys:
        feature = ~key & 0xFFFF
        for word in range(WORDS):
            lanes = holders[feature, word]
            while lanes:
                lane, lanes = 64 * word + lowest_bit(lanes), lanes & lanes - unsigned(1)
                if places[lane] < ends[lane]:
                    features[places[lane]] = feature
                    places[lane] += 1


@kernel
def set_handicaps(budgets: Budgets) -> int:
    """Turn them into planes. Returns all their bits together."""
    bits = np.int32(0)
    for lane in range(LANES):
        bits |= budgets.handicaps[lane]
    budgets.planes[:] = 0
    for plane in range(31):
        for word in range(WORDS if bits >> plane & 1 else 0):
            budgets.planes[plane, word] = bits_of(budgets.handicaps, 64 * word, plane)
    return int(bits)


@kernel
def _add(first: Lanes, second: Lanes, third: Lanes) -> tuple[Lanes, Lanes]:
    """The sum's lower and higher bit. Adding two bits to a plane takes one from it for each that is not set."""
    odd = first ^ second
    return odd ^ third, first ^ odd & (first ^ third)


@kernel
def _add_four(holders: Array, features: Array, at: int, ones: Lanes, twos: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    ones, first = _add(load(holders, features[unsigned(at)]), load(holders, features[unsigned(at + 1)]), ones)
    ones, second = _add(load(holders, features[unsigned(at + 2)]), load(holders, features[unsigned(at + 3)]), ones)
    twos, carry = _add(first, second, twos)
    return ones, twos, carry


@kernel
def _subtract(allowance: int, planes: Array, plane: int, carry: Lanes) -> tuple[Lanes, Lanes]:
    return _add(all_lanes(allowance >> plane & 1), ~load(planes, plane), carry)


@kernel
def within_budget(
    holders: Array, features: Array, start: int, end: int, allowance: int, bits: int, budgets: Budgets, left: Lanes
) -> Lanes:
    """Those of the lanes that are left which lack no more of these features than their budget.

    `bits` are those of all the handicaps together.
    """
    carry, depth = all_lanes(1), FRACTION + _LOW_PLANES
    for plane in range(FRACTION):
        _, carry = _subtract(allowance, budgets.planes, plane, carry)
    ones, carry = _subtract(allowance, budgets.planes, FRACTION, carry)
    twos, carry = _subtract(allowance, budgets.planes, FRACTION + 1, carry)
    fours, carry = _subtract(allowance, budgets.planes, FRACTION + 2, carry)
    while (allowance | bits) >> depth:
        high, carry = _subtract(allowance, budgets.planes, depth, carry)
        store(budgets.left, depth, high)
        depth += 1
    left = left & carry
    for at in range(start, end, _STEP):
        ones, twos, first = _add_four(holders, features, at, ones, twos)
        ones, twos, second = _add_four(holders, features, at + 4, ones, twos)
        fours, carry = _add(first, second, fours)
        for plane in range(FRACTION + _LOW_PLANES, depth):
            high = load(budgets.left, plane)
            store(budgets.left, plane, high ^ ~carry)
            carry = carry | high
        left = left & carry
        if not any_lane(left):
            break
    return left
