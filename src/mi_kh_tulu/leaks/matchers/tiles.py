"""A bound on the longest common subsequence: the characters of a unit that a needle lacks cannot be in it.

A tile says, for each feature, which of `LANES` needles have it. Each lane has a budget of features that it may lack,
kept in binary across bit planes, so a few logical operations count down all lanes at once. Features that share a
number only make texts look more alike.
"""

import threading
from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, unsigned
from mi_kh_tulu.lanes import LANES, WORDS, Lanes, any_lane, load, store
from mi_kh_tulu.leaks.matchers.features import FEATURES, FILLER, STEP, Sorted, features_of
from mi_kh_tulu.text import Packed
from mi_kh_tulu.vectors import bits_of

PLANES = 32
_SIGN = PLANES - 1
_LOW_PLANES = 3
"""They take in one step of features."""
_thread = threading.local()


class Tiles(NamedTuple):
    """Needles in order of length, `LANES` to a tile."""

    needles: Array
    lengths: Array
    features: Array
    holders: Array
    """For each feature, the lanes that have it."""
    offsets: Array
    """The first feature of each tile."""

    @classmethod
    def of(cls, texts: Packed, needles: Array) -> Self:
        needles = needles[np.argsort(texts.lengths[needles], kind="stable")].astype(np.int32)
        table, listed = _aligned_table(), np.empty(FEATURES, np.uint16)
        features, holders = [listed[:0]], [table[:0]]
        for first in range(0, len(needles), LANES):
            tile = texts.take(needles[first : first + LANES])
            own = features_of(tile, Sorted(np.arange(len(tile)), tile.starts, tile.lengths))
            features.append(listed[: _enter(*own, table, listed)].copy())
            holders.append(table[features[-1]])
            table[features[-1]] = 0
        offsets = offsets_of(np.array(list(map(len, features[1:])), np.int64))
        return cls(needles, texts.lengths[needles], np.concatenate(features), np.concatenate(holders), offsets)


def empty_table() -> Array:
    """Room to spread one tile out, by feature. It is this thread's own, to be left empty."""
    if not hasattr(_thread, "table"):
        _thread.table = _aligned_table()
    return np.asarray(_thread.table)


def _aligned_table() -> Array:
    table = np.zeros(FEATURES * WORDS + WORDS, np.uint64)
    aligned = -table.ctypes.data // 8 % WORDS  # So that no row lies in two cache lines.
    return table[aligned : aligned + FEATURES * WORDS].reshape(-1, WORDS)


@kernel
def _enter(features: Array, offsets: Array, table: Array, listed: Array) -> int:
    """Put one text in each lane of the table, and list the distinct features."""
    count = 0
    for lane in range(len(offsets) - 1):
        for feature in features[offsets[lane] : offsets[lane + 1]]:
            if not any_lane(load(table, feature)):
                listed[count] = feature
                count += 1
            table[feature, lane >> 6] |= unsigned(1) << unsigned(lane & 63)
    return count


@kernel
def spread(tiles: Tiles, tile: int, table: Array) -> None:
    for entry in range(tiles.offsets[tile], tiles.offsets[tile + 1]):
        store(table, tiles.features[entry], load(tiles.holders, entry))
    table[FILLER] = ~unsigned(0)


@kernel
def clear(tiles: Tiles, tile: int, table: Array) -> None:
    for feature in tiles.features[tiles.offsets[tile] : tiles.offsets[tile + 1]]:
        for word in range(WORDS):
            table[feature, word] = 0


@kernel
def set_budgets(budgets: Array, planes: Array) -> int:
    """Returns the planes in use. The last has the lanes whose budget is not negative."""
    most, depth = np.int32(0), _LOW_PLANES
    for lane in range(LANES):
        most = max(most, budgets[lane])
    while most >> depth:
        depth += 1
    for word in range(WORDS):
        for plane in range(depth):
            planes[plane, word] = bits_of(budgets, 64 * word, plane)
        planes[_SIGN, word] = ~bits_of(budgets, 64 * word, _SIGN)
    return depth


@kernel
def _add(first: Lanes, second: Lanes, third: Lanes) -> tuple[Lanes, Lanes]:
    """The sum's lower and higher bit. Adding two bits to a plane takes one from it for each that is not set."""
    odd = first ^ second
    return odd ^ third, first & second | odd & third


@kernel
def _add_four(table: Array, features: Array, at: int, ones: Lanes, twos: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    ones, first = _add(load(table, features[unsigned(at)]), load(table, features[unsigned(at + 1)]), ones)
    ones, second = _add(load(table, features[unsigned(at + 2)]), load(table, features[unsigned(at + 3)]), ones)
    twos, carry = _add(first, second, twos)
    return ones, twos, carry


@kernel
def within_budget(table: Array, features: Array, start: int, end: int, planes: Array, depth: int) -> Lanes:
    """The lanes that lack no more of these features than their budget. The last are the rarest, and go first.

    `planes` has room for a working copy after the budgets.
    """
    ones, twos, fours, left = load(planes, 0), load(planes, 1), load(planes, 2), load(planes, _SIGN)
    source = 0
    while end > start:
        end -= STEP
        ones, twos, first = _add_four(table, features, end, ones, twos)
        ones, twos, second = _add_four(table, features, end + 4, ones, twos)
        fours, carry = _add(first, second, fours)
        for plane in range(_LOW_PLANES, depth):
            bits = load(planes, source + plane)
            store(planes, PLANES + plane, bits ^ ~carry)
            carry = carry | bits
        left, source = left & carry, PLANES
        if not any_lane(left):
            break
    return left
