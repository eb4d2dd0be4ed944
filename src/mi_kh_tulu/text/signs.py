"""A quick search of UTF-8 for the signs that tools leave in text, so that `undo` sees few rows."""

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, byte_or_zero, kernel, string_parts

_WINDOW, _STRIDE = 5, 64
_AMPERSAND, _LESS, _MORE, _AT, _HASH, _UNDERSCORE, _BACKSLASH, _SPACE = np.array(list(b"&<>@#_\\ "), np.uint8)


def may_need_undoing(strings: pa.Array) -> Array:
    """A few rows, among them all that `undo` changes."""
    data, offsets = string_parts(strings)
    has_signs = np.zeros(len(strings), np.bool_)
    _mark(data[: offsets[-1]], offsets, has_signs)
    return np.flatnonzero(has_signs)


@kernel
def _within(byte: int, first: int, last: int) -> bool:
    return bool(np.uint8(byte - np.uint8(first)) <= np.uint8(last - first))


@kernel
def _begins_mark(a: int, b: int, c: int) -> bool:
    """An escape, a subword mark, an entity or a tag."""
    may_be_name = (b > _SPACE) | (b == _SPACE) & (_within(c, 0x41, 0x7A) | (c == _HASH) | (c == 0x2F))
    found = (a == _BACKSLASH) | ((a == _AMPERSAND) | (a == _LESS)) & may_be_name | (a == 0xE2) & (b == 0x96)
    found |= (a == b) & ((a == _AT) | (a == _HASH) | (a == _UNDERSCORE) | (a == _MORE))
    return bool(found | (a == _AT) & _within(b, 0x2C, 0x2F) | (a == _UNDERSCORE) & _within(b, 0x41, 0x5A))


@kernel
def _begins_mojibake(a: int, b: int, c: int, d: int, e: int) -> bool:
    """A character that stands for a lead byte, and then one or two that may stand for its tail."""
    is_tail = (c == 0xC2) | (c == 0xC5) | (c == 0xC6) | (c == 0xCB) | (c == 0xE2)
    windows = (a == 0xC3) & is_tail & (_within(b, 0x82, 0xA0) | _within(b, 0xA1, 0xB4) & (e >= 0x80))
    short_mac = _within(a, 0xC2, 0xC5) & ((b == 0xB7) | (b == 0xB8) | (b == 0xBF)) & (c >= 0x80)  # · Ÿ ÿ
    long_mac = (a == 0xE2) & ((c == 0xA1) | (c == 0x9A) | (c == 0x84) | (c == 0xAC)) & (d >= 0x80)  # ‡ ‚ √ ⁄ €
    return bool(windows | short_mac | long_mac)


@kernel
def _is_sign(a: int, b: int, c: int, d: int, e: int) -> bool:
    return _begins_mark(a, b, c) | _begins_mojibake(a, b, c, d, e)


@kernel
def _mark(data: Array, offsets: Array, has_signs: Array) -> None:
    row = 0
    for start in range(offsets[0], len(data), _STRIDE):
        part, found = data[start:], start + _STRIDE + _WINDOW > len(data)
        if not found:
            for at in range(_STRIDE):  # No branches, so it vectorises.
                found |= _is_sign(part[at], part[at + 1], part[at + 2], part[at + 3], part[at + 4])
        for at in range(min(_STRIDE, len(part)) if found else 0):
            b, c = byte_or_zero(part, at + 1), byte_or_zero(part, at + 2)
            if _is_sign(part[at], b, c, byte_or_zero(part, at + 3), byte_or_zero(part, at + 4)):
                while offsets[row + 1] <= start + at:
                    row += 1
                has_signs[row] = True
