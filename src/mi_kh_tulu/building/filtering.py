"""Run a config's filters, and find what a person should look at: slips and doubtful rows."""

from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.sources import SourceRows
from mi_kh_tulu.corpus import ALL_SHEETS
from mi_kh_tulu.quality import (
    FILTERS,
    Doubts,
    Filter,
    Hits,
    Sides,
    SlippedLines,
    UnjudgedLines,
    as_findings,
    find_doubts,
    find_slips,
)
from mi_kh_tulu.release import SPLITS
from mi_kh_tulu.text import ABSENT


@dataclass(frozen=True)
class Remarks:
    slips: list[SlippedLines]
    unjudged: list[UnjudgedLines]
    doubts: list[Doubts]
    notes: list[str]


def filter_and_inspect(config: ConfigRows) -> Remarks:
    sides = Sides.of(config.all_rows, config.config.languages)
    # Before the filters, which would take rows out of a slipped stretch and hide its pattern.
    slips, unjudged = find_slips(_still_kept(config, sides))
    _apply_filters(config, _still_kept(config, sides))
    notes = [_passed_over(source) for _, source in config.sources if source.passed_over]
    return Remarks(_with_sheets(config, slips), unjudged, _doubts(config, _still_kept(config, sides)), notes)


def _still_kept(config: ConfigRows, sides: Sides) -> Sides:
    splits = np.full(len(config.kept), ABSENT, np.int32)
    for number, split in enumerate(SPLITS):
        splits[config.positions(split)] = number
    return replace(sides, splits=splits)


def _apply_filters(config: ConfigRows, sides: Sides) -> None:
    """A row that fails several filters is logged under the first."""
    found = {kind.name: _hits(config, sides, kind) for kind in FILTERS if not kind.compares_rows}
    # Sources may differ in their filters, and no row may give way to one that is dropped itself.
    fails = np.zeros(len(config.kept), np.bool_)
    for hits, _ in chain.from_iterable(found.values()):
        fails[hits.rows] = True
    apart = replace(sides, splits=np.where(fails & sides.kept, sides.splits + len(SPLITS), sides.splits))
    for kind in FILTERS:
        for hits, setting in _hits(config, apart, kind) if kind.compares_rows else found[kind.name]:
            limit = kind.limit(setting) if kind.limit else None
            config.drop(hits.rows, as_findings(config.all_rows, hits, kind.name, limit))


def _hits(config: ConfigRows, sides: Sides, kind: Filter) -> list[tuple[Hits, Any]]:
    """For each setting that a filter has among the sources, the rows that it drops from them."""
    by_source = [
        split not in config.frozen and read.source.filters.setting(kind, config.config.filters)
        for split, read in config.sources
    ]
    distinct = [setting for place, setting in enumerate(by_source) if setting and setting not in by_source[:place]]
    sizes = np.diff(config.source_offsets)
    return [
        (_among(kind.hits(sides, setting), np.repeat([own == setting for own in by_source], sizes)), setting)
        for setting in distinct
    ]


def _among(hits: Hits, asked: Array) -> Hits:
    if hits.matches is not None:
        # Of two rows that clash, the one from a source without the filter stays, even if it comes later.
        in_order = asked[hits.rows]
        rows, matches = np.where(in_order, hits.rows, hits.matches), np.where(in_order, hits.matches, hits.rows)
        hits = Hits(rows, hits.scores, matches)
    return hits.only(asked[hits.rows])


def _doubts(config: ConfigRows, sides: Sides) -> list[Doubts]:
    found, doubts = find_doubts(sides), []
    for (_, source), (start, end) in zip(config.sources, pairwise(config.source_offsets), strict=True):
        own = {kind: hits.only((hits.rows >= start) & (hits.rows < end)) for kind, hits in found.items()}
        doubts.append(Doubts(config.name, source.name, source.sheets, config.all_rows, own))
    return [source for source in doubts if source.counts]


def _passed_over(source: SourceRows) -> str:
    return (
        f"{source.inputs[0].file} also has text that was not read, in {', '.join(map(repr, source.passed_over))}; "
        "if that is the text to release, name it in the source's `columns`"
    )


def _with_sheets(config: ConfigRows, slips: list[SlippedLines]) -> list[SlippedLines]:
    """A source that reads all sheets excludes rows by sheet."""
    sheets = {
        file: sheet
        for _, read in config.sources
        if read.source.sheet == ALL_SHEETS
        for file, sheet in read.sheets.items()
    }
    return [replace(slip, sheet=sheets.get(slip.file)) for slip in slips]
