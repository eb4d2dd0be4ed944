"""Both sides occur in one reference row, each in a place of its own."""

from collections.abc import Sequence

import numpy as np

from mi_kh_tulu.leaks.criteria import SOURCE, TARGET, Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher
from mi_kh_tulu.leaks.matchers.equal import SidedOccurrences
from mi_kh_tulu.leaks.needles import Needles, Owners
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import ABSENT, Lexicon, tuples


class PairMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self._occurrences = SidedOccurrences(needles, twins[0])
        ids, count = self._occurrences.ids(needles, needles.in_pair), self._occurrences.count
        # Each reading of a row's source makes a pair with each reading of its target.
        sources = np.flatnonzero((needles.sides == SOURCE) & (ids != ABSENT))
        is_target = (needles.sides == TARGET) & (ids != ABSENT)
        by_row = Owners(np.where(is_target, needles.rows, ABSENT), ids, needles.sides, needles.rows.max(initial=0) + 1)
        targets, places = by_row.of(needles.rows[sources])
        sides, rows = (ids[sources[places]], by_row.rows[targets]), needles.rows[sources[places]]
        pairs = Lexicon(tuples(*sides))
        self.owners = Owners(pairs.ids, rows, np.zeros(len(rows), np.int8), len(pairs))

        # A pair is sought from the side that fewer pairs share.
        self._sides = np.stack(sides, axis=1)[pairs.first_rows()]
        uses = np.bincount(self._sides.ravel(), minlength=count)
        rarer, numbers = uses[self._sides].argmin(axis=1), np.arange(len(pairs))
        self._by_rarer, self._owned = Owners(self._sides[numbers, rarer], numbers, rarer, count), uses > 0

    def match(self, reference: Reference, goal: Goal) -> Hits:
        hits, count = self._occurrences.find(reference, self._owned), self._occurrences.count
        keys = reference.rows[hits.readings] * count + hits.ids
        order = np.argsort(keys, kind="stable")
        keys, places = np.append(keys[order], -1), hits.places[order]
        firsts = keys[:-1][np.diff(keys[:-1], prepend=-1) != 0]
        owners, which = self._by_rarer.of(firsts % max(count, 1))
        pairs = self._by_rarer.rows[owners]
        wanted = (firsts - firsts % max(count, 1))[which, None] + self._sides[pairs]
        found = keys[:-1].searchsorted(wanted)
        whole = (keys[found] == wanted).all(axis=1)
        pairs, wanted, found = pairs[whole], wanted[whole], found[whole]
        found[:, TARGET] += (places[found[:, SOURCE]] == places[found[:, TARGET]]).all(axis=1)
        whole = keys[found[:, TARGET]] == wanted[:, TARGET]
        return Hits(pairs[whole], np.ones(whole.sum()), places[found[whole]].reshape(-1, 6))
