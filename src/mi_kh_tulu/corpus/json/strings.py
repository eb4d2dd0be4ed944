"""Decode one JSON string, eight bytes at a time where it has no escapes."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, signed, unsigned

QUOTE, BACKSLASH = 0x22, 0x5C
UNCLOSED, BAD_ESCAPE = -1, -2
SLACK = 16
"""Bytes that the output needs past its end, since it is written in whole words."""
_REPLACEMENT = 0xFFFD
_ONES, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_ESCAPED = np.zeros(256, np.uint8)
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX = np.full(256, -1, np.int64)
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]


def as_words(data: Array) -> Array:
    """`words[i]` is the eight bytes from `data[i]` on."""
    if len(data) < SLACK:  # Too short to be read in words, but the kernel's types must stay the same.
        is_writeable, data = data.flags.writeable, np.zeros(SLACK, np.uint8)
        data.flags.writeable = is_writeable
    return np.ndarray((len(data) - 7,), np.uint64, data, strides=(1,))


@kernel
def _has_byte(word: np.uint64, byte: int) -> np.uint64:
    differences = word ^ (_ONES * unsigned(byte))
    return (differences - _ONES) & ~differences & _HIGH_BITS


@kernel
def is_plain(word: np.uint64) -> bool:
    """Whether none of eight bytes ends a string or starts an escape."""
    return not _has_byte(word, QUOTE) | _has_byte(word, BACKSLASH)


@kernel
def _code_unit(data: Array, at: int, end: int) -> int:
    """The number in the `\\uXXXX` at `at`. Negative if there is none."""
    if at + 6 > end or data[unsigned(at)] != BACKSLASH or data[unsigned(at + 1)] != ord("u"):
        return -1
    high = _HEX[data[unsigned(at + 2)]] << 12 | _HEX[data[unsigned(at + 3)]] << 8
    return signed(high | _HEX[data[unsigned(at + 4)]] << 4 | _HEX[data[unsigned(at + 5)]])


@kernel
def _as_utf8(code: int) -> tuple[int, int]:
    """The bytes, as a little-endian word, and their number."""
    last = 0x80 | code & 0x3F
    if code < 0x80:
        return code, 1
    if code < 0x800:
        return 0xC0 | code >> 6 | last << 8, 2
    if code < 0x10000:
        return 0xE0 | code >> 12 | (0x80 | code >> 6 & 0x3F) << 8 | last << 16, 3
    return 0xF0 | code >> 18 | (0x80 | code >> 12 & 0x3F) << 8 | (0x80 | code >> 6 & 0x3F) << 16 | last << 24, 4


@kernel
def copy_string(
    data: Array, words: Array, at: int, end: int, out: Array, out_words: Array, written: int
) -> tuple[int, int]:
    """From just after an opening quote. Returns where the string ends in `data` and in `out`.

    A fault takes the place of the latter. Half of a surrogate pair becomes U+FFFD.
    """
    last_word = end - 8 if len(data) >= SLACK else -1
    while at < end:
        byte = data[unsigned(at)]
        if byte == QUOTE:
            return at + 1, written
        if byte != BACKSLASH:
            out[unsigned(written)] = byte
            at, written = at + 1, written + 1
            while at <= last_word:
                word = words[unsigned(at)]
                if not is_plain(word):
                    break
                out_words[unsigned(written)] = word
                at, written = at + 8, written + 8
            continue
        code = _code_unit(data, at, end)
        if code >= 0:
            at += 6
            if 0xD800 <= code < 0xE000:
                low = _code_unit(data, at, end)
                if code < 0xDC00 <= low < 0xE000:
                    code, at = 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00, at + 6
                else:
                    code = _REPLACEMENT
            encoded, length = _as_utf8(code)
            out_words[unsigned(written)] = encoded
            written += length
        elif at + 1 < end and _ESCAPED[data[unsigned(at + 1)]]:
            out[unsigned(written)] = _ESCAPED[data[unsigned(at + 1)]]
            at, written = at + 2, written + 1
        else:
            return at, BAD_ESCAPE
    return at, UNCLOSED
