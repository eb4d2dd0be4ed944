"""Digits, in any script."""

import re
from functools import cache

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.text import MIX, Parts, Texts

_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_NO_DIGIT = 10
_WIDEST_GAP = 3


def in_ascii_digits(text: str) -> str:
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


@cache
def digit_values() -> Array:
    """For each code point. Every script has its ten digits in a row, so every tenth code point meets them all."""
    values = np.full(0x110000, _NO_DIGIT, np.uint8)
    for point in range(0, 0x20000, 10):
        if (value := unicodedata2.decimal(chr(point), None)) is not None:
            values[point - value : point - value + 10] = range(10)
    return values


def measure_digits(texts: Texts) -> tuple[Array, Array]:
    """For each text, a digest of its runs of digits in any order, 0 for none; and the most digits close together."""
    digests, most_together = np.zeros(len(texts), np.uint64), np.zeros(len(texts), np.int32)
    _measure(texts.parts, digit_values(), digests, most_together)
    return digests, most_together


@kernel
def _measure(texts: Parts, values: Array, digests: Array, most_together: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        run, together, last = unsigned(0), 0, starts[row]
        for at in range(starts[row], ends[row]):
            value = values[points[unsigned(at)]]
            if value != _NO_DIGIT:
                if at > last + 1:
                    digests[row] += run * (run + MIX)
                    run = unsigned(0)
                run = (run ^ run >> unsigned(29)) * MIX + unsigned(value) + unsigned(1)
                together = together + 1 if at <= last + 1 + _WIDEST_GAP else 1
                most_together[row], last = max(most_together[row], together), at
        digests[row] += run * (run + MIX)
