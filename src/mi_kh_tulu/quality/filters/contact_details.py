"""Rows that hold an e-mail address or a phone number."""

import re

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.column import Column
from mi_kh_tulu.quality.digits import in_ascii_digits
from mi_kh_tulu.quality.sides import Hits, Sides

# Cleaning closes up `gmail. com`, but not `nic. in`.
_EMAIL = re.compile(r"[\w.+-] ?@ ?[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.(?:[A-Za-z]{2}| in\b)")
_PHONE = re.compile(
    r"""(?<![A-Za-z\d/=])(?<!\d[.-])(?:
          \+\ ?\d(?:[ ().-]{0,2}\d){8,14}                       # With a country code
        | (?:0|91[ -]?)?(?![0-9]{4}[ -]?0{5})[6-9](?:\d{4}[ -]?\d{5}|\d\d[ -]\d{3}[ -]?\d{4})  # Indian mobile
        | \(?0[1-9]\d{1,3}\)?[ -]{0,3}\d{3,4}[ -]?\d{3,4}       # With a trunk prefix
        | (?:1-)?\(?[2-9]\d\d(?:\)\ ?|[.-])\d{3}[.-]\d{4}       # North American
        | 1[ -]?8[06]0[ -]?\d{2,4}[ -]?\d{3,4}                  # Toll-free
    )(?![.-]?\d)""",
    re.VERBOSE,
)
_FEWEST_DIGITS = 9


def find(sides: Sides) -> Hits:
    return Hits.union(map(_rows, sides.columns))


def has_contact_details(strings: pa.Array) -> Array:
    """Which of some large strings hold an e-mail address or a phone number, in the digits of any script."""
    return np.isin(np.arange(len(strings)), _rows(Column(strings)))


def _rows(column: Column) -> Array:
    with_email = column.where(column.may_hold("@"), _EMAIL.search)
    with_phone = column.where(np.flatnonzero(column.profile.most_digits_together >= _FEWEST_DIGITS), _has_phone)
    return np.concatenate([with_email, with_phone])


def _has_phone(text: str) -> bool:
    return bool(_PHONE.search(in_ascii_digits(text)))
