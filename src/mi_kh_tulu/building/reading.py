"""Read every source of a recipe, and drop the rows that are known to be unwanted before any is compared."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.erasure import Erased
from mi_kh_tulu.building.outside import Outside, OutsideSource
from mi_kh_tulu.building.recipe import AddedRows, Config, Recipe
from mi_kh_tulu.building.sources import SourceRows, lacks_a_side, read_source
from mi_kh_tulu.drop_reasons import EMPTY, ERASED, EXCLUDED
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.quality import Orientation, ReversedColumnsError
from mi_kh_tulu.release import SPLITS, TRAIN
from mi_kh_tulu.remote import Fetcher


class Faults:
    """Collects the errors of several sources, so that one run shows them all."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}

    @contextmanager
    def collected(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._messages[str(error)] = None

    def stop_if_any(self) -> None:
        if len(self._messages) == 1:
            raise InputError(*self._messages)
        if self._messages:
            raise InputError("\n- ".join([f"{len(self._messages)} sources cannot be used:", *self._messages]))


def read_inputs(recipe: Recipe, fetcher: Fetcher) -> tuple[list[ConfigRows], Outside]:
    faults, configs = Faults(), []
    for name, config in recipe.configs.items():
        if sources := _read_sources(config, fetcher, faults):
            _check_column_order(config, sources, recipe.leak_policy(), faults)
            configs.append(ConfigRows(name, config, sources))
        del sources  # The config's rows are a copy.
        pa.default_memory_pool().release_unused()
    outside = Outside(recipe.leak_policy())
    for source in recipe.outside_tests:
        with faults.collected():
            outside.tests.append(OutsideSource(source, fetcher, as_test=True))
    for source in recipe.outside_train:
        with faults.collected():
            outside.train.append(OutsideSource(source, fetcher, as_test=False))
    faults.stop_if_any()
    return configs, outside


def read_sources(recipe: Recipe, fetcher: Fetcher) -> list[SourceRows]:
    """The cleaned input rows of all configs, with none dropped."""
    faults = Faults()
    sources = [source for config in recipe.configs.values() for _, source in _read_sources(config, fetcher, faults)]
    faults.stop_if_any()
    return sources


def _read_sources(config: Config, fetcher: Fetcher, faults: Faults) -> list[tuple[str, SourceRows]]:
    sources = []
    for split, source in config.inputs():
        with faults.collected():
            frozen = bool(config.frozen) and split != TRAIN
            sources.append((split, read_source(source, config.languages, fetcher, frozen=frozen)))
    return sources


def _check_column_order(config: Config, sources: list[tuple[str, SourceRows]], policy: Policy, faults: Faults) -> None:
    """A source must be the same way round as the test set or, where there is none, as the first source."""
    if len(config.languages) != 2 or config.trust_columns:
        return
    _, standard = max(sources, key=lambda entry: SPLITS.index(entry[0]))
    others = [source for _, source in sources if source is not standard]
    if not others:
        return
    orientation = Orientation([next(standard.rows.batches())], finds_swapped_rows=policy.is_strict)
    for source in others:
        with faults.collected():
            for number, rows in enumerate(source.rows.batches()):
                if orientation.votes(rows).looks_reversed(is_first_batch=number == 0):
                    raise InputError(
                        f"{ReversedColumnsError(rows, standard.name)}. Give the reversed source `columns = [2, 1]` "
                        "or, if both are right, give the config `trust_columns = true`"
                    )


def _row_digest(cells: tuple[str, ...]) -> str:
    return hashlib.sha256("\t".join(cells).encode()).hexdigest()


def drop_unwanted(rows: ConfigRows, erased: Erased) -> None:
    """Private rows go first, so that no other step logs them, or names them as a match."""
    rows.reject(np.flatnonzero(erased.among(rows.all_rows)), ERASED)
    removed = set(rows.config.removed_rows)
    for (split, source), start in zip(rows.sources, rows.source_offsets, strict=False):
        if split in rows.frozen:
            continue
        rows.reject(start + np.flatnonzero(source.excluded), EXCLUDED)
        if removed and not isinstance(source.source, AddedRows):
            cells = (
                row
                for batch in source.rows.batches()
                for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
            )
            rows.reject(start + np.flatnonzero([_row_digest(row) in removed for row in cells]), EXCLUDED)
        rows.reject(start + np.flatnonzero(lacks_a_side(source.rows)), EMPTY)
