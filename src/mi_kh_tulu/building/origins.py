"""Find the rows of a kept split among a config's input rows."""

from collections import defaultdict

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.erasure import forms_of
from mi_kh_tulu.building.private_rows import cells_of
from mi_kh_tulu.drop_reasons import SKIPPED_LINE
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import ABSENT, Forms


def origins(kept: Rows, rows: ConfigRows, split: str) -> Array:
    """For each kept row, the position of an equal input row of `split`, or `ABSENT`. None is given twice."""
    import pyarrow.compute as pc

    found = np.full(len(kept), ABSENT)
    if not len(kept):
        return found
    cleaned = kept.with_columns([Forms(column).cleaned.to_arrow() for column in kept.columns])
    has_source = pc.is_in(rows.all_rows.columns[0], value_set=cleaned.columns[0]).to_numpy(zero_copy_only=False)
    candidates = np.flatnonzero(has_source & rows.members(split))
    # Taken from the end: the earliest first, and one that was dropped only if no equal row is left.
    candidates = candidates[np.argsort(~rows.kept[candidates], kind="stable")][::-1]
    by_text = defaultdict(list)
    for position, row in zip(candidates.tolist(), rows.all_rows.take(candidates).to_list(), strict=True):
        by_text[row[2:]].append(position)
    for place, row in enumerate(cleaned.to_list()):
        if equal := by_text.get(row[2:]):
            found[place] = equal.pop()
    return found


def with_origins(kept: Rows, rows: ConfigRows, positions: Array) -> Rows:
    """The rows under the file and line of their inputs, so that logs read as they did when the split was made."""
    files, lines, known = kept.files.copy(), kept.lines.copy(), positions != ABSENT
    files[known], lines[known] = rows.all_rows.files[positions[known]], rows.all_rows.lines[positions[known]]
    return Rows(kept.columns, files, lines)


def on_skipped_lines(kept: Rows, rows: ConfigRows) -> Array:
    """Which rows stand on a line that the recipe now skips. Such a line was never parsed, so it is searched."""
    skipped = [f.row for _, source in rows.sources for f in source.skipped if f.criterion == SKIPPED_LINE]
    if not skipped or not len(kept):
        return np.zeros(len(kept), np.bool_)
    lines = forms_of([" ".join(cells_of(row)) for row in skipped]).key.to_strings()
    keys = zip(*(Forms(column).key.to_strings() for column in kept.columns), strict=True)
    return np.array(
        [any(line in cells or all(cell in line for cell in cells) for line in filter(None, lines)) for cells in keys]
    )
