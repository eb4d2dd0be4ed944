"""Passes over raw bytes, written so that the compiler vectorises them."""

import numpy as np

from mi_kh_tulu.arrays import Array, byte_or_zero, kernel, unsigned
from mi_kh_tulu.vectors import BYTES, bytes_within, count_bits, lowest_bit


def places_of(data: Array, byte: int, other: int | None = None) -> Array:
    """Where one byte, or either of two, occurs."""
    bytes_sought = np.uint8(byte), np.uint8(byte if other is None else other)
    places = np.empty(_count(data, *bytes_sought) + 1, np.int64)
    if len(places) > 1:
        _find(data, *bytes_sought, places)
    return places[:-1]


def count_of(data: Array, byte: int) -> int:
    return _count(data, np.uint8(byte), np.uint8(byte))


@kernel
def _either(data: Array, start: int, byte: np.uint8, other: np.uint8) -> int:
    return int(bytes_within(data, start, byte, byte) | bytes_within(data, start, other, other))


@kernel
def _count(data: Array, byte: np.uint8, other: np.uint8) -> int:
    count, whole = 0, len(data) - len(data) % BYTES
    for start in range(0, whole, BYTES):
        count += count_bits(_either(data, start, byte, other))
    for at in range(whole, len(data)):
        count += (data[at] == byte) | (data[at] == other)
    return count


@kernel
def _find(data: Array, byte: np.uint8, other: np.uint8, places: Array) -> None:
    """`places` has room for one too many."""
    count, whole = 0, len(data) - len(data) % BYTES
    for start in range(0, whole, BYTES):
        found = _either(data, start, byte, other)
        while found:
            places[unsigned(count)], found, count = start + lowest_bit(found), found & found - 1, count + 1
    for at in range(whole, len(data)):
        places[count] = at
        count += (data[at] == byte) | (data[at] == other)


@kernel
def _is_misplaced(third_last: int, second_last: int, last: int, byte: int) -> bool:
    """Whether a byte cannot follow the three before it. Without branches, so that the loop is vectorised."""
    must_continue = (last >= 0xC0) | (second_last >= 0xE0) | (third_last >= 0xF0)
    return (
        (must_continue != ((byte >= 0x80) & (byte < 0xC0)))
        | (byte == 0xC0)
        | (byte == 0xC1)
        | (byte > 0xF4)
        | ((last == 0xE0) & (byte < 0xA0))
        | ((last == 0xED) & (byte >= 0xA0))
        | ((last == 0xF0) & (byte < 0x90))
        | ((last == 0xF4) & (byte >= 0x90))
    )


@kernel
def is_utf8(data: Array) -> bool:
    """Several times faster than Arrow's check on Indic scripts."""
    is_wrong = False
    third_last, second_last, last, current = data, data[1:], data[2:], data[3:]
    for at in range(len(current)):
        is_wrong |= _is_misplaced(third_last[at], second_last[at], last[at], current[at])
    for at in (0, 1, 2, len(data)):
        is_wrong |= _is_misplaced(
            byte_or_zero(data, at - 3),
            byte_or_zero(data, at - 2),
            byte_or_zero(data, at - 1),
            byte_or_zero(data, at),
        )
    return not is_wrong
