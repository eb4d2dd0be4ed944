"""Rows with one side far longer than the other, by the measure of their own corpus."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides, evenly

_SAMPLED_ROWS = 20_000
_SLACK = 12
"""Characters added to both sides, since short texts differ more in length."""
_LONGEST_WORD = 20
"""No source counts as shorter, since a word may be translated by a whole definition."""
_MOST = 2.2


def find(sides: Sides) -> Hits:
    source, target = sides.source.lengths, sides.target.lengths
    sample = evenly(np.flatnonzero((source > 0) & (target > 0)), _SAMPLED_ROWS)
    usual = np.median(target[sample] / source[sample]) if len(sample) else 1
    scale = np.sqrt(usual)
    is_short = (source * scale + _SLACK) > _MOST * (target / scale + _SLACK)
    is_long = (target / scale + _SLACK) > _MOST * (np.maximum(source, _LONGEST_WORD) * scale + _SLACK)
    rows = np.flatnonzero(is_short | is_long)
    shorter, longer = np.sort([source[rows], target[rows]], axis=0)
    return Hits(rows, longer / np.maximum(shorter, 1))
