"""Read one source of a recipe: fetch it, clean it, and note what was skipped or changed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.auditing import measure
from mi_kh_tulu.building.recipe import Source
from mi_kh_tulu.building.source_files import check_named_sheets, excluded_lines, fetch_files, open_source
from mi_kh_tulu.corpus import Chunk, InputFile
from mi_kh_tulu.drop_reasons import ABOVE_DATA, SKIPPED_LINE
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import InputRecord, column_names
from mi_kh_tulu.remote import Fetcher, is_remote
from mi_kh_tulu.rows import Rows, byte_lengths
from mi_kh_tulu.text import Texts, normalise, repair


@dataclass(frozen=True)
class SourceRows:
    source: Source
    name: str
    rows: Rows
    """Cleaned."""
    excluded: Array
    skipped: list[Finding]
    """Lines that are not among the rows: those above the data, and those that the recipe skips."""
    changes: list[dict[str, Any]]
    inputs: list[InputRecord]
    paths: list[Path]
    frozen_bytes: bytes | None
    passed_over: list[str]
    """Columns of text that were not read."""
    sheets: dict[str, str]
    """For a workbook, the sheet that each name in `rows.files` stands for."""


def read_source(source: Source, languages: list[str], fetcher: Fetcher, *, frozen: bool) -> SourceRows:
    # An edit to a frozen file is shown row by row, which says more than a checksum that differs.
    is_editable = frozen and not is_remote(source.path[0]) and fetcher.exists(source.path[0])
    files = fetch_files(source.model_copy(update={"sha256": []}) if is_editable else source, fetcher)
    if frozen:
        _check_can_be_copied(source, files, len(languages))
    corpus = open_source(source, files, languages, verbatim=frozen)
    parts, excluded, changes, sheets = [], [], [], {}
    for chunk in corpus.chunks():
        rows, changed = _cleaned(chunk)
        parts.append(_without_skipped(rows, files))
        excluded.append(excluded_lines(source, parts[-1].lines, chunk.sheet))
        changes += changed
        if chunk.sheet and len(rows):
            sheets[rows.files[0]] = chunk.sheet
    if not any(parts):
        raise corpus.empty()
    if not frozen and all(lacks_a_side(part).all() for part in parts):
        raise InputError(f"{corpus.name} has no rows with text in every column")
    check_named_sheets(source, corpus.name, list(sheets.values()))
    for file in files:
        if missing := set(file.skip_lines) - set(file.skipped) - {row.line for row in corpus.above}:
            raise InputError(f"{file.name} has no line {min(missing)} to skip")
    skipped = [Finding(row, SKIPPED_LINE) for file in files for _, row in sorted(file.skipped.items())]
    above = [row for row in corpus.above if not any(row[:2] == finding.row[:2] for finding in skipped)]
    count = sum(map(len, parts))
    return SourceRows(
        source,
        source.name or corpus.name,
        Rows.concat(parts),
        np.concatenate(excluded),
        [Finding(row, ABOVE_DATA) for row in above] + skipped,
        [] if frozen else changes,
        [
            InputRecord(file=file.name, sha256=file.sha256, rows=count + len(file.skipped), read_as=corpus.description)
            for file in files
        ],
        [file.path for file in files],
        files[0].path.read_bytes() if frozen else None,
        list(corpus.passed_over),
        sheets,
    )


def lacks_a_side(rows: Rows) -> Array:
    return np.asarray(np.logical_or.reduce([byte_lengths(column) == 0 for column in rows.columns]))


def _without_skipped(rows: Rows, files: list[InputFile]) -> Rows:
    """The reader of two aligned files has left such lines out already. Other readers keep their places."""
    if len(files) != 1 or not files[0].skip_lines:
        return rows
    is_skipped = np.isin(rows.lines, files[0].skip_lines)
    for row in rows.take(np.flatnonzero(is_skipped)).to_list():
        files[0].skipped.setdefault(row.line, row)
    return rows.take(np.flatnonzero(~is_skipped))


def _check_can_be_copied(source: Source, files: list[InputFile], width: int) -> None:
    need = "a frozen split is copied byte for byte, so it must be one TSV file in the format of a release"
    reshaped = source.columns or source.header or source.quoting or source.skip_lines or source.exclude_rows
    if len(files) != 1 or reshaped:
        raise InputError(f"{files[0].name}: {need}, with no reading options")
    try:
        measure(files[0], width)
    except InputError as error:
        raise InputError(f"{error} ({need})") from None
    if not files[0].path.read_bytes().startswith(files[0].head):
        raise InputError(f"{files[0].name} is compressed ({need})")


def _cleaned(chunk: Chunk) -> tuple[Rows, list[dict[str, Any]]]:
    """The rows cleaned, and an entry for each cell that was unwrapped or repaired."""
    columns, changes = [], []
    for position, name in enumerate(column_names(len(chunk.rows.columns))):
        raw = Texts.from_arrow(chunk.rows.columns[position])
        normalised = normalise(raw)
        cleaned = repair(normalised)
        # A copy in Arrow's pool, which can hand the memory back once the chunks are joined. Malloc would keep it.
        columns.append(pa.concat_arrays([cleaned.to_arrow()]))
        unwrapped = np.flatnonzero(chunk.unwrapped[position] if chunk.unwrapped else [])
        inner = raw.take(unwrapped).to_strings()
        repaired = np.flatnonzero(cleaned.lengths != normalised.lengths)
        for change, rows, befores, afters in (
            ("unwrap", unwrapped, ['"' + text.replace('"', '""') + '"' for text in inner], inner),
            ("repair", repaired, normalised.take(repaired).to_strings(), cleaned.take(repaired).to_strings()),
        ):
            changes += [
                {"file": file, "line": int(line), "column": name, "change": change, "before": before, "after": after}
                for file, line, before, after in zip(
                    chunk.rows.files[rows], chunk.rows.lines[rows], befores, afters, strict=True
                )
            ]
    return chunk.rows.with_columns(columns), sorted(changes, key=lambda change: change["line"])
