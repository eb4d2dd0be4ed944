"""Find slips from the correlation of sentence lengths."""

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.slips.slip import REACH, SHIFTS, Slip, Verdict, window_means

WINDOW = 50
ALIGNED_ABOVE = 0.5
"""Aligned real text correlates at 0.72 or more in a window, and text shifted by one at 0.47 or less."""
_SHIFT_FITS_ABOVE, _SHIFT_GAINS = 0.7, 0.35
_SURE_ABOVE = 0.75
_SENTENCE_LENGTH, _LENGTH_SPREAD = 25, 0.2


def _means_and_spreads(values: Array) -> tuple[Array, Array]:
    means = window_means(values, WINDOW)
    return means, np.sqrt(np.maximum(window_means(values * values, WINDOW) - means * means, 1e-9))


def _correlations(source: Array, target: Array) -> tuple[Array, Array]:
    """For no shift and each of `SHIFTS`, the correlation in each window; and the smaller standard deviation."""
    source_means, source_spreads = _means_and_spreads(source)
    padded = np.pad(target, REACH, "reflect")
    means, spreads = _means_and_spreads(padded)
    correlations = np.empty((1 + len(SHIFTS), len(source_means)), np.float32)
    for correlation, shift in zip(correlations, (0, *SHIFTS), strict=True):
        moved = slice(REACH + shift, (shift - REACH) or None)
        covariances = window_means(source * padded[moved], WINDOW) - source_means * means[moved]
        correlation[:] = covariances / (source_spreads * spreads[moved])
    return correlations, np.minimum(source_spreads, spreads[REACH:-REACH])


def judge(source_lengths: Array, target_lengths: Array) -> Verdict:
    """Stretches of rows whose lengths do not go together."""
    if len(source_lengths) < WINDOW:
        return Verdict([], np.zeros(len(source_lengths), np.bool_))
    source, target = np.log1p(source_lengths), np.log1p(target_lengths)
    correlations, spread = _correlations(source, target)
    straight, shifted = correlations[0], correlations[1:]
    better = (shifted.max(axis=0) > _SHIFT_FITS_ABOVE) & (shifted.max(axis=0) > straight + _SHIFT_GAINS)
    # The lengths of single words, or of rows that are all alike, say too little to be judged on their own.
    telling = (window_means(np.minimum(source, target), WINDOW) > np.log(_SENTENCE_LENGTH)) & (spread > _LENGTH_SPREAD)
    suspect = (straight < ALIGNED_ABOVE) & (better | telling)

    slips = []
    windows = np.flatnonzero(suspect)
    for run in np.split(windows, np.flatnonzero(np.diff(windows) > WINDOW) + 1):
        # A few odd rows spoil every window that holds them, so without a shift that fits it takes a longer run.
        if better[run].sum() < WINDOW // 5 and len(run) < 2 * WINDOW:
            continue
        first, end = int(run[0]), int(run[-1]) + WINDOW
        if 2 * better[run].sum() < len(run):
            slips.append(Slip(first + WINDOW // 2 * (first > 0), end - 1 - WINDOW // 2 * (end < len(source)), None))
            continue
        shift = SHIFTS[int(shifted[:, run].sum(axis=1).argmax())]
        first, end = max(first - WINDOW, 0), min(end + WINDOW, len(source))
        slips.append(_narrowed(source, target, first, end, shift))
    # A row fits if every window that holds it does, which a slip of a third of a window prevents.
    return Verdict(slips, window_means(np.pad(straight <= _SURE_ABOVE, WINDOW - 1), WINDOW) == 0)


def _narrowed(source: Array, target: Array, first: int, end: int, shift: int) -> Slip:
    """The stretch within `first:end` that the shift improves the most."""
    rows = np.arange(first, end)
    ratio = np.median(source[rows]) - np.median(target[rows])
    straight, shifted = (np.abs(source[rows] - target.take(rows + by, mode="clip") - ratio) for by in (0, shift))
    gains = np.concatenate([[0], np.cumsum(straight - shifted)])
    last = int(np.argmax(gains - np.minimum.accumulate(gains)))
    return Slip(first + int(np.argmin(gains[: last + 1])), first + max(last - 1, 0), shift)
