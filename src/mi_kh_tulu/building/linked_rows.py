"""Rows of several configs that must be held out together, and whether they have any other relative.

Multi-way corpora repeat a sentence in each language pair. Held out in one, it must not stay in another's train
split, so rows that share a sentence form a family, which is held out whole or not at all.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.auditing import shared_languages
from mi_kh_tulu.leaks import Policy, have_relatives, index_of
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import ABSENT, Forms, Lexicon, Texts


class _Reference(NamedTuple):
    """Rows to search for relatives, and where the corpus rows `members` stand in them."""

    rows: Rows
    members: Array
    positions: Array


class Families:
    """Rows are numbered through all configs, and a family by its first row."""

    def __init__(self, corpora: Mapping[str, Rows], languages: Mapping[str, Sequence[str]], policy: Policy) -> None:
        self._policy = policy
        starts = offsets_of(np.array([len(rows) for rows in corpora.values()]))
        numbers = {
            name: np.arange(len(rows)) + start for (name, rows), start in zip(corpora.items(), starts, strict=False)
        }
        keys = {name: [Forms(column).key for column in rows.columns] for name, rows in corpora.items()}
        self._references = [_Reference(rows, numbers[name], np.arange(len(rows))) for name, rows in corpora.items()]
        for places in shared_languages(languages).values():
            sentences = Lexicon(Texts.concat([keys[name][column] for name, column in places]))
            distinct = Rows.concat([corpora[name].column(column) for name, column in places]).take(
                sentences.first_rows()
            )
            members, has_key = np.concatenate([numbers[name] for name, _ in places]), sentences.ids != ABSENT
            self._references.append(_Reference(distinct, members[has_key], sentences.ids[has_key].astype(np.int64)))

        self._family = _connected(int(starts[-1]), self._references[len(corpora) :])
        self.of = {name: self._family[numbers[name]] for name in corpora}
        """For each config, the family of each of its rows."""
        self.sizes = np.bincount(self._family, minlength=starts[-1])
        # Equal keys within a config are the commonest relatives, and are ruled out for the whole corpus at once.
        self.may_be_free = np.ones(starts[-1], np.bool_)
        for name, families in self.of.items():
            self.may_be_free[np.flatnonzero(np.bincount(families) > 1)] = False
            for ids in (Lexicon(column).ids for column in keys[name]):
                self.may_be_free[families[(ids == ABSENT) | (np.bincount(ids + 1)[ids + 1] > 1)]] = False

    def without_relatives(self, families: Array) -> Array:
        """Those of `families` none of whose rows would leak from any row outside the family."""
        for rows, members, positions in self._references:
            chosen = np.isin(self._family[members], families)
            own, first = np.unique(positions[chosen], return_index=True)
            if len(own):
                related = have_relatives(index_of([rows.take(own)], self._policy), [rows], own)
                families = families[~np.isin(families, self._family[members[chosen][first[related]]])]
        return families


def _connected(count: int, languages: Sequence[_Reference]) -> Array:
    """For each row, the first row that it is linked to by a chain of shared sentences."""
    family = np.arange(count)
    while True:
        before = family.copy()
        for rows, members, sentences in languages:
            first = np.full(len(rows), count)
            np.minimum.at(first, sentences, family[members])
            np.minimum.at(family, members, first[sentences])
        family = family[family]
        if np.array_equal(family, before):
            return family
