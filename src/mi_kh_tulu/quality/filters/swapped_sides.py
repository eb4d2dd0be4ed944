"""Rows whose source reads like the other rows' targets, and whose target like their sources."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.quality.sides import Hits, Sides, evenly
from mi_kh_tulu.text import Parts, Texts

_SAMPLED_ROWS, _READ_BYTES, _SLOT_BITS = 20_000, 48, 16
_SMOOTHING = 2.0
_EACH_ABOVE, _BOTH_ABOVE = 2.0, 12.0
"""The log odds by which the sides must belong in each other's columns."""


def find(sides: Sides) -> Hits:
    """Naive Bayes on runs of three bytes, which tells languages apart within a script as well as across scripts."""
    sample = evenly(np.flatnonzero(sides.kept), _SAMPLED_ROWS)
    source, target = (_log_counts(column.utf8.take(sample)) for column in sides.columns)
    source_odds = _total(sides.source.utf8, target - source)
    rows = np.flatnonzero(source_odds > _EACH_ABOVE)
    target_odds = _total(sides.target.utf8.take(rows), source - target)
    return Hits(rows[(target_odds > _EACH_ABOVE) & (source_odds[rows] + target_odds > _BOTH_ABOVE)])


def _log_counts(utf8: Texts) -> Array:
    counts = np.zeros(1 << _SLOT_BITS, np.float32)
    _count(utf8.parts, counts)
    return np.asarray(np.log(counts + _SMOOTHING))


def _total(utf8: Texts, weights: Array) -> Array:
    totals = np.zeros(len(utf8), np.float32)
    _add_weights(utf8.parts, weights, totals)
    return totals


@kernel
def _slot(recent_bytes: int) -> np.uint64:
    return unsigned(((recent_bytes & 0xFFFFFF) * 0x9E3779B1 & 0xFFFFFFFF) >> 32 - _SLOT_BITS)


@kernel
def _count(utf8: Parts, counts: Array) -> None:
    data, starts, ends = utf8
    for row in range(len(starts)):
        recent = 0
        for at in range(starts[row], min(ends[row], starts[row] + _READ_BYTES)):
            recent = recent << 8 | data[unsigned(at)]
            counts[_slot(recent)] += 1


@kernel
def _add_weights(utf8: Parts, weights: Array, totals: Array) -> None:
    data, starts, ends = utf8
    for row in range(len(starts)):
        recent, total = 0, np.float32(0)
        for at in range(starts[row], min(ends[row], starts[row] + _READ_BYTES)):
            recent = recent << 8 | data[unsigned(at)]
            total += weights[_slot(recent)]
        totals[row] = total
