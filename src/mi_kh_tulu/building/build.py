"""`build`: from a recipe to a release."""

from dataclasses import dataclass, field
from pathlib import Path

from mi_kh_tulu.auditing import Audit
from mi_kh_tulu.building import filtering
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.decontaminate import decontaminate, drop_cross_leaks
from mi_kh_tulu.building.install import complete, install, locked, staging
from mi_kh_tulu.building.outputs import Outputs, source_records
from mi_kh_tulu.building.recipe import Config, Recipe, read_recipe
from mi_kh_tulu.building.sources import read_source
from mi_kh_tulu.building.split import split_together
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.log import Finding
from mi_kh_tulu.quality import Similarity, measure_similarity
from mi_kh_tulu.release import README, RECIPE, SPLITS, LocalFolder, Manifest, SourceRecord
from mi_kh_tulu.remote import Fetcher


@dataclass(frozen=True)
class ExpectedCount:
    what: str
    expected: int
    actual: int


@dataclass(frozen=True)
class BuildResult:
    out: Path
    manifest: Manifest
    sizes: dict[str, dict[str, int]]
    """Released rows, by config and split."""
    dropped: dict[str, dict[str, list[Finding]]]
    """The logs, by config and split."""
    audit: Audit
    slips: list[filtering.SlippedLines]
    similarity: dict[str, Similarity]
    expected: list[ExpectedCount]
    notes: list[str]
    files: list[Path] = field(repr=False)
    """The inputs and the release's files, which a report must not replace."""

    @property
    def verdict(self) -> str:
        dropped = sum(len(log) for logs in self.dropped.values() for log in logs.values())
        released = sum(size for sizes in self.sizes.values() for size in sizes.values())
        return f"Built and verified: {released:,} rows released, {dropped:,} dropped and logged"


def build(recipe: PathLike = RECIPE, *, out: PathLike | None = None, mirror: PathLike | None = None) -> BuildResult:
    """Regenerate a release's splits, logs, card and metadata. On any error the old release is left as it was."""
    recipe_path = Path(recipe, RECIPE) if Path(recipe).is_dir() else Path(recipe)
    plan = read_recipe(recipe_path)
    policy, folder = plan.leak_policy(), Path(out) if out is not None else recipe_path.parent / plan.out
    fetcher = Fetcher(recipe_path.parent, None if mirror is None else Path(mirror))
    pools = [_read(name, config, fetcher) for name, config in plan.configs.items()]

    slips, similarity = [], {}
    for pool in pools:
        filtering.drop_unusable(pool)
        filtering.check_column_order(pool, policy)
        slips += filtering.slipped_lines(pool)
        filtering.apply_filters(pool)
        _require_rows(pool, "the filters")
        if pool.config.alignment_model:
            similarity[pool.name] = measure_similarity(pool.rows(*SPLITS), pool.config.alignment_model, plan.seed)
    sources = {pool.name: source_records(pool) for pool in pools}

    for pool in pools:
        decontaminate(pool, policy, plan.seed)
    notes = split_together([pool for pool in pools if pool.config.split], policy, plan.seed)
    if policy.is_strict:
        drop_cross_leaks(pools, policy)
    for pool in pools:
        _require_rows(pool, "decontamination")

    inputs = [recipe_path, *(path for pool in pools for _, source in pool.sources for path in source.paths)]
    manifest, audit = _write(folder, plan, pools, sources, inputs)
    sizes = {p.name: {split: len(p.positions(split)) for split in manifest.configs[p.name].splits} for p in pools}
    return BuildResult(
        folder,
        manifest,
        sizes,
        {pool.name: {split: pool.log(split) for split in sizes[pool.name]} for pool in pools},
        audit,
        slips,
        similarity,
        [count for pool in pools for count in _expected_counts(pool, sources[pool.name])],
        notes + _size_notes(plan, sizes),
        inputs + LocalFolder(folder).release_files(),
    )


def _read(name: str, config: Config, fetcher: Fetcher) -> ConfigRows:
    sources = [
        (split, read_source(source, config.languages, fetcher, frozen=bool(config.frozen) and split != SPLITS[0]))
        for split, source in config.inputs()
    ]
    return ConfigRows(name, config, sources)


def _require_rows(pool: ConfigRows, step: str) -> None:
    if not pool.kept.any():
        first = next(finding for split in SPLITS for finding in pool.log(split))
        raise InputError(
            f"{pool.name}: no row is left after {step} ({first.row.file}, line {first.row.line}: {first.criterion})"
        )


def _write(
    folder: Path, plan: Recipe, pools: list[ConfigRows], sources: dict[str, list[SourceRecord]], inputs: list[Path]
) -> tuple[Manifest, Audit]:
    with locked(folder), staging(folder) as stage:
        previous = LocalFolder(folder)
        if plan.sample and previous.recorded and not previous.recorded.sample:
            raise InputError(f"{folder / 'release.json'} is of a real release, which a sample may not replace")
        outputs = Outputs(stage, plan, previous)
        for pool in pools:
            outputs.add(pool, sources[pool.name])
        audit = complete(stage, outputs.manifest, previous.read(README)).audit
        assert audit, "a built release always records its policy"
        for fault in audit.faults:
            raise InputError(f"{fault}. Check each source's `columns`, or give the config `trust_columns = true`")
        if audit.failed:
            raise RuntimeError(
                f"the new release failed its own check, and was not installed: {audit.failed[0].leaks[0]}"
            )
        install(stage, folder, outputs.manifest, inputs)
    return outputs.manifest, audit


def _expected_counts(pool: ConfigRows, records: list[SourceRecord]) -> list[ExpectedCount]:
    stated = [
        (f"{pool.name}, {r.name}", read.source.expected, [r])
        for (_, read), r in zip(pool.sources, records, strict=True)
    ]
    return [
        ExpectedCount(f"{name}, {when}", count, sum(getattr(record, key) for record in group))
        for name, expected, group in (*stated, (pool.name, pool.config.expected, records))
        for key, when in (("rows", "before filters"), ("kept", "after filters"))
        if (count := getattr(expected, key)) is not None
    ]


def _size_notes(plan: Recipe, sizes: dict[str, dict[str, int]]) -> list[str]:
    notes = []
    for name, splits in sizes.items():
        notes += [
            f"{name}: no {split} row is left, so that split is not released" for split in splits if not splits[split]
        ]
        if 0 < splits.get("test", 0) < (wanted := plan.configs[name].test_size or 0):
            notes.append(f"{name}: test has {splits['test']:,} clean rows, fewer than the {wanted:,} asked for")
    return notes
