"""Hashes of code points, eight at a time, and a bit filter for them. They only ever rule out."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.texts import Parts, Texts
from mi_kh_tulu.vectors import CHUNK, chunk_sum, unlike_lanes

MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_BITS_PER_HASH, _MORE_BITS_FOR_FEW, _FEW = 8, 32, 1 << 19


def digests(texts: Texts) -> Array:
    result = scratch(len(texts), np.uint64)
    _digest_each(texts.parts, result)
    return result


def glimpses(texts: Texts) -> Array:
    """Quick hashes of words, by their length and five of their code points. No word may be empty."""
    result = scratch(len(texts), np.uint32)
    _glimpse_each(texts.parts, result)
    return result


def empty_sieve(hashes: int) -> Array:
    """Room for this many hashes. A few strangers in a hundred get through a large sieve, and far fewer a small one."""
    bits = hashes * _BITS_PER_HASH + min(hashes, _FEW) * _MORE_BITS_FOR_FEW
    return np.zeros(1 << max(bits // 64, 64).bit_length(), np.uint64)


@kernel
def _bits(state: np.uint64) -> np.uint64:
    return unsigned(1) << (state >> unsigned(58)) | unsigned(1) << (state >> unsigned(52) & unsigned(63))


@kernel
def admit(sieve: Array, state: np.uint64) -> None:
    sieve[state >> unsigned(28) & unsigned(len(sieve) - 1)] |= _bits(state)


@kernel
def passes(sieve: Array, state: np.uint64) -> bool:
    return not ~sieve[state >> unsigned(28) & unsigned(len(sieve) - 1)] & _bits(state)


@kernel
def mixed(state: np.uint64, points: Array, start: int, count: int) -> np.uint64:
    """The hash `state` with up to `CHUNK` more code points."""
    state += chunk_sum(points, start, count)
    return unsigned((state ^ state >> _HALF) * MIX)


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
        first, last = starts[row], ends[row] - 1
        state, step = last - first, last > first
        for at in (first, first + step, first + last >> 1, last - step, last):
            state = (state << 9) + points[unsigned(at)]
        result[row] = unsigned(state) * MIX >> _HALF
