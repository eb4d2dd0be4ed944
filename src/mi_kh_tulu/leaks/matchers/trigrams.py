"""A bound on the longest common subsequence for long strings, which all have much the same characters.

A character that is left over in either string breaks at most one of a row of trigrams that do not overlap. The other
trigrams occur in both, no further apart than those characters can shift them.
"""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, signed, unsigned

TRIGRAM_SLOTS = 1 << 13
_SEGMENTS = 32
_STEP = 24


@kernel
def _slot(first: int, second: int, third: int, mask: int) -> np.uint64:
    return unsigned(signed(first) * 729 + signed(second) * 27 + signed(third) & mask)


@kernel
def _is_broken(codes: Array, at: int, segments: Array, mask: int, nearby: int) -> bool:
    return not segments[_slot(codes[unsigned(at)], codes[unsigned(at + 1)], codes[unsigned(at + 2)], mask)] & nearby


@kernel
def _segment_bits(length: int) -> int:
    bits = 0
    while length > _SEGMENTS << bits:
        bits += 1
    return bits


@kernel
def _slot_mask(bits: int) -> int:
    """A short text uses few slots, which are quick to clear."""
    return min(8 * _SEGMENTS << bits, TRIGRAM_SLOTS) - 1


@kernel
def map_trigrams(text: Array, codes: Array, segments: Array) -> None:
    """Set a bit in each trigram's slot for each segment of `text` that it starts in."""
    bits = _segment_bits(len(text))
    mask = _slot_mask(bits)
    for slot in range(mask + 1):
        segments[slot] = 0
    first = second = 0
    for at in range(len(text)):
        third = codes[text[at]]
        if at >= 2:
            segments[_slot(first, second, third, mask)] |= 1 << (at - 2 >> bits)
        first, second = second, third


@kernel
def trigrams_allow(text: Array, mapped_length: int, segments: Array, common: int) -> bool:
    """Whether `text`, in codes, could have `common` characters in common with the mapped text.

    There are three rows of trigrams. A character left over there falls between two trigrams of one of them.
    """
    here, there, bits = len(text) - common, mapped_length - common, _segment_bits(mapped_length)
    in_all, mask = 3 * here + 2 * there, _slot_mask(bits)
    for row in range(3):
        may_break = allowed = min(here + there, in_all)
        for start in range(row, len(text) - 2, _STEP):
            first, last = max(start - here, 0) >> bits, min(start + _STEP - 3 + there >> bits, _SEGMENTS - 1)
            nearby = (2 << last) - (1 << min(first, last))
            if start + _STEP <= len(text):  # A loop of fixed length is unrolled.
                for step in range(_STEP // 3):
                    may_break -= _is_broken(text, start + 3 * step, segments, mask, nearby)
            else:
                for at in range(start, len(text) - 2, 3):
                    may_break -= _is_broken(text, at, segments, mask, nearby)
            if may_break < 0:
                return False
        in_all -= allowed - may_break
    return True
