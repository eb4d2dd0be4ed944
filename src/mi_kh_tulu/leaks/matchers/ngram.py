"""Runs of words, pooled over all reference rows. Whether they add up to a leak is known only after the scan."""

from collections.abc import Sequence

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search
from mi_kh_tulu.leaks.matchers.overlap import Measure, Overlaps
from mi_kh_tulu.leaks.matchers.runs import Runs
from mi_kh_tulu.leaks.matchers.vocabulary import distinct
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference


class NgramMatcher(Matcher):
    """Its hits are the rows that share the most with each needle, however little that is."""

    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self.ratio = needles.owners(twins), needles.policy.ratio("ngram")
        self.runs = needles.once(Runs, twins[0].form, needles.policy.ngram_length)
        sought, self.count = np.diff(self.owners.offsets) > 0, len(self.runs.lexicon)
        self.members = distinct(self.runs.members, self.count, sought)
        self._overlaps = Overlaps.of(self.members, self.count, Measure(0, 1), sought)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search = Search.of(goal, reference, units)
        held = self.runs.find(reference, units)[0]
        self._overlaps.search(np.arange(len(units.texts)), held, units.words.words, search)
        return search.hits(units)

    def held(self, reference: Reference) -> tuple[Array, Array]:
        """Rows of the batch, and beside each a run that it holds."""
        members = self.runs.find(reference, reference.units(self.twins))[0]
        runs, offsets = distinct(members, self.count, np.ones(len(reference.rows), np.bool_))
        return np.repeat(reference.rows, np.diff(offsets)), runs

    def pooled(self, present: Array) -> tuple[Array, Array]:
        """The owners that leak, given the runs marked in `present`, and the share of its runs that each has."""
        covered = np.diff(np.concatenate([[0], np.cumsum(present[self.members.ids])])[self.members.offsets])
        covered, sizes = covered[self.owners.ids], np.maximum(np.diff(self.members.offsets), 1)[self.owners.ids]
        leaking = np.flatnonzero(covered * self.ratio[1] >= sizes * self.ratio[0])
        return leaking, (covered / sizes)[leaking]

    def runs_of(self, owner: int) -> Array:
        needle = self.owners.ids[owner]
        return self.members.ids[self.members.offsets[needle] : self.members.offsets[needle + 1]]
