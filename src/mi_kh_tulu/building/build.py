"""`build`: from a recipe to a release."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mi_kh_tulu.auditing import Audit
from mi_kh_tulu.building.edits import require_accepted
from mi_kh_tulu.building.install import complete_build, install, locked, restored, staging
from mi_kh_tulu.building.outputs import Outputs
from mi_kh_tulu.building.prepare import Prepared, prepare
from mi_kh_tulu.building.recipe import read_recipe, recipe_file
from mi_kh_tulu.building.result import BuildResult, ExpectedCount, inputs_of, unchanged_sources
from mi_kh_tulu.building.versions import changes_since, version_lines
from mi_kh_tulu.cards import wrong_sizes
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.files import PathLike, write_whole
from mi_kh_tulu.release import RECIPE, TEST, LocalFolder
from mi_kh_tulu.remote import Fetcher


def build(
    recipe: PathLike = RECIPE,
    *,
    out: PathLike | None = None,
    mirror: PathLike | None = None,
    new_benchmark: bool | Collection[str] = False,
) -> BuildResult:
    """Regenerate a release's splits, logs, card and metadata. On any error the old release is left as it was.

    The released validation and test splits are kept, unless `new_benchmark` is true or names their config.
    """
    recipe_path = recipe_file(recipe)
    plan = read_recipe(recipe_path)
    folder = Path(out) if out is not None else recipe_path.parent / plan.out
    renewed = _named_configs(new_benchmark, plan.configs)
    mirror_path = None if mirror is None else Path(mirror)
    fetcher = Fetcher(recipe_path.parent, mirror_path)
    with _removed_if_left_empty(folder), locked(folder):
        require_accepted(recipe_path, folder, mirror_path)  # It may write hand edits into the recipe.
        prepared = prepare(read_recipe(recipe_path), fetcher, LocalFolder(folder), renewed)
        with staging(folder) as stage:
            return _write(prepared, recipe_path, stage)


@contextmanager
def _removed_if_left_empty(folder: Path) -> Iterator[None]:
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        yield
    finally:
        with suppress(OSError):
            for path in new_folders:
                path.rmdir()


def _named_configs(wanted: bool | Collection[str], configs: Collection[str]) -> Collection[str]:
    if isinstance(wanted, bool):
        return configs if wanted else ()
    names = [wanted] if isinstance(wanted, str) else wanted
    if strange := [name for name in names if name not in configs]:
        raise InputError(unknown("config", strange[0], configs))
    return names


def _write(prepared: Prepared, recipe_path: Path, stage: Path) -> BuildResult:
    previous, outputs, staged = prepared.previous, Outputs(stage, prepared), LocalFolder(stage)
    manifest = staged.recorded = outputs.manifest
    changes = changes_since(previous, staged)
    manifest.versions = version_lines(previous.recorded, manifest, changes)
    sizes = {rows.name: {s: rows.size(s) for s in manifest.configs[rows.name].splits} for rows in prepared.configs}
    notes = [*prepared.notes, *_size_notes(prepared, sizes), *restored(previous)]
    _update_pins(recipe_path, prepared)
    card = complete_build(stage, manifest, previous, recipe_path)
    audit = _passed(card.audit)
    notes += [f"{fault}; `verify` fails until you correct that" for fault in wrong_sizes(staged, card.files)]
    known = {(file.file, file.read_as) for file in inputs_of(previous.recorded)} if previous.recorded else set()
    inputs = [recipe_path, *prepared.input_files()]
    install(stage, previous.root, manifest, inputs)
    return BuildResult(
        out=previous.root,
        manifest=manifest,
        sizes=sizes,
        dropped=outputs.logs,
        changes=changes,
        errata=[erratum for benchmark in prepared.benchmarks.values() for erratum in benchmark.errata],
        kept_benchmarks=[
            rows.name for rows in prepared.configs if rows.fixed and all(s.record for s in rows.fixed.values())
        ],
        new_inputs=[file for file in inputs_of(manifest) if (file.file, file.read_as) not in known],
        unchanged_sources=unchanged_sources(previous.recorded, manifest),
        audit=audit,
        slips=[slip for remarks in prepared.remarks for slip in remarks.slips],
        unjudged=[lines for remarks in prepared.remarks for lines in remarks.unjudged],
        doubts=[doubts for remarks in prepared.remarks for doubts in remarks.doubts],
        similarity=prepared.similarity,
        expected=list(_expected_counts(prepared)),
        notes=notes + [note for remarks in prepared.remarks for note in remarks.notes],
        files=inputs + LocalFolder(previous.root).release_files(),
    )


def _passed(audit: Audit | None) -> Audit:
    assert audit, "a built release always records its policy"
    if audit.faults:
        raise InputError(f"{audit.faults[0]}. Check each source's `columns`, or give the config `trust_columns = true`")
    if audit.failed:
        raise RuntimeError(f"the new release failed its own check, and was not installed: {audit.failed[0].leaks[0]}")
    return audit


def _update_pins(recipe_path: Path, prepared: Prepared) -> None:
    """So that nobody has to compute the checksum of a frozen file whose edit was accepted."""
    if pins := {old: new for benchmark in prepared.benchmarks.values() for old, new in benchmark.new_pins.items()}:
        text = recipe_path.read_bytes().decode()
        write_whole(recipe_path, re.sub("|".join(pins), lambda pin: pins[pin[0].lower()], text, flags=re.I).encode())


def _expected_counts(prepared: Prepared) -> Iterator[ExpectedCount]:
    for rows in prepared.configs:
        records = prepared.sources[rows.name]
        stated = [
            (f"{rows.name}, {record.name}", read.source.expected, [record])
            for (_, read), record in zip(rows.sources, records, strict=True)
        ]
        for name, expected, group in (*stated, (rows.name, rows.config.expected, records)):
            if expected.rows is not None:
                yield ExpectedCount(f"{name}, before filters", expected.rows, sum(record.rows for record in group))
            if expected.kept is not None:
                yield ExpectedCount(f"{name}, after filters", expected.kept, sum(record.kept for record in group))
    for outside in (*prepared.outside.tests, *prepared.outside.train):
        if outside.source.expected.rows is not None:
            yield ExpectedCount(outside.record.name, outside.source.expected.rows, outside.record.rows)


def _size_notes(prepared: Prepared, sizes: dict[str, dict[str, int]]) -> Iterator[str]:
    for rows in prepared.configs:
        splits = sizes[rows.name]
        for split in (split for split, size in splits.items() if not size):
            yield f"{rows.name}: no {split} row is left, so that split is not released"
        if 0 < splits.get(TEST, 0) < (wanted := rows.config.test_size or 0):
            yield f"{rows.name}: test has {splits[TEST]:,} clean rows, fewer than the {wanted:,} asked for"
        for split, size in rows.config.split if rows.config.split and rows.fixed else ():
            if isinstance(size, int) and rows.size(split) < size:
                yield f"{rows.name}: the kept {split} split has {rows.size(split):,} rows, of {size:,} asked for"
