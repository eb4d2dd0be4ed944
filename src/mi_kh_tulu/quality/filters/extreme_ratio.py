"""Rows with one side far longer than the other, by the measure of their own corpus."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides, evenly

_SAMPLED_ROWS = 20_000
_SLACK = 12
"""Characters added to both sides, since a word may well be translated by a phrase."""
_MOST = 2.2


def find(sides: Sides) -> Hits:
    source, target = sides.source.lengths, sides.target.lengths
    sample = evenly(np.flatnonzero((source > 0) & (target > 0)), _SAMPLED_ROWS)
    usual = np.median(target[sample] / source[sample]) if len(sample) else 1
    ratios = (target / np.sqrt(usual) + _SLACK) / (source * np.sqrt(usual) + _SLACK)
    rows = np.flatnonzero((ratios > _MOST) | (ratios < 1 / _MOST))
    shorter, longer = np.sort([source[rows], target[rows]], axis=0)
    return Hits(rows, longer / np.maximum(shorter, 1))
