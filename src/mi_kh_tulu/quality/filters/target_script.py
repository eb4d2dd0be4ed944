"""Rows with too little of their target in a given script."""

from fractions import Fraction
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.settings import Table
from mi_kh_tulu.text import script_code, script_counts


def _known(name: str) -> str:
    script_code(name)
    return name


class ScriptShare(Table):
    name: Annotated[str, AfterValidator(_known)]
    above: Annotated[float, Field(ge=0, lt=1)] = 0.2


def find(sides: Sides, share: ScriptShare) -> Hits:
    in_script, total = sides.target.measure(lambda texts: script_counts(texts, share.name))
    numerator, denominator = Fraction(share.above).limit_denominator().as_integer_ratio()
    rows = np.flatnonzero(in_script * denominator <= total * numerator)
    return Hits(rows, in_script[rows] / np.maximum(total[rows], 1))


def limit(share: ScriptShare) -> str:
    return f"above {share.above:g} {share.name}"
