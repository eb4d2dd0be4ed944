"""Rows whose target equals their source."""

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.text import Lexicon


def find(sides: Sides) -> Hits:
    rows = np.flatnonzero(sides.source.utf8.lengths == sides.target.utf8.lengths)
    lexicon = Lexicon(sides.source.utf8.take(rows))
    return Hits(rows[lexicon.find(sides.target.utf8.take(rows)) == lexicon.ids])
