"""What every matcher takes and returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.needles import Needles, Owners
from mi_kh_tulu.leaks.reference import Reference, Units

NOBODY = -1


class Hits(NamedTuple):
    """Matches between a matcher's numbers and readings of the reference."""

    ids: Array
    scores: Array
    places: Array
    """Reading, start and end, among the code points of the criterion's form. A pair has three more, for its target."""

    @classmethod
    def at(cls, ids: Array, scores: Array, readings: Array, starts: Array, ends: Array) -> Self:
        return cls(ids, scores, np.array([readings, starts, ends]).T)

    @property
    def readings(self) -> Array:
        return self.places[:, 0]

    def take(self, which: Array) -> "Hits":
        return Hits(self.ids[which], self.scores[which], self.places[which])


class Goal(NamedTuple):
    """What is left to find. It only saves time: a matcher may return more."""

    floors: Array
    """For each of the matcher's numbers, the score to beat. Empty if it is the reference rows that seek a match."""
    settled: Array
    """In that case, which readings belong to rows that have one."""
    own: Array
    """For each number, the group of reference rows to pass over. Empty if rows have no groups."""


class Matcher(ABC):
    """Serves one criterion, or a source criterion and its target twin."""

    owners: Owners

    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        self.twins = twins

    @abstractmethod
    def match(self, reference: Reference, goal: Goal) -> Hits:
        """At least each number's best hit, the earliest on a tie, or one hit for each reading that seeks one.

        That one must not depend on the other rows of the batch.
        """


class Search(NamedTuple):
    """A goal as kernels take it, with the results so far: one for each needle or, `for_reference`, for each unit."""

    scores: Array
    partners: Array
    own: Array
    groups: Array
    for_reference: bool

    @classmethod
    def of(cls, goal: Goal, reference: Reference, units: Units) -> Self:
        for_reference, groups = not len(goal.floors), reference.batch.groups
        scores = units.spread(goal.settled).astype(float) if for_reference else goal.floors.copy()
        groups = goal.own if groups is None or not len(goal.own) else units.spread(groups[reference.rows])
        return cls(scores, np.full(len(scores), NOBODY), goal.own, groups, for_reference)

    def found(self) -> tuple[Array, Array, Array]:
        """The needles, units and scores of the matches."""
        seekers = np.flatnonzero(self.partners != NOBODY)
        partners = self.partners[seekers]
        needles, units = (partners, seekers) if self.for_reference else (seekers, partners)
        return needles, units, self.scores[seekers]

    def hits(self, units: Units) -> Hits:
        needles, found, scores = self.found()
        return Hits.at(needles, scores, units.readings(found), units.texts.starts[found], units.texts.ends[found])


@kernel
def is_settled(search: Search, unit: int) -> bool:
    return search.for_reference and bool(search.scores[unit] > 0)


@kernel
def to_beat(search: Search, needle: int, unit: int) -> float:
    if search.for_reference:
        return 0.0
    return 1.0 if len(search.own) and search.own[needle] == search.groups[unit] else float(search.scores[needle])


@kernel
def wins_tie(search: Search, needle: int, unit: int) -> bool:
    """For a matcher that takes the units out of order."""
    return not search.for_reference and not len(search.own) and bool(unit < search.partners[needle])


@kernel
def offer(search: Search, needle: int, unit: int, score: float) -> None:
    """Record a match, if it is better than the last. Where rows have groups, any match is enough."""
    if search.for_reference:
        if not is_settled(search, unit):
            search.scores[unit], search.partners[unit] = score, needle
    elif score > to_beat(search, needle, unit) or (wins_tie(search, needle, unit) and score == search.scores[needle]):
        search.scores[needle], search.partners[needle] = 1.0 if len(search.own) else score, unit
