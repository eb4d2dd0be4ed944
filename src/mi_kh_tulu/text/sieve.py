"""A bit filter for 32-bit hashes. Those that were admitted always pass, and few others do."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.hashing import slot_for
from mi_kh_tulu.vectors import BYTES, bytes_within, lowest_bit

_BITS_PER_HASH, _MORE_BITS_FOR_FEW, _FEW = 8, 40, 1 << 18
_AT_ONCE = 1 << 11


def empty_sieve(hashes: int) -> Array:
    """Room for this many hashes. A few strangers in a hundred get through a large sieve, and far fewer a small one."""
    bits = hashes * _BITS_PER_HASH + min(hashes, _FEW) * _MORE_BITS_FOR_FEW
    return np.zeros(max(bits // 32, 256), np.uint32)


def passing(sieve: Array, hashes: Array) -> Array:
    """The places of those that pass."""
    places = scratch(len(hashes), np.int64)  # The part that is not used is never touched.
    return places[: _sift(sieve, hashes, np.empty(_AT_ONCE, np.uint32), np.zeros(_AT_ONCE, np.uint8), places)]


@kernel
def _bits(value: np.uint32) -> np.uint32:
    return np.uint32(np.uint32(1 << (value & 31)) | np.uint32(1 << (value >> 5 & 31)))


@kernel
def admit(sieve: Array, value: np.uint32) -> None:
    sieve[slot_for(value, sieve)] |= _bits(value)


@kernel
def passes(sieve: Array, value: np.uint32) -> bool:
    return not np.uint32(~sieve[slot_for(value, sieve)] & _bits(value))


@kernel
def admit_all(sieve: Array, hashes: Array) -> None:
    for value in hashes:
        admit(sieve, value)


@kernel
def _sift(sieve: Array, hashes: Array, slots: Array, flags: Array, places: Array) -> int:
    """In separate loops, so that the test is vectorised and only those that pass cost a branch."""
    count = 0
    for first in range(0, len(hashes), len(slots)):
        some = hashes[first : first + len(slots)]
        for at in range(len(some)):
            slots[at] = sieve[slot_for(some[at], sieve)]
        for at in range(len(some)):
            flags[at] = not np.uint32(~slots[at] & _bits(some[at]))
        flags[len(some) :] = 0
        for start in range(0, len(some), BYTES):
            passed = bytes_within(flags, start, 1, 1)
            while passed:
                places[unsigned(count)] = first + start + lowest_bit(passed)
                passed, count = passed & passed - 1, count + 1
    return count
