"""Find the files of a recipe's source, and open them with its reading options."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.recipe import Source
from mi_kh_tulu.corpus import VERBATIM, Corpus, InputFile, ReadOptions, file_names_in, open_files
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.release import MANIFEST, README, is_released_file
from mi_kh_tulu.remote import HUB_SCHEME, Fetcher, HubAddress, hub_errors, is_remote, public_name

READING_OPTIONS = {"format", "delimiter", "header", "quoting", "sheet"}


def addresses_of(source: Source, fetcher: Fetcher) -> list[str]:
    if len(source.path) == 1 and not source.sha256 and not is_remote(source.path[0]):
        return file_names_in(source.path[0], fetcher.exists)
    return source.path


def fetch_files(source: Source, fetcher: Fetcher) -> list[InputFile]:
    addresses = addresses_of(source, fetcher)
    names = list(map(public_name, addresses))
    checksums = source.sha256 or [""] * len(addresses)
    return [
        InputFile(fetcher.fetch(address, checksum), name, skip_lines=lines, skip_blank_lines=source.skip_blank_lines)
        for address, checksum, name, lines in zip(addresses, checksums, names, _skips(source, names), strict=True)
    ]


def _skips(source: Source, names: list[str]) -> list[list[int]]:
    """The lines to skip in each file."""
    skips: list[list[int]] = [[] for _ in names]
    if isinstance(source.skip_lines, list):
        if source.skip_lines and len(names) == 2:
            raise InputError(f'say which file to skip lines of: skip_lines = {{ "{names[0]}" = {source.skip_lines} }}')
        return [source.skip_lines, *skips[1:]]
    for key, lines in source.skip_lines.items():
        named = [place for place, name in enumerate(names) if f"/{name}".endswith(f"/{key}")]
        if len(named) != 1:
            raise InputError(f"skip_lines: {unknown('file', key, names)}")
        skips[named[0]] += lines
    return skips


def open_source(
    source: Source, files: list[InputFile], languages: list[str] | None = None, *, verbatim: bool = False
) -> Corpus:
    options = ReadOptions(
        **source.model_dump(include=READING_OPTIONS),
        columns=None if source.columns is None else tuple(source.columns),
        languages=None if languages is None else tuple(languages),
    )
    if verbatim or (len(files) == 1 and _is_released(source.path[0], files[0])):
        options = replace(VERBATIM, columns=options.columns, languages=options.languages)
    return open_files(files, options)


def _is_released(address: str, file: InputFile) -> bool:
    """A file from the Hub lies in the Hub's cache, where the files that tell must be put beside it."""
    if address.startswith(HUB_SCHEME) and address.endswith(".tsv"):
        from huggingface_hub import errors, hf_hub_download

        repo, _, path = HubAddress.parse(address)
        # The folder of a snapshot is named after its commit. A file from a mirror is in no snapshot.
        if file.path.parts[-path.count("/") - 3 :][0] == "snapshots":
            commit = file.path.parents[path.count("/")].name
            for name in (MANIFEST, README):
                with hub_errors(repo), suppress(errors.EntryNotFoundError):
                    hf_hub_download(repo, name, repo_type="dataset", revision=commit)
    return is_released_file(file.path)


def excluded_lines(source: Source, lines: Array, sheet: str = "") -> Array:
    """Which of the `lines` of a file, or of one of its sheets, `exclude_rows` names."""
    ranges = source.exclude_rows
    if isinstance(ranges, dict):
        ranges = [bounds for name, some in ranges.items() if name.lower() == sheet.lower() for bounds in some]
    excluded = np.zeros(len(lines), np.bool_)
    for first, last in ranges:
        excluded |= (lines >= first) & (lines <= last)
    return excluded


def check_named_sheets(source: Source, name: str, sheets: list[str]) -> None:
    """A line number means one row only together with its sheet."""
    if isinstance(source.exclude_rows, dict):
        if not sheets:
            raise InputError(f"{name} has no sheets, so its `exclude_rows` is a list, such as [[100, 250]]")
        if strange := [key for key in source.exclude_rows if key.lower() not in map(str.lower, sheets)]:
            raise InputError(f"{name}: exclude_rows: {unknown('sheet', strange[0], sheets)}")
    if len(sheets) > 1 and (source.skip_lines or (source.exclude_rows and isinstance(source.exclude_rows, list))):
        ranges = source.exclude_rows if source.exclude_rows and not source.skip_lines else [[17, 17]]
        raise InputError(
            f"{name} is read from {len(sheets)} sheets, so say whose rows to leave out: "
            f'exclude_rows = {{ "{sheets[0]}" = {ranges} }}'
        )
