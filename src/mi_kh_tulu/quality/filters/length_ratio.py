"""Rows whose longer side is more than a given multiple of their shorter."""

from fractions import Fraction
from typing import Annotated

import numpy as np
from pydantic import Field

from mi_kh_tulu.quality.sides import Hits, Sides

Ratio = Annotated[float, Field(ge=1, allow_inf_nan=False)]


def find(sides: Sides, most: float) -> Hits:
    shorter, longer = np.sort([sides.source.lengths, sides.target.lengths], axis=0).astype(np.int64)
    numerator, denominator = Fraction(most).limit_denominator().as_integer_ratio()
    rows = np.flatnonzero(longer * denominator > shorter * numerator)
    return Hits(rows, longer[rows] / np.maximum(shorter[rows], 1))


def limit(most: float) -> str:
    return f"at most {most:g}"
