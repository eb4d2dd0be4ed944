"""The steps before decontamination: stated exclusions, empty rows, the recipe's filters, and the alignment check."""

from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.building.ledger import Pool
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.leaks import Orientation, Policy, ReversedColumnsError
from mi_kh_tulu.quality import filters, find_slips
from mi_kh_tulu.release import SPLITS
from mi_kh_tulu.rows import byte_lengths
from mi_kh_tulu.text import Texts


@dataclass(frozen=True)
class SlippedLines:
    file: str
    first_line: int
    last_line: int
    shift: int | None

    def __str__(self) -> str:
        by = f" by {abs(self.shift)} row(s)" if self.shift else ""
        return (
            f"{self.file}, lines {self.first_line} to {self.last_line}: the two sides seem to have slipped{by}; "
            f"if so, add `exclude_rows = [[{self.first_line}, {self.last_line}]]` to the source"
        )


def drop_unusable(pool: Pool) -> None:
    pool.reject(np.flatnonzero(np.concatenate([source.excluded for _, source in pool.sources])), "excluded")
    is_empty = np.logical_or.reduce([byte_lengths(column) == 0 for column in pool.all_rows.columns])
    for (_, source), part in zip(pool.sources, np.split(is_empty, pool.source_offsets[1:-1]), strict=True):
        if part.all():
            raise InputError(f"{source.inputs[0].file} has no rows with text in every column")
    positions = pool.positions(*(split for split in SPLITS if split not in pool.frozen))
    pool.reject(positions[is_empty[positions]], "empty")


def slipped_lines(pool: Pool) -> list[SlippedLines]:
    """Runs before the filters, which would take rows out of a slipped stretch and hide its pattern."""
    found = []
    for start, end in zip(pool.source_offsets, pool.source_offsets[1:], strict=False):
        rows = pool.all_rows.take(start + np.flatnonzero(pool.kept[start:end]))
        if len(rows.columns) == 2:
            for first, last, shift in find_slips(*(Texts.from_arrow(column).lengths for column in rows.columns)):
                found.append(SlippedLines(rows.files[first], int(rows.lines[first]), int(rows.lines[last]), shift))
    return found


def apply_filters(pool: Pool) -> None:
    """A row that fails several filters is logged under the first."""
    wanted = pool.config.filters
    for split in (split for split in SPLITS if split not in pool.frozen and wanted.model_fields_set):
        positions = pool.positions(split)
        columns = [Texts.from_arrow(column) for column in pool.rows(split).columns]
        if wanted.dedup:
            copies, originals = filters.duplicates(columns)
            pool.reject_copies(positions[copies], positions[originals], "duplicate")
        if wanted.length:
            pool.reject(positions[filters.outside_length(columns, *wanted.length)], "length")
        if wanted.target_script:
            rows, shares = filters.outside_script(columns[-1], wanted.target_script.name, wanted.target_script.above)
            pool.reject(positions[rows], "target_script", shares)
        if wanted.identical:
            pool.reject(positions[filters.identical(columns[0], columns[1])], "identical")
        if wanted.length_ratio:
            rows, ratios = filters.outside_ratio(columns[0], columns[1], wanted.length_ratio)
            pool.reject(positions[rows], "length_ratio", ratios)


def check_column_order(pool: Pool, policy: Policy) -> None:
    """Stop if a source is the other way round from the test set or, where there is none, from the first source."""
    if len(pool.config.languages) != 2 or pool.config.trust_columns:
        return
    *others, standard = [source for _, source in (pool.sources[::-1] if pool.config.sources else pool.sources)]
    orientation = Orientation([standard.rows], policy)
    for source in others:
        for number, rows in enumerate(source.rows.batches()):
            if orientation.votes(rows).looks_reversed(is_first_batch=number == 0):
                raise InputError(
                    f"{ReversedColumnsError(rows, standard.name)}. Give the reversed source `columns = [2, 1]` or, "
                    "if both are right, give the config `trust_columns = true`"
                )
