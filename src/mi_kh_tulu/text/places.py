"""Find a span of a folded key in the text that it came from."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of, ranges
from mi_kh_tulu.text.fold import fold, is_sentence_end, letter_counts
from mi_kh_tulu.text.spellings import fold_word, joins
from mi_kh_tulu.text.texts import Texts

_STEPS = 64, 8, 1
"""A long text is searched in pieces first, so that only a few of its letters are folded one by one."""
_WORTH_A_STEP = 1 << 13


@cache
def _clings(point: int) -> bool:
    return joins(chr(point)) or not fold_word(chr(point))


def _which_cling(points: Array) -> Array:
    clings = np.zeros(points.max() + 1, np.bool_)
    clings[points] = True
    seen = np.flatnonzero(clings)
    clings[seen] = list(map(_clings, seen.tolist()))
    return np.asarray(clings[points])


def spans_before_folding(strings: Sequence[str], rows: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Spans of the folded keys of these rows as spans of the strings, with the punctuation that ends their sentence.

    A letter folds with its marks and apart from other letters, so counting letters on both sides finds the place.
    """
    texts = Texts.from_strings(strings)
    before, through = _letters_before(fold(texts).texts, np.tile(rows, 2), np.append(starts, ends)).reshape(2, -1)
    # The first and the last letter of each span, as the number of letters before it.
    around, letters = texts.take(np.tile(rows, 2)), np.append(before, through - 1)
    for step in _STEPS:
        if step == 1 or around.lengths.sum() > _WORTH_A_STEP:
            around, letters = _narrowed(around, letters, step)
    starts, ends = around.starts[: len(rows)] - texts.starts[rows], around.ends[len(rows) :] - texts.starts[rows]
    for span, (row, end) in enumerate(zip(rows.tolist(), ends.tolist(), strict=True)):
        while end < len(strings[row]) and is_sentence_end(strings[row][end]):
            end += 1
        ends[span] = end
    return starts, ends


def _letters_before(folded: Texts, rows: Array, offsets: Array) -> Array:
    marks = np.union1d(folded.starts[rows], folded.starts[rows] + offsets)
    counts = offsets_of(letter_counts(Texts(folded.points, marks[:-1], marks[1:])))
    return counts[marks.searchsorted(folded.starts[rows] + offsets)] - counts[marks.searchsorted(folded.starts[rows])]


def _narrowed(spans: Texts, letters: Array, step: int) -> tuple[Texts, Array]:
    """In each span, the piece of about `step` code points that holds its letter, and the letters before it there."""
    firsts, first_rows, owners = np.unique(spans.starts, return_index=True, return_inverse=True)
    lasts = spans.ends[first_rows]
    counts = np.maximum(-(-(lasts - firsts) // step), 1)
    steps, piece_owners = ranges(np.zeros_like(counts), counts), np.repeat(np.arange(len(firsts)), counts)
    cuts = firsts[piece_owners] + step * steps
    is_cut = (steps == 0) | ~_which_cling(spans.points[cuts])
    cuts, piece_owners = cuts[is_cut], piece_owners[is_cut]
    pieces = Texts(spans.points, cuts, np.minimum(np.append(cuts[1:], lasts[-1]), lasts[piece_owners]))
    before = offsets_of(letter_counts(fold(pieces.compacted()).texts))
    first, last = piece_owners.searchsorted(owners), piece_owners.searchsorted(owners, "right") - 1
    found = np.clip(before.searchsorted(before[first] + letters, "right") - 1, first, last)
    return pieces.take(found), letters - (before[found] - before[first])
