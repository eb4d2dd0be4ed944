"""Filters on cleaned text. Each returns the rows that it rejects, and counts in code points."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.text import Lexicon, Texts, repeats, script_counts, tuples


def duplicates(columns: Sequence[Texts]) -> tuple[Array, Array]:
    """The rows equal to an earlier row in every column, and the first such row."""
    return repeats(tuples(*(Lexicon(column).ids for column in columns)))


def outside_length(columns: Sequence[Texts], shortest: int, longest: int) -> Array:
    lengths = np.stack([column.lengths for column in columns])
    return np.flatnonzero(((lengths < shortest) | (lengths > longest)).any(axis=0))


def outside_script(texts: Texts, script: str, above: float) -> tuple[Array, Array]:
    """The rows with no more than the share `above` of their non-space characters in `script`, and their shares."""
    in_script, total = script_counts(texts, script)
    numerator, denominator = Fraction(above).limit_denominator().as_integer_ratio()
    rows = np.flatnonzero(in_script * denominator <= total * numerator)
    return rows, in_script[rows] / total[rows]


def identical(source: Texts, target: Texts) -> Array:
    lexicon = Lexicon(source)
    return np.flatnonzero(lexicon.find(target) == lexicon.ids)


def outside_ratio(source: Texts, target: Texts, most: float) -> tuple[Array, Array]:
    """The rows whose longer side is more than `most` times their shorter, and their ratios."""
    longer, shorter = np.maximum(source.lengths, target.lengths), np.minimum(source.lengths, target.lengths)
    numerator, denominator = Fraction(most).limit_denominator().as_integer_ratio()
    rows = np.flatnonzero(longer * denominator > shorter * numerator)
    return rows, longer[rows] / shorter[rows]
