"""Text that was read in the wrong encoding, or lost its letters on being saved."""

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.column import Column
from mi_kh_tulu.quality.sides import Hits, Sides

_LOST = "\ufffd"
# UTF-8 that is read as a Western code page has some of these, and ordinary text seldom does.
_SIGNS = "ÂÃØÙÐ¢¤¥¦§¨©ª¬®¯±²³µ¶¸¹º¼½¾€ƒ†‡ˆ‰˜™√" + _LOST


def find(sides: Sides) -> Hits:
    return Hits.union(map(_rows, sides.columns))


def _rows(column: Column) -> Array:
    garbled = column.where(column.may_hold(_SIGNS), _is_garbled)
    # A code page without the script saves each letter as a question mark.
    question_marks = column.where(np.flatnonzero(column.scripts == 0), lambda text: text.count("?") > 3)
    return np.concatenate([garbled, question_marks])


def _is_garbled(text: str) -> bool:
    from ftfy.badness import is_bad

    return _LOST in text or is_bad(text)
