"""Run a config's filters, and find what a person should look at: slips and doubtful rows."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.leaks import Orientation, Policy, ReversedColumnsError
from mi_kh_tulu.quality import (
    FILTERS,
    Doubts,
    Filter,
    Filters,
    Hits,
    Sides,
    SlippedLines,
    UnjudgedLines,
    as_findings,
    find_doubts,
    find_slips,
)
from mi_kh_tulu.release import SPLITS
from mi_kh_tulu.rows import byte_lengths
from mi_kh_tulu.text import ABSENT


@dataclass(frozen=True)
class Remarks:
    slips: list[SlippedLines]
    unjudged: list[UnjudgedLines]
    doubts: list[Doubts]
    notes: list[str]


def filter_and_inspect(config: ConfigRows) -> Remarks:
    """A row that fails several filters is logged under the first."""
    sides = Sides.of(config.all_rows, config.config.languages)
    # Before the filters, which would take rows out of a slipped stretch and hide its pattern.
    slips, unjudged = find_slips(_still_kept(config, sides))
    for kind in FILTERS:
        for setting, asked in _settings(config, kind):
            _drop(config, kind, setting, kind.hits(_still_kept(config, sides), setting), asked)
    return Remarks(slips, unjudged, _doubts(config, _still_kept(config, sides)), _passed_over(config))


def _still_kept(config: ConfigRows, sides: Sides) -> Sides:
    splits = np.full(len(config.kept), ABSENT, np.int32)
    for number, split in enumerate(SPLITS):
        splits[config.positions(split)] = number
    return replace(sides, splits=splits)


def _settings(config: ConfigRows, kind: Filter) -> list[tuple[Any, Array]]:
    """Each setting that a filter has among the sources, and which rows it is for."""
    inherited = Filters.model_validate(config.config.filters.model_dump(exclude_unset=True))
    by_source = [
        split not in config.frozen and getattr(source.source, "filters", Filters()).setting(kind, inherited)
        for split, source in config.sources
    ]
    distinct = [setting for place, setting in enumerate(by_source) if setting and setting not in by_source[:place]]
    sizes = np.diff(config.source_offsets)
    return [(setting, np.repeat([own == setting for own in by_source], sizes)) for setting in distinct]


def _drop(config: ConfigRows, kind: Filter, setting: Any, hits: Hits, asked: Array) -> None:
    if hits.matches is not None:
        # Of two rows that clash, the one from a source without the filter stays, even if it comes later.
        in_order = asked[hits.rows]
        rows, matches = np.where(in_order, hits.rows, hits.matches), np.where(in_order, hits.matches, hits.rows)
        hits = Hits(rows, hits.scores, matches)
    hits = hits.only(asked[hits.rows])
    config.drop(hits.rows, as_findings(config.all_rows, hits, kind.name, kind.limit(setting) if kind.limit else None))


def _doubts(config: ConfigRows, sides: Sides) -> list[Doubts]:
    found, doubts = find_doubts(sides), []
    for (_, source), (start, end) in zip(config.sources, pairwise(config.source_offsets), strict=True):
        own = {kind: hits.only((hits.rows >= start) & (hits.rows < end)) for kind, hits in found.items()}
        doubts.append(Doubts(config.name, source.name, getattr(source, "sheets", {}), config.all_rows, own))
    return [source for source in doubts if source.counts]


def _passed_over(config: ConfigRows) -> list[str]:
    return [
        f"{source.inputs[0].file} also has text in {', '.join(map(repr, source.passed_over))}, which was not read; "
        "if that holds the right text, name it in the source's `columns`"
        for _, source in config.sources
        if getattr(source, "passed_over", None)
    ]


def slipped_lines(config: ConfigRows) -> list[SlippedLines]:
    return find_slips(_still_kept(config, Sides.of(config.all_rows, config.config.languages)))[0]


apply_filters = filter_and_inspect  # These two, and the rest of the file, go once `build` has moved.


def drop_unusable(pool: ConfigRows) -> None:
    pool.reject(np.flatnonzero(np.concatenate([source.excluded for _, source in pool.sources])), "excluded")
    is_empty = np.logical_or.reduce([byte_lengths(column) == 0 for column in pool.all_rows.columns])
    for (_, source), part in zip(pool.sources, np.split(is_empty, pool.source_offsets[1:-1]), strict=True):
        if part.all():
            raise InputError(f"{source.inputs[0].file} has no rows with text in every column")
    positions = pool.positions(*(split for split in SPLITS if split not in pool.frozen))
    pool.reject(positions[is_empty[positions]], "empty")


def check_column_order(pool: ConfigRows, policy: Policy) -> None:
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
