"""Find a span of a folded key in the text that it came from."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.text.fold import fold, is_sentence_end, letter_counts
from mi_kh_tulu.text.spellings import fold_word, joins
from mi_kh_tulu.text.texts import Texts


@cache
def _clings(point: int) -> bool:
    return joins(chr(point)) or not fold_word(chr(point))


def spans_before_folding(strings: Sequence[str], rows: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Spans of the folded keys of these rows as spans of the strings, with the punctuation that ends their sentence.

    A letter folds with its marks and apart from other letters, so counting letters on both sides finds the place.
    """
    texts = Texts.from_strings(strings)
    clings = np.bincount(texts.points) > 0
    clings[clings] = list(map(_clings, np.flatnonzero(clings).tolist()))
    begins = np.append(~clings[texts.points], True)
    begins[texts.starts] = True
    bounds = np.flatnonzero(begins)
    before = offsets_of(letter_counts(fold(Texts(texts.points, bounds[:-1], bounds[1:])).texts))
    first, last = bounds.searchsorted(texts.starts[rows]), bounds.searchsorted(texts.ends[rows])

    folded = fold(texts).texts
    each = np.arange(folded.ends[-1])
    letters, base = offsets_of(letter_counts(Texts(folded.points, each, each + 1))), folded.starts[rows]
    starts, ends = (before[first] + letters[base + at] - letters[base] for at in (starts, ends))
    starts = bounds[np.clip(before.searchsorted(starts, "right") - 1, first, last)] - texts.starts[rows]
    ends = bounds[np.clip(before.searchsorted(ends, "left"), first, last)] - texts.starts[rows]
    for span, (row, end) in enumerate(zip(rows.tolist(), ends.tolist(), strict=True)):
        while end < len(strings[row]) and is_sentence_end(strings[row][end]):
            end += 1
        ends[span] = end
    return starts, ends
