"""Find slips from the correlation of sentence lengths."""

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.slips.slip import SHIFTS, Slip, Verdict, window_means

WINDOW = 50
ALIGNED_ABOVE = 0.5
"""Aligned real text correlates at 0.72 or more in a window, and text shifted by one at 0.47 or less."""
_FITS_ABOVE, _SHIFT_GAINS = 0.7, 0.35
_SENTENCE_LENGTH, _LENGTH_SPREAD = 25, 0.2


def _correlations(first: Array, second: Array) -> tuple[Array, Array]:
    """For each window, the correlation and the smaller of the two standard deviations."""
    first_mean, second_mean = window_means(first, WINDOW), window_means(second, WINDOW)
    spreads = [
        np.sqrt(np.maximum(window_means(x * x, WINDOW) - m * m, 1e-9))
        for x, m in ((first, first_mean), (second, second_mean))
    ]
    return (window_means(first * second, WINDOW) - first_mean * second_mean) / (spreads[0] * spreads[1]), np.minimum(
        *spreads
    )


def judge(source_lengths: Array, target_lengths: Array) -> Verdict:
    """Stretches of rows whose lengths do not go together."""
    if len(source_lengths) < WINDOW:
        return Verdict([], np.zeros(len(source_lengths), np.bool_))
    source, target = np.log1p(source_lengths), np.log1p(target_lengths)
    straight, spread = _correlations(source, target)
    shifted = np.stack([_correlations(source, np.roll(target, -shift))[0] for shift in SHIFTS])
    better = (shifted.max(axis=0) > _FITS_ABOVE) & (shifted.max(axis=0) > straight + _SHIFT_GAINS)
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
    return Verdict(slips, np.pad(straight > _FITS_ABOVE, (WINDOW // 2, WINDOW // 2 - 1), "edge"))


def _narrowed(source: Array, target: Array, first: int, end: int, shift: int) -> Slip:
    """The stretch within `first:end` that the shift improves the most."""
    rows = np.arange(first, end)
    ratio = np.median(source[rows]) - np.median(target[rows])
    straight, shifted = (np.abs(source[rows] - target.take(rows + by, mode="clip") - ratio) for by in (0, shift))
    gains = np.concatenate([[0], np.cumsum(straight - shifted)])
    last = int(np.argmax(gains - np.minimum.accumulate(gains)))
    return Slip(first + int(np.argmin(gains[: last + 1])), first + max(last - 1, 0), shift)
