"""Every step of a build up to the writing of files."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from mi_kh_tulu.building.benchmark import Benchmark
from mi_kh_tulu.building.benchmark_changes import BenchmarkChangeError
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.decontaminate import decontaminate, drop_cross_leaks, overlap
from mi_kh_tulu.building.erasure import Erased
from mi_kh_tulu.building.filtering import Remarks, filter_and_inspect
from mi_kh_tulu.building.outside import Outside
from mi_kh_tulu.building.private_rows import PrivateRows
from mi_kh_tulu.building.reading import drop_unwanted, read_inputs
from mi_kh_tulu.building.recipe import Recipe, read_recipe
from mi_kh_tulu.building.source_records import source_records
from mi_kh_tulu.building.split import split_together
from mi_kh_tulu.drop_reasons import ABOVE_DATA
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.quality import Similarity, measure_similarity
from mi_kh_tulu.release import MANIFEST, SPLITS, TRAIN, LocalFolder, SourceRecord
from mi_kh_tulu.remote import Fetcher


@dataclass
class Prepared:
    recipe: Recipe
    previous: LocalFolder
    configs: list[ConfigRows]
    outside: Outside
    sources: dict[str, list[SourceRecord]] = field(default_factory=dict)
    remarks: list[Remarks] = field(default_factory=list)
    similarity: dict[str, Similarity] = field(default_factory=dict)
    benchmarks: dict[str, Benchmark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def private_rows(self) -> PrivateRows:
        return PrivateRows((row for rows in self.configs for row in rows.private_rows()), Erased(self.recipe.erased))

    def input_files(self) -> list[Path]:
        own = [path for rows in self.configs for _, source in rows.sources for path in source.paths]
        return own + [path for source in (*self.outside.tests, *self.outside.train) for path in source.paths]


def prepare(recipe: Recipe, fetcher: Fetcher, previous: LocalFolder, renewed: Collection[str] = ()) -> Prepared:
    """`renewed` names the configs whose validation and test splits are not to be kept."""
    if recipe.sample and previous.recorded and not previous.recorded.sample:
        raise InputError(f"{previous.local(MANIFEST)} is of a real release, which a sample may not replace")
    prepared = Prepared(recipe, previous, *read_inputs(recipe, fetcher))
    _filter(prepared)
    for rows in prepared.configs:
        prepared.benchmarks[rows.name] = Benchmark(rows, recipe, previous, renew=rows.name in renewed)
        prepared.notes += prepared.benchmarks[rows.name].notes
    _stop_for_objections(prepared)
    _separate(prepared)
    for benchmark in prepared.benchmarks.values():
        benchmark.check_reproduced()
    _stop_for_objections(prepared)
    return prepared


def forecast(recipe_path: Path) -> dict[str, Counter[str]]:
    """How many training rows of each config a build would drop, by reason."""
    recipe, base = read_recipe(recipe_path), recipe_path.parent
    return {
        rows.name: Counter(finding.criterion for finding in rows.log(TRAIN) if finding.criterion != ABOVE_DATA)
        for rows in prepare(recipe, Fetcher(base), LocalFolder(base / recipe.out)).configs
    }


def _filter(prepared: Prepared) -> None:
    recipe = prepared.recipe
    for rows in prepared.configs:
        drop_unwanted(rows, Erased(recipe.erased))
    prepared.outside.clean_train(prepared.configs)
    for rows in prepared.configs:
        prepared.remarks.append(filter_and_inspect(rows))
        _require_rows(rows, "the filters")
        prepared.sources[rows.name] = source_records(rows)
        if model := rows.config.alignment_model:
            prepared.similarity[rows.name] = measure_similarity(rows.rows(*SPLITS), model, recipe.seed)


def _separate(prepared: Prepared) -> None:
    recipe, configs, policy = prepared.recipe, prepared.configs, prepared.recipe.leak_policy()
    prepared.notes += prepared.outside.clean_evaluation(configs)
    for rows in configs:
        decontaminate(rows, policy, recipe.seed)
        if rows.fixed and not rows.frozen and (record := prepared.benchmarks[rows.name].record):
            record.overlap = overlap(rows, policy)
    drawn = [rows for rows in configs if rows.config.split and not rows.fixed]
    for together in [drawn] if recipe.cross_leak else [[rows] for rows in drawn]:
        prepared.notes += split_together(together, policy, recipe.seed, prepared.outside)
    prepared.outside.count_unread()
    if policy.is_strict and recipe.cross_leak:
        drop_cross_leaks(configs, policy)
    for rows in configs:
        _require_rows(rows, "decontamination")


def _stop_for_objections(prepared: Prepared) -> None:
    if objections := {name: some.objections for name, some in prepared.benchmarks.items() if some.objections}:
        moves_others = any(rows.fixed and not rows.frozen for rows in prepared.configs if rows.name not in objections)
        raise BenchmarkChangeError(objections, moves_others)


def _require_rows(rows: ConfigRows, step: str) -> None:
    if not any(map(rows.size, SPLITS)):
        first = next((f for split in SPLITS for f in rows.log(split) if f.criterion != ABOVE_DATA), None)
        where = f" ({first.row.file}, line {first.row.line}: {first.criterion})" if first else ""
        raise InputError(f"{rows.name}: no row is left after {step}{where}")
