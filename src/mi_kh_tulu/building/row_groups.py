"""Rows of several configs that must be held out together, and whether they leak from any other row.

Multi-way corpora repeat a sentence in each language pair. Held out in one, it must not stay in another's train
split, so rows that share a sentence form a family, which is held out whole or not at all.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.leaks import SOURCE, Batch, Policy, leak_from_other_groups
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, digests

_NO_KEY = 0


class Families:
    """Rows are numbered through all configs, and a family by its first row."""

    def __init__(self, corpora: Mapping[str, Rows], languages: Mapping[str, Sequence[str]], policy: Policy) -> None:
        self._corpora, self._policy = corpora, policy
        starts = offsets_of(np.array([len(rows) for rows in corpora.values()]))
        keys = [_key_hashes(rows) for rows in corpora.values()]
        rows = np.concatenate(
            [np.arange(part.size) // part.shape[1] + at for part, at in zip(keys, starts, strict=False)]
        )
        hashes = np.concatenate([part.ravel() for part in keys])
        family = _connected(int(starts[-1]), rows[hashes != _NO_KEY], hashes[hashes != _NO_KEY])
        self.of = dict(zip(corpora, np.split(family, starts[1:-1]), strict=True))
        """For each config, the family of each of its rows."""
        self.sizes = np.bincount(family, minlength=starts[-1])
        # Equal keys within a config are the commonest leaks, and are ruled out for the whole corpus at once.
        self.may_be_free = np.ones(starts[-1], np.bool_)
        self.may_be_free[family[rows[hashes == _NO_KEY]]] = False
        for families in self.of.values():
            self.may_be_free[np.flatnonzero(np.bincount(families) > 1)] = False

    def without_relatives(self, families: Array) -> Array:
        """Those of `families` none of whose rows would leak from any row outside the family."""
        for policy in self._policy.for_releases:
            for names in [list(self._corpora)] if policy.is_strict else [[name] for name in self._corpora]:
                chosen = {name: np.flatnonzero(np.isin(self.of[name], families)) for name in names}
                evaluation = [
                    Batch(self._corpora[name].take(rows), (SOURCE,), self.of[name][rows])
                    for name, rows in chosen.items()
                ]
                if len(groups := np.concatenate([self.of[name][rows] for name, rows in chosen.items()])):
                    leaking = leak_from_other_groups(evaluation, self._batches(names), policy)
                    families = families[~np.isin(families, groups[leaking])]
        return families

    def _batches(self, names: Sequence[str]) -> Iterator[Batch]:
        for name in names:
            start = 0
            for rows in self._corpora[name].batches():
                yield Batch(rows, (SOURCE,), self.of[name][start : start + len(rows)])
                start += len(rows)


def _key_hashes(rows: Rows) -> Array:
    """A hash for each cell. Two that are equal by chance only tie two families together."""
    parts = [np.zeros((0, len(rows.columns)), np.uint64)]
    for batch in rows.batches():
        keys = [Forms(column).key for column in batch.columns]
        parts.append(np.stack([np.where(key.lengths > 0, digests(key), _NO_KEY) for key in keys], axis=1))
    return np.concatenate(parts)


def _connected(count: int, rows: Array, hashes: Array) -> Array:
    """For each row, the first row that it is linked to by a chain of shared sentences."""
    order = np.argsort(hashes)
    links = np.flatnonzero(np.diff(hashes[order]) == 0)
    ones, others, family = rows[order[links]], rows[order[links + 1]], np.arange(count)
    while len(apart := np.flatnonzero(family[ones] != family[others])):
        ones, others = family[ones[apart]], family[others[apart]]
        np.minimum.at(family, np.maximum(ones, others), np.minimum(ones, others))
        while not np.array_equal(roots := family[family], family):
            family = roots
    return family
