"""Rows of several configs that must be held out together, and whether they leak from any other row.

Multi-way corpora repeat a sentence in each language pair. Held out in one, it must not stay in another's train
split, so rows that share a sentence form a group, which is held out whole or not at all.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.leaks import SOURCE, Batch, Policy, leak_from_other_groups
from mi_kh_tulu.release import TRAIN
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, digests

_NO_KEY = 0
_FIRST_SAMPLE, _SAMPLE_GROWTH, _LARGEST_SAMPLE_SHARE = 16, 3, 1 / 16


class GroupedRows(NamedTuple):
    """Some rows of one config, by their ascending positions, and the group of each."""

    config: ConfigRows
    positions: Array
    groups: Array

    def of(self, groups: Array | Sequence[int]) -> "GroupedRows":
        wanted = np.isin(self.groups, groups)
        return GroupedRows(self.config, self.positions[wanted], self.groups[wanted])

    def sample(self, share: float) -> "GroupedRows":
        step = max(round(1 / share), 1)
        return GroupedRows(self.config, self.positions[::step], self.groups[::step])

    def rows(self) -> Rows:
        return self.config.all_rows.take(self.positions)

    def batches(self) -> Iterator[Batch]:
        start = 0
        for rows in self.config.batches(self.positions):
            yield Batch(rows, (SOURCE,), self.groups[start : start + len(rows)])
            start += len(rows)


class RowGroups:
    """The train rows are numbered through all configs, and a group by its first row."""

    def __init__(self, configs: Sequence[ConfigRows], policy: Policy) -> None:
        self._policy = policy
        positions = [rows.positions(TRAIN) for rows in configs]
        starts = offsets_of(np.array(list(map(len, positions))))
        keys = [_key_hashes(rows) for rows in configs]
        owners = np.concatenate(
            [np.arange(part.size) // part.shape[1] + at for part, at in zip(keys, starts, strict=False)]
        )
        hashes = np.concatenate([part.ravel() for part in keys])
        groups = _connected(int(starts[-1]), owners[hashes != _NO_KEY], hashes[hashes != _NO_KEY])
        self.configs = list(map(GroupedRows, configs, positions, np.split(groups, starts[1:-1])))
        self.sizes = np.bincount(groups, minlength=starts[-1])
        # Equal keys within a config are the commonest leaks, and are ruled out for the whole corpus at once.
        self.may_be_clean = np.ones(starts[-1], np.bool_)
        self.may_be_clean[groups[owners[hashes == _NO_KEY]]] = False
        for config in self.configs:
            self.may_be_clean[np.flatnonzero(np.bincount(config.groups) > 1)] = False

    def clean(self, groups: Array) -> Array:
        """Those of `groups` none of whose rows would leak from any row outside the group."""
        # Templated rows are all so alike that no bound rules a pair out. But then a small sample already holds a
        # row that each leaks from, and only the few that outlast it are compared with all rows.
        share = _FIRST_SAMPLE / len(self.sizes)
        while share <= _LARGEST_SAMPLE_SHARE:
            groups = self._clean(groups, [config.sample(share) for config in self.configs], self._policy)
            share *= _SAMPLE_GROWTH
        for policy in self._policy.for_releases:
            groups = self._clean(groups, self.configs, policy)
        return groups

    def _clean(self, groups: Array, references: Sequence[GroupedRows], policy: Policy) -> Array:
        """`strict` compares all configs with one another, and `published` each with itself."""
        places = range(len(self.configs))
        for together in [places] if policy.is_strict else [[place] for place in places]:
            if policy not in self.configs[together[0]].config.held_to(self._policy):
                continue
            chosen = [self.configs[place].of(groups) for place in together]
            if len(owners := np.concatenate([part.groups for part in chosen])):
                evaluation = [Batch(part.rows(), (SOURCE,), part.groups) for part in chosen]
                reference = (batch for place in together for batch in references[place].batches())
                groups = groups[~np.isin(groups, owners[leak_from_other_groups(evaluation, reference, policy)])]
        return groups


def _key_hashes(rows: ConfigRows) -> Array:
    """A hash for each cell. Two that are equal by chance only tie two groups together."""
    parts = [np.zeros((0, len(rows.config.languages)), np.uint64)]
    for batch in rows.parts(TRAIN):
        keys = [Forms(column).key for column in batch.columns]
        parts.append(np.stack([np.where(key.lengths > 0, digests(key), _NO_KEY) for key in keys], axis=1))
    return np.concatenate(parts)


def _connected(count: int, rows: Array, hashes: Array) -> Array:
    """For each row, the first row that it is linked to by a chain of shared sentences."""
    order = np.argsort(hashes)
    links = np.flatnonzero(np.diff(hashes[order]) == 0)
    ones, others, group = rows[order[links]], rows[order[links + 1]], np.arange(count)
    while len(apart := np.flatnonzero(group[ones] != group[others])):
        ones, others = group[ones[apart]], group[others[apart]]
        np.minimum.at(group, np.maximum(ones, others), np.minimum(ones, others))
        while not np.array_equal(roots := group[group], group):
            group = roots
    return group
