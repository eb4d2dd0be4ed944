"""Find where the items of a JSON list or object lie, without reading them."""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.corpus.json.strings import BACKSLASH, QUOTE, SLACK, as_words, is_plain


class Items(NamedTuple):
    """Item `i` lies between `marks[i]` and `marks[i + 1]`, which are brackets or commas."""

    marks: Array
    is_closed: bool
    """Whether the last mark is the closing bracket."""

    @property
    def starts(self) -> Array:
        return self.marks[:-1] + 1

    @property
    def ends(self) -> Array:
        return self.marks[1:]


def items_after(data: Array, mark: int) -> Items:
    """The whole items that follow an opening bracket or a comma."""
    parts = [np.array([mark])]
    while True:
        marks = scratch(1 << 14, np.int64)
        count, is_closed = _find_marks(data, as_words(data), int(parts[-1][-1]) + 1, marks)
        parts.append(marks[:count].copy())
        if is_closed or count < len(marks):
            return Items(np.concatenate(parts), is_closed)


@kernel
def _find_marks(data: Array, words: Array, at: int, marks: Array) -> tuple[int, bool]:
    count = depth = 0
    while at < len(data) and count < len(marks):
        byte = data[unsigned(at)]
        if byte == QUOTE:
            at += 1
            while at < len(data) and data[unsigned(at)] != QUOTE:
                at += 2 if data[unsigned(at)] == BACKSLASH else 1
                while at + SLACK <= len(data) and is_plain(words[unsigned(at)]):
                    at += 8
        elif byte == ord("[") or byte == ord("{"):
            depth += 1
        elif byte == ord("]") or byte == ord("}"):
            depth -= 1
            if depth < 0:
                marks[count] = at
                return count + 1, True
        elif byte == ord(",") and not depth:
            marks[count] = at
            count += 1
        at += 1
    return count, False
