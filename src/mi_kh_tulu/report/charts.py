"""The numbers behind the charts."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mi_kh_tulu.report.model import Group

_BAND_EDGES = (*range(0, 80, 10), *range(80, 104, 2))
"""In percent. They are narrow from the default thresholds on, and a perfect score has the last band to itself."""
_FEWEST_WORDS_SHOWN = 10


class Band(NamedTuple):
    """The scores from `low` up to, but not including, `high`."""

    low: float
    high: float
    rows: int


class LengthChart(NamedTuple):
    name: str
    longest: str
    lines: dict[str, str]
    """For each split, the points of its line in a square of 100."""


def rounded_down(score: float) -> float:
    """To four decimals, so that only a perfect score reads as 1."""
    return int(round(score * 10_000, 6)) / 10_000


def score_bands(groups: Sequence[Group]) -> list[Band]:
    """Of similar rows only: a copy has no score worth comparing, and a filter's measure is no score."""
    percents = Counter(
        int(round(100 * finding.score, 4))
        for group in groups
        for finding, reason in zip(group.findings, group.reasons, strict=True)
        if reason.is_similarity and finding.score is not None
    )
    if not percents:
        return []
    return [
        Band(low / 100, high / 100, sum(percents[percent] for percent in range(low, high)))
        for low, high in pairwise(_BAND_EDGES)
        if low <= max(percents) and high > min(percents)
    ]


def length_charts(lengths: dict[str, dict[str, list[int]]]) -> list[LengthChart]:
    charts = []
    for name, splits in lengths.items():
        shares = {split: [count / sum(counts) for count in counts] for split, counts in splits.items() if any(counts)}
        if not shares:
            continue
        longest = max(_FEWEST_WORDS_SHOWN, *(at for line in shares.values() for at, share in enumerate(line) if share))
        highest = max(map(max, shares.values()))
        lines = {
            split: " ".join(
                f"{100 * at / longest:.1f},{100 - 100 * line[at] / highest:.1f}" for at in range(longest + 1)
            )
            for split, line in shares.items()
        }
        is_open_ended = longest + 1 == max(map(len, shares.values()))
        charts.append(LengthChart(name, f"{longest}+" if is_open_ended else str(longest), lines))
    return charts
