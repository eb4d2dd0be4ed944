"""Hashes of code points, eight at a time. They only ever rule out."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.texts import Parts, Texts
from mi_kh_tulu.vectors import CHUNK, chunk_sum, last_bytes, unlike_lanes

MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def digests(texts: Texts) -> Array:
    result = scratch(len(texts), np.uint64)
    _digest_each(texts.parts, result)
    return result


def glimpses(texts: Texts) -> Array:
    """Quick hashes of words, by their length, their first chunk and their last code point. No word may be empty."""
    result = scratch(len(texts), np.uint32)
    _glimpse_each(texts.parts, result)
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
def mixed(state: np.uint64, points: Array, start: int, count: int) -> np.uint64:
    """The hash `state` with up to `CHUNK` more code points."""
    return unsigned(((state ^ state >> _HALF) + chunk_sum(points, start, count)) * MIX)


@kernel
def glimpse(points: Array, start: int, count: int, more: int) -> np.uint32:
    """A quick hash of up to `CHUNK` code points and a number. Last bytes tell the letters of a script apart."""
    letters = last_bytes(points, start, count)
    return upper_half(unsigned((letters ^ letters >> _HALF) + unsigned(more)) * MIX)


@kernel
def digest(points: Array, start: int, end: int) -> np.uint64:
    """No word of up to two chunks takes a branch."""
    state = mixed(unsigned(end - start), points, start, min(end - start, CHUNK))
    while True:
        start += CHUNK
        state = mixed(state, points, start, min(end - start, CHUNK))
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
def _glimpse_each(texts: Parts, result: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        length = ends[row] - starts[row]
        result[row] = glimpse(points, starts[row], length, (length << 24) + (points[unsigned(ends[row] - 1)] << 8))
