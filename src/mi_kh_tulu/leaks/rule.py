"""A matcher at work for its criteria: from its hits to the rows that they concern."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.findings import Best
from mi_kh_tulu.leaks.matchers.base import NOBODY, Goal, Hits, Matcher
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference

_NO_GROUPS, _NO_FLOORS, _NOT_SETTLED = np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.bool_)


class Caught(NamedTuple):
    """Evaluation rows, each with a criterion's rank and the hit that meets it."""

    rows: Array
    ranks: Array
    hits: Hits


def _firsts(owners: Array, *preferences: Array) -> Array:
    """For each distinct owner, the place that comes first by the preferences, and then by its own order."""
    order = np.lexsort((*preferences[::-1], owners))
    return np.asarray(order[np.diff(owners[order], prepend=-1) != 0])


class Rule:
    def __init__(self, needles: Needles, twins: Sequence[Criterion], rank: int, groups: Array | None) -> None:
        module = import_module(f"{__package__}.matchers.{twins[0].matcher}")
        self.matcher: Matcher = getattr(module, f"{twins[0].matcher.title()}Matcher")(needles, twins)
        self.owners = owners = self.matcher.owners
        self.ranks = (rank + owners.sides - (twins[0].side or 0)).astype(np.int8)
        """For each owner."""
        self._own = _NO_GROUPS
        if groups is not None:  # What two groups own, each leaks from the other.
            most = np.iinfo(np.int64).max
            lowest, highest = owners.least(groups[owners.rows], most), -owners.least(-groups[owners.rows], most)
            self._own = np.where(lowest == highest, lowest, NOBODY)

    def improvements(self, reference: Reference, known: Best) -> Caught | None:
        """The evaluation rows for which this batch has a better match than `known`."""
        floors = known.floors(self.owners.rows, self.ranks)
        if len(self._own):
            floors = np.maximum(floors, known.scores[self.owners.rows] > 0)
        if not (floors < 1).any():
            return None
        goal = Goal(self.owners.least(floors, 1.0), _NOT_SETTLED, self._own)
        hits = self.matcher.match(reference, goal)
        is_better = hits.scores > goal.floors[hits.ids]
        if len(self._own) and reference.batch.groups is not None:
            is_better &= self._own[hits.ids] != reference.batch.groups[reference.rows[hits.readings]]
        if not is_better.any():
            return None
        hits = hits.take(np.flatnonzero(is_better))
        hits = hits.take(_firsts(hits.ids, -hits.scores, hits.readings))
        owners, which = self.owners.of(hits.ids)
        better = hits.scores[which] > floors[owners]
        owners, hits = owners[better], hits.take(which[better])
        best = _firsts(self.owners.rows[owners], self.ranks[owners], -hits.scores, hits.readings)
        return Caught(self.owners.rows[owners[best]], self.ranks[owners[best]], hits.take(best))

    def offences(self, reference: Reference, settled: Array) -> Caught:
        """One match for each row of the batch that has any, apart from the rows marked in `settled`."""
        goal = Goal(_NO_FLOORS, settled[reference.rows], _NO_GROUPS)
        hits = self.matcher.match(reference, goal)
        hits = hits.take(~goal.settled[hits.readings])
        owners = self.owners.offsets[hits.ids]
        first = _firsts(reference.rows[hits.readings], self.ranks[owners], hits.readings)
        return Caught(self.owners.rows[owners[first]], self.ranks[owners[first]], hits.take(first))
