"""How many test rows leak from each of many small files, in fewer scans than there are files."""

from collections.abc import Sequence
from math import isqrt

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.checking.units import joined
from mi_kh_tulu.leaks import Batch, Index
from mi_kh_tulu.rows import TextRows

_FEWEST_FOR_A_GRID = 16


def leaks_by_file(index: Index, rows: TextRows, starts: Array) -> list[int]:
    """Under `strict`. Each file's rows run from one of `starts` to the next."""
    offenders = index.offenders(Batch(rows))
    cuts = np.searchsorted(offenders.positions, starts)
    places = np.flatnonzero(np.diff(cuts))
    spans = [slice(cuts[place], cuts[place + 1]) for place in places]
    files = [rows[offenders.positions[span][0] : offenders.positions[span][-1] + 1] for span in spans]
    least = [len(set(offenders.partners[span].tolist())) for span in spans]
    counts = np.zeros(len(starts) - 1, np.int64)
    counts[places] = _counts(index, files, least)
    return list(counts.tolist())


def _counts(index: Index, files: Sequence[TextRows], least: Sequence[int]) -> list[int]:
    """Lay the files out in a square, and scan each line of it, across and down.

    What leaks from a file leaks from both its lines. Only if that is more than the `least` that is known to leak from
    the file does it need a scan of its own.
    """

    def leaking(some: Sequence[TextRows]) -> Array:
        return index.leaking_from(Batch(joined(some)))

    if len(files) < _FEWEST_FOR_A_GRID:
        return [leaking([file]).sum() for file in files]
    side, counts = isqrt(len(files)), []
    across = [leaking(files[first : first + side]) for first in range(0, len(files), side)]
    down = [leaking(files[first::side]) for first in range(side)]
    for place, (file, known) in enumerate(zip(files, least, strict=True)):
        most = (across[place // side] & down[place % side]).sum()
        counts.append(known if most == known else leaking([file]).sum())
    return counts
