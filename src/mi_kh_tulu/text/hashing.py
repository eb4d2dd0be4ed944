"""Hashes of code points or of their sketch, eight at a time. They only ever rule out."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.texts import Parts, Texts
from mi_kh_tulu.vectors import CHUNK, chunk_sum, eight_bytes, unlike_lanes

MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_AT_ONCE = 1 << 9


def digests(texts: Texts) -> Array:
    result = scratch(len(texts), np.uint64)
    _digest_each(texts.parts, result)
    return result


def glimpses(texts: Texts) -> Array:
    """Quick hashes of words, by their length and the sketch of their first chunk and last letter. None may be empty."""
    result = scratch(len(texts), np.uint32)
    _glimpse_each(texts.sketched, np.empty(_AT_ONCE, np.uint64), result)
    return result


@kernel
def upper_half(state: np.uint64) -> np.uint32:
    """The bits of a hash that depend on all the others."""
    return np.uint32(state >> _HALF)


@kernel
def slot_for(value: np.uint32 | np.uint64, slots: Array) -> np.uint64:
    """The place in a table of any size for a 32-bit hash, by its high bits."""
    return unsigned(value) * unsigned(len(slots)) >> _HALF


@kernel
def _mixed(state: np.uint64, points: Array, start: int, count: int) -> np.uint64:
    """The hash `state` with up to `CHUNK` more code points."""
    return unsigned(((state ^ state >> _HALF) + chunk_sum(points, start, count)) * MIX)


@kernel
def _stirred(state: np.uint64, eight: np.uint64, count: int) -> np.uint64:
    half = unsigned(4 * min(count, CHUNK))  # A shift by all 64 bits would be undefined.
    state ^= eight & ~(~unsigned(0) << half << half)
    return unsigned((state ^ state >> _HALF) * MIX)


@kernel
def stirred(state: np.uint64, sketch: Array, start: int, count: int) -> np.uint64:
    """The hash `state` with up to `CHUNK` more bytes of a sketch."""
    return _stirred(state, eight_bytes(sketch, start), count)


@kernel
def digest(points: Array, start: int, end: int) -> np.uint64:
    """No word of up to two chunks takes a branch."""
    state = _mixed(unsigned(end - start), points, start, min(end - start, CHUNK))
    while True:
        start += CHUNK
        state = _mixed(state, points, start, min(end - start, CHUNK))
        if end - start <= CHUNK:
            return state


@kernel
def same(first: Array, first_start: int, second: Array, second_start: int, length: int) -> bool:
    done = 0
    while not unlike_lanes(first, second, first_start + done, second_start + done, min(length - done, CHUNK)):
        done += CHUNK
        if done >= length:
            return True
    return False


@kernel
def _digest_each(texts: Parts, result: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        result[row] = digest(points, starts[row], ends[row])


@kernel
def _glimpse_each(texts: Parts, heads: Array, result: Array) -> None:
    """In separate loops, so that the arithmetic is vectorised."""
    for first in range(0, len(result), len(heads)):
        starts, ends, some = texts[1][first:], texts[2][first:], result[first : first + len(heads)]
        for at in range(len(some)):
            heads[at], some[at] = eight_bytes(texts[0], starts[at]), texts[0][unsigned(ends[at] - 1)]
        for at in range(len(some)):
            length = ends[at] - starts[at]
            some[at] = upper_half(_stirred(unsigned(length << 8 | some[at]) * MIX, heads[at], length))
