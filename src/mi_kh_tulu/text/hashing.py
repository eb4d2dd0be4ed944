"""Hashes of code points, eight at a time, and a bit filter for them. They only ever rule out."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.texts import Parts, Texts

CHUNK = 8
"""Most words end within one chunk, and masking it costs less than a loop that ends at an unpredictable place."""
MIX = np.uint64(0x9E3779B97F4A7C15)
_WEIGHTS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93, 0xCA5A826395121157], np.uint64)
_MASKS = (np.tri(CHUNK + 1, CHUNK, -1, np.uint32) * np.uint32(0xFFFFFFFF)).view(np.uint64).ravel()
_HALF = np.uint64(32)
_BITS_PER_HASH = 64


def digests(texts: Texts) -> Array:
    result = scratch(len(texts), np.uint64)
    _digest_each(texts.parts, result)
    return result


def empty_sieve(hashes: int) -> Array:
    """Room for this many hashes, of which about one stranger in a hundred gets through."""
    return np.zeros(1 << min(max(hashes * _BITS_PER_HASH // 64, 64).bit_length(), 22), np.uint64)


@kernel
def admit(sieve: Array, state: np.uint64) -> None:
    sieve[state >> _HALF & unsigned(len(sieve) - 1)] |= unsigned(1) << (state >> unsigned(58))


@kernel
def passes(sieve: Array, state: np.uint64) -> bool:
    return bool(sieve[state >> _HALF & unsigned(len(sieve) - 1)] >> (state >> unsigned(58)) & unsigned(1))


@kernel
def _two_points(points: Array, at: int) -> np.uint64:
    return unsigned(points[unsigned(at)]) | unsigned(points[unsigned(at + 1)]) << _HALF  # One load.


@kernel
def mixed(state: np.uint64, points: Array, start: int, count: int) -> np.uint64:
    """The hash `state` with up to `CHUNK` more code points."""
    if start + CHUNK <= len(points):
        for pair in range(CHUNK // 2):
            state += (_two_points(points, start + 2 * pair) & _MASKS[unsigned(4 * count + pair)]) * _WEIGHTS[pair]
    else:
        for at in range(count):
            state += (unsigned(points[start + at]) << unsigned(32 * (at & 1))) * _WEIGHTS[at >> 1]
    return (state ^ state >> _HALF) * MIX


@kernel
def digest(points: Array, start: int, end: int) -> np.uint64:
    state = MIX
    while end - start > CHUNK:
        state = mixed(state, points, start, CHUNK)
        start += CHUNK
    return mixed(state, points, start, end - start)


@kernel
def same(first: Array, first_start: int, second: Array, second_start: int, length: int) -> bool:
    difference, done = unsigned(0), 0
    if first_start + CHUNK <= len(first) and second_start + CHUNK <= len(second):
        done = min(length, CHUNK)
        for pair in range(CHUNK // 2):
            unlike = _two_points(first, first_start + 2 * pair) ^ _two_points(second, second_start + 2 * pair)
            difference |= unlike & _MASKS[unsigned(4 * done + pair)]
    while done < length and not difference:
        difference = unsigned(first[unsigned(first_start + done)] ^ second[unsigned(second_start + done)])
        done += 1
    return not difference


@kernel
def _digest_each(texts: Parts, result: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        result[row] = digest(points, starts[row], ends[row])
