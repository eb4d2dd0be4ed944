"""Read one source of a recipe: fetch it, clean it, and note what was skipped or changed."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.auditing import measure
from mi_kh_tulu.building.recipe import Source
from mi_kh_tulu.corpus import VERBATIM, Chunk, InputFile, ReadOptions, open_files
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.release import InputRecord, column_names, is_released_file
from mi_kh_tulu.remote import Fetcher, is_remote, public_name
from mi_kh_tulu.rows import Row, Rows
from mi_kh_tulu.text import Texts, normalise, repair


@dataclass(frozen=True)
class SourceRows:
    source: Source
    name: str
    rows: Rows
    """Cleaned."""
    skipped: list[Row]
    changes: list[dict[str, Any]]
    inputs: list[InputRecord]
    paths: list[Path]
    frozen_bytes: bytes | None

    @property
    def excluded(self) -> Array:
        excluded = np.zeros(len(self.rows), np.bool_)
        for first, last in self.source.exclude_rows:
            excluded |= (self.rows.lines >= first) & (self.rows.lines <= last)
        return excluded


def read_source(source: Source, languages: list[str], fetcher: Fetcher, *, frozen: bool) -> SourceRows:
    files = _files(source, fetcher)
    options = ReadOptions(
        **source.model_dump(include={"format", "delimiter", "header", "quoting", "sheet"}),
        columns=None if source.columns is None else tuple(source.columns),
        languages=tuple(languages),
    )
    if frozen:
        _check_can_be_copied(source, files, len(languages))
    if frozen or (len(files) == 1 and is_released_file(files[0].path)):
        options = replace(VERBATIM, columns=options.columns, languages=options.languages)
    corpus, parts, changes = open_files(files, options), [], []
    for chunk in corpus.chunks():
        rows, changed = _cleaned(chunk)
        parts.append(rows)
        changes += changed
    if not any(parts):
        raise corpus.empty()
    rows = Rows.concat(parts)
    if len(files) == 1 and files[0].skip_lines:
        skipped = np.isin(rows.lines, files[0].skip_lines)
        for row in rows.take(np.flatnonzero(skipped)).to_list():
            files[0].skipped.setdefault(row.line, row)
        rows = rows.take(np.flatnonzero(~skipped))
    for file in files:
        if missing := set(file.skip_lines) - set(file.skipped):
            raise InputError(f"{file.name} has no line {min(missing)} to skip")
    inputs = [
        InputRecord(file=file.name, sha256=file.sha256, rows=len(rows) + len(file.skipped), read_as=corpus.description)
        for file in files
    ]
    return SourceRows(
        source,
        source.name or corpus.name,
        rows,
        [row for file in files for _, row in sorted(file.skipped.items())],
        [] if frozen else changes,
        inputs,
        [file.path for file in files],
        files[0].path.read_bytes() if frozen else None,
    )


def _files(source: Source, fetcher: Fetcher) -> list[InputFile]:
    addresses = source.path
    if len(addresses) == 1 and not source.sha256 and not is_remote(addresses[0]) and not fetcher.exists(addresses[0]):
        addresses = addresses[0].split(",", 1)
    names = list(map(public_name, addresses))
    skips: list[list[int]] = [[] for _ in addresses]
    if isinstance(source.skip_lines, list):
        if source.skip_lines and len(addresses) == 2:
            raise InputError(f'say which file to skip lines of: skip_lines = {{ "{names[0]}" = {source.skip_lines} }}')
        skips[0] = source.skip_lines
    else:
        for key, lines in source.skip_lines.items():
            named = [place for place, name in enumerate(names) if f"/{name}".endswith(f"/{key}")]
            if len(named) != 1:
                raise InputError(f"skip_lines: {unknown('file', key, names)}")
            skips[named[0]] += lines
    checksums = source.sha256 or [""] * len(addresses)
    return [
        InputFile(fetcher.fetch(address, checksum), name, skip_lines=lines, skip_blank_lines=source.skip_blank_lines)
        for address, checksum, name, lines in zip(addresses, checksums, names, skips, strict=True)
    ]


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
        columns.append(cleaned.to_arrow())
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
