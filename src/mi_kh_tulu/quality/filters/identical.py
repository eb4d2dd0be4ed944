"""Rows whose target equals their source."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides


def find(sides: Sides) -> Hits:
    rows = np.flatnonzero(sides.source.profile.digests == sides.target.profile.digests)
    return Hits(np.extract([source == target for source, target in sides.pairs(rows)], rows))
