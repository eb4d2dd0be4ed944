"""A whole reference text is, word for word, at least half of a needle, in words or in letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, grouped, kernel
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search, is_settled, offer
from mi_kh_tulu.leaks.matchers.runs import SHORT_RUN, Runs
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import ABSENT


class _Index(NamedTuple):
    runs: Members
    places: Members
    """For each run, where it stands in `runs`."""
    lengths: Array
    """Of each needle, or 0 if it is not sought."""
    min_words: int


class PartMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._runs = needles.owners(twins), needles.once(Runs, twins[0].form, SHORT_RUN)
        places = Members(*grouped(self._runs.members.ids, len(self._runs.lexicon)))
        lengths = needles.spelled[twins[0].form].texts.lengths * (np.diff(self.owners.offsets) > 0)
        self._index = _Index(self._runs.members, places, lengths, twins[0].min_words)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search = Search.of(goal, reference, units)
        _search(self._index, self._runs.find(reference, units)[0], units.words.counts, units.texts.lengths, search)
        return search.hits(units)


@kernel
def _owner(offsets: Array, place: int) -> int:
    low, high = 0, len(offsets) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if offsets[middle] <= place else (low, middle)
    return low


@kernel
def _search(index: _Index, held: Members, word_counts: Array, lengths: Array, search: Search) -> None:
    runs, (places, place_offsets) = index.runs, index.places
    for unit in range(len(lengths)):
        ids, words = held.ids[held.offsets[unit] : held.offsets[unit + 1]], word_counts[unit]
        if words < index.min_words or len(ids) != words - SHORT_RUN + 1 or is_settled(search, unit):
            continue
        rarest, fewest = 0, len(places) + 1
        for at in range(len(ids)):
            uses = 0 if ids[at] == ABSENT else place_offsets[ids[at] + 1] - place_offsets[ids[at]]
            if uses < fewest:
                rarest, fewest = at, uses
        for place in places[place_offsets[ids[rarest]] :][:fewest]:
            needle, start = _owner(runs.offsets, place), place - rarest
            first, end = runs.offsets[needle], runs.offsets[needle + 1]
            if not index.lengths[needle] or start < first or start + len(ids) > end:
                continue
            share = min(max(words / (end - first + SHORT_RUN - 1), lengths[unit] / index.lengths[needle]), 1.0)
            for at in range(len(ids)):
                share *= ids[at] == runs.ids[start + at]
            if share >= 0.5:
                offer(search, needle, unit, share)
                if is_settled(search, unit):
                    break
