"""`erase`: take the rows that hold a piece of text out of a release, its logs, and every later build."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mi_kh_tulu.building.benchmark_changes import BenchmarkChangeError
from mi_kh_tulu.building.build import build
from mi_kh_tulu.building.erasure import record_erased
from mi_kh_tulu.building.private_rows import cells_of
from mi_kh_tulu.building.reading import read_sources
from mi_kh_tulu.building.recipe import read_recipe, recipe_file
from mi_kh_tulu.building.result import BuildResult
from mi_kh_tulu.building.sources import SourceRows
from mi_kh_tulu.building.text_search import FoundRow, TextSearch
from mi_kh_tulu.corpus import ALL_SHEETS, InputFile, ReadOptions, open_files
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.release import INFOS, LOGS, MANIFEST, LocalFolder
from mi_kh_tulu.remote import Fetcher
from mi_kh_tulu.text import Forms


@dataclass(frozen=True)
class EraseResult:
    recipe: Path
    rows: list[FoundRow] = field(repr=False)
    """Every row that holds the text: in the inputs, the released files and the logs."""
    erased: bool
    raw_files: list[str]
    """Inputs that hold the text. They are never changed."""
    other_files: list[str]
    """Files that hold it outside any row, such as the card's own prose, and must be edited by hand."""
    repo: str | None
    build: BuildResult | None = field(default=None, repr=False)
    """None if nothing was erased, or if no release had been built yet."""


def erase(
    recipe: PathLike, text: str, *, yes: bool = False, out: PathLike | None = None, mirror: PathLike | None = None
) -> EraseResult:
    """Find the rows that hold `text`. With `yes`, record them in the recipe by their hashes, and build again."""
    recipe_path, search = recipe_file(recipe), TextSearch(text)
    plan = read_recipe(recipe_path)
    release = LocalFolder(Path(out) if out is not None else recipe_path.parent / plan.out)
    sources = read_sources(plan, Fetcher(recipe_path.parent, None if mirror is None else Path(mirror)))
    found, raw_files = _search_inputs(search, sources)
    found += _search_release(search, release)
    built = None
    if yes and found:
        record_erased(recipe_path, [cell for row in found for cell in row.holding])
        built = _rebuild(recipe_path, release, mirror) if release.recorded else None
    other_files = list(_other_files(search, release, recipe_path))
    return EraseResult(recipe_path, found, yes and bool(found), raw_files, other_files, plan.repo, built)


def _search_inputs(search: TextSearch, sources: list[SourceRows]) -> tuple[list[FoundRow], list[str]]:
    found: dict[tuple[str, int, tuple[str, ...]], FoundRow] = {}  # Two configs may read one file.
    files: dict[str, None] = {}
    for source in sources:
        own = list(search.in_rows([source.rows]))
        found |= {(row.file, row.line, tuple(row.texts)): row for row in own}
        in_skipped = search.in_any([cell for finding in source.skipped for cell in cells_of(finding.row)])
        is_aligned = len(source.paths) == 2
        for side, (file, path) in enumerate(zip(source.inputs, source.paths, strict=True)):
            in_rows = any(row.texts[side] in row.holding for row in own) if is_aligned else bool(own) or in_skipped
            if in_rows or _file_holds(search, path) or _unread_cells_hold(search, path, file.file, source):
                files[file.file] = None
    return list(found.values()), list(files)


def _unread_cells_hold(search: TextSearch, path: Path, name: str, source: SourceRows) -> bool:
    """In a workbook or a compressed file, other columns and sheets cannot be searched as plain text."""
    options = ReadOptions(format=source.source.format, sheet=ALL_SHEETS if source.sheets else None)
    with suppress(InputError):  # Without the recipe's options, such as `skip_lines`, the file may be unreadable.
        chunks = open_files([InputFile(path, name)], options).text_chunks()
        return any(search.among(Forms(chunk.rows.texts)).any() for chunk in chunks)
    return False


def _search_release(search: TextSearch, release: LocalFolder) -> Iterator[FoundRow]:
    if not release.recorded:
        return
    prefix = "" if (root := os.path.normpath(release.root)) == "." else f"{root}/"
    for config in release.manifest.configs:
        for split, path in release.splits(config).items():
            if release.has(path):
                yield from search.in_rows(chunk.rows for chunk in release.corpus(config, split, prefix).chunks())
    for path in _logs(release):
        yield from search.in_log(prefix + path, release.read(path) or b"")


def _logs(release: LocalFolder) -> list[str]:
    manifest = release.recorded
    listed = [*manifest.outputs, *manifest.earlier_logs] if manifest else []
    return sorted({path for path in listed if path.startswith(f"{LOGS}/")})


def _other_files(search: TextSearch, release: LocalFolder, recipe: Path) -> Iterator[str]:
    logs = set(_logs(release))
    strays = [path for path in release.paths() if path.startswith(f"{LOGS}/") and path not in logs]
    documents = [release.local(path) for path in (INFOS, MANIFEST, *strays)] + sorted(release.root.glob("*.md"))
    for path in (recipe, *documents):
        if path.is_file() and _file_holds(search, path):
            yield os.path.normpath(path)


def _file_holds(search: TextSearch, path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return any(map(search.in_any, iter(lambda: file.readlines(1 << 22), [])))


def _rebuild(recipe: Path, release: LocalFolder, mirror: PathLike | None) -> BuildResult:
    try:
        return build(recipe, out=release.root, mirror=mirror)
    except InputError as error:
        cause = error.description if isinstance(error, BenchmarkChangeError) else error
        raise InputError(
            f"{recipe} now records the rows as erased, but the release holds them until `build` succeeds: {cause}"
        ) from None
