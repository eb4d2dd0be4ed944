"""Slips by line. Words see short rows and short slips; lengths need no repeated words, and see any shift."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.sides import Sides
from mi_kh_tulu.quality.slips import by_length, by_words
from mi_kh_tulu.quality.slips.slip import Slip, Verdict, runs, window_means

_JOINED_WITHIN = 25
_LONG_STRETCH, _JUDGED_SHARE = 200, 0.25
_REFUTING_SHARE = 0.5
"""Where the words of so many rows fit, odd lengths are no slip."""
_MOST_NAMED = 3


@dataclass(frozen=True)
class SlippedLines:
    file: str
    first_line: int
    last_line: int
    shift: int | None
    sheet: str | None = None
    """Where the recipe must name it."""

    def __str__(self) -> str:
        by = ""
        if self.shift:
            rows = "1 row" if abs(self.shift) == 1 else f"{abs(self.shift)} rows"
            by = f", with each translation {rows} too {'late' if self.shift > 0 else 'early'}"
        excluded = f"[[{self.first_line}, {self.last_line}]]"
        if self.sheet:
            excluded = f"{{ {json.dumps(self.sheet, ensure_ascii=False)} = {excluded} }}"
        return (
            f"{self.file}, lines {self.first_line} to {self.last_line}: the two sides seem to have slipped{by}; "
            f"if so, add `exclude_rows = {excluded}` to the source"
        )


@dataclass(frozen=True)
class UnjudgedLines:
    file: str
    ranges: list[tuple[int, int]]

    def __str__(self) -> str:
        named = ", ".join(f"{first} to {last}" for first, last in self.ranges[:_MOST_NAMED])
        more = f" and {len(self.ranges) - _MOST_NAMED:,} more" if len(self.ranges) > _MOST_NAMED else ""
        return (
            f"{self.file}, lines {named}{more}: neither words nor lengths tell whether the two sides have slipped, "
            "as is usual in a word list; read a few rows"
        )


def find_slips(sides: Sides) -> tuple[list[SlippedLines], list[UnjudgedLines]]:
    """Among the kept rows of each file. What one file's words teach helps to judge the others."""
    files = sides.files()
    if len(sides.columns) == 1:
        return [], []
    lengths = [by_length.judge(sides.source.lengths[rows], sides.target.lengths[rows]) for rows in files]
    if all(verdict.fits.all() for verdict in lengths):
        return [], []
    words = by_words.Words(sides, files)
    slipped, unjudged = [], []
    for rows, verdict in zip(files, lengths, strict=True):
        file, lines = sides.rows.files[rows[0]], sides.rows.lines[rows]
        slips, fits = _with_words(verdict, words, rows)
        slipped += [SlippedLines(file, int(lines[first]), int(lines[last]), shift) for first, last, shift in slips]
        if stretches := _unjudged(fits, slips):
            unjudged.append(UnjudgedLines(file, [(int(lines[first]), int(lines[last])) for first, last in stretches]))
    return slipped, unjudged


def _with_words(lengths: Verdict, words: by_words.Words, rows: Array) -> Verdict:
    """Words cost more than lengths, so they judge only the rows that lengths leave in doubt."""
    doubted = np.flatnonzero(~lengths.fits)
    verdict, fits = words.judge(rows[doubted]), lengths.fits.copy()
    fits[doubted] = verdict.fits
    slips = [Slip(int(doubted[first]), int(doubted[last]), shift) for first, last, shift in verdict.slips]
    slips += [slip for slip in lengths.slips if fits[slip.first : slip.last + 1].mean() < _REFUTING_SHARE]
    return Verdict(_joined(slips), fits)


def _joined(slips: Sequence[Slip]) -> list[Slip]:
    joined: list[Slip] = []
    for slip in sorted(slips, key=lambda slip: slip.first):
        if joined and slip.first <= joined[-1].last + _JOINED_WITHIN:
            earlier = joined.pop()
            is_one_shift = earlier.shift == slip.shift or not earlier.shift or not slip.shift
            shift = (earlier.shift or slip.shift) if is_one_shift else None
            joined.append(Slip(earlier.first, max(earlier.last, slip.last), shift))
        else:
            joined.append(slip)
    return joined


def _unjudged(fits: Array, slips: Sequence[Slip]) -> list[tuple[int, int]]:
    if len(fits) < _LONG_STRETCH:
        return []
    for first, last, _ in slips:
        fits[first : last + 1] = True
    unjudged = np.zeros(len(fits), np.bool_)
    for first, last in runs(window_means(fits, _LONG_STRETCH) < _JUDGED_SHARE):
        unjudged[first : last + _LONG_STRETCH] = True
    return runs(unjudged)
