"""How unlike a sentence a value looks."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel
from mi_kh_tulu.corpus.values.leaves import Leaves

# All but the first are ASCII, have three words at most, and do not end as a sentence does. A code holds a digit.
OTHER, PHRASE, WORD, CODE, NUMBER = range(5)
_MOST_WORDS, _LONGEST = 3, 2048


def shapes_of(leaves: Leaves) -> Array:
    shapes = np.empty(len(leaves), np.int8)
    _find_shapes(leaves.data, np.array(leaves.starts), np.array(leaves.ends), shapes)
    return shapes


@kernel
def _find_shapes(data: Array, starts: Array, ends: Array, shapes: Array) -> None:
    for number in range(len(starts)):
        value = data[starts[number] : min(ends[number], starts[number] + _LONGEST + 1)]
        spaces = digits = letters = others = 0
        for byte in value:
            spaces += byte == ord(" ")
            digits += ord("0") <= byte <= ord("9")
            letters += ord("a") <= (byte | 0x20) <= ord("z") and (byte | 0x20) != ord("e")
            others += byte < ord(" ") or byte > ord("~")
            if others or spaces >= _MOST_WORDS:
                break
        if not 0 < len(value) <= _LONGEST or others or spaces >= _MOST_WORDS:
            shapes[number] = OTHER
        elif value[-1] == ord(".") or value[-1] == ord("?") or value[-1] == ord("!"):
            shapes[number] = NUMBER if digits == len(value) - 1 else OTHER
        elif digits and not letters:
            shapes[number] = NUMBER
        else:
            shapes[number] = PHRASE if spaces else CODE if digits else WORD
