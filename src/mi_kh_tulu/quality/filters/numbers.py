"""Rows whose sides give different numbers."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from mi_kh_tulu.quality.digits import in_ascii_digits
from mi_kh_tulu.quality.sides import Hits, Sides

_NUMBER = re.compile(r"\d+(?:(?:[.,:٫٬،']\d+)|(?: \d{3}(?!\d)))*")
_SCALE_WORD = re.compile(r"\d[ -]?(?:hundred|thousand|lakh|lac|crore|million|[bt]r?illion|[kmb]n?\b)", re.IGNORECASE)
_TIME_WORD = re.compile(r"\d ?(?:[ap]\.?m\b|o'clock|:\d\d)|afternoon|evening|night", re.IGNORECASE)
_MOST_ZEROS = 15
_CLOCK = re.compile(r"(\d\d?)(?:[.:](\d\d))?")


def find(sides: Sides) -> Hits:
    """A number on one side alone is no fault, since the other may spell it out."""
    source, target = (column.profile.number_digests for column in sides.columns)
    rows = np.flatnonzero((source != target) & (source != 0) & (target != 0))
    return Hits(rows[np.array([all(_unmatched(*pair)) for pair in sides.pairs(rows)], np.bool_)])


def detail(source: str, target: str) -> str:
    return " against ".join(" and ".join(numbers) for numbers in _unmatched(source, target))


def _unmatched(source: str, target: str) -> tuple[list[str], list[str]]:
    """The numbers of each side that the other lacks, or none if one side has all of the other's."""
    first, second = (list(dict.fromkeys(_NUMBER.findall(in_ascii_digits(text)))) for text in (source, target))
    first_values, second_values = set(map(_value, first)), set(map(_value, second))
    if first_values <= second_values or second_values <= first_values:
        return [], []
    both = f"{source} {target}"
    readings = partial(_readings, is_scaled=bool(_SCALE_WORD.search(both)), is_time=bool(_TIME_WORD.search(both)))
    return _lacking(first, second, readings), _lacking(second, first, readings)


def _lacking(numbers: list[str], others: list[str], readings: Callable[[str], set[str]]) -> list[str]:
    values, allowed = set(map(_value, others)), set().union(*map(readings, others))
    return [number for number in numbers if _value(number) not in allowed and not readings(number) & values]


@lru_cache(maxsize=4096)
def _value(number: str) -> str:
    """Without separators, since languages disagree on which is the decimal one."""
    return re.sub(r"\D", "", re.sub(r"[.,:]00?$", "", number)).lstrip("0")


@lru_cache(maxsize=4096)
def _readings(number: str, is_scaled: bool, is_time: bool) -> set[str]:
    """The values that a faithful translation may give for a number."""
    value, (first, *rest) = _value(number), re.split("[ :]", number)
    readings = {value, *map(_value, [first, *rest])}
    zeros = len(value) - len(value.rstrip("0"))
    fewest_dropped = 1 if is_scaled else 3  # 20 lakh is 2 million, and 200,000 is 2 lakh.
    readings |= {value[:-dropped] for dropped in range(fewest_dropped, min(zeros, _MOST_ZEROS) + 1)}
    if is_scaled and len(value) > 2:  # 244 thousand is 2 lakh 44 thousand.
        readings |= {_value(value[:-2]), _value(value[-2:])}
    if is_time and (clock := _CLOCK.fullmatch(number)):
        hour, minutes = int(clock[1]), clock[2] or "00"
        readings |= {_value(f"{other}:{minutes}") for other in (hour - 12, hour + 12) if 0 <= other <= 24}
    return readings
