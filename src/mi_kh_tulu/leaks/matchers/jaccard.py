"""The Jaccard index of two sets of words."""

from collections.abc import Sequence

import numpy as np

from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search
from mi_kh_tulu.leaks.matchers.overlap import Measure, Overlaps
from mi_kh_tulu.leaks.matchers.vocabulary import Vocabulary, distinct
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference


class JaccardMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._vocabulary = needles.owners(twins), needles.once(Vocabulary, twins[0].form)
        sought, count = np.diff(self.owners.offsets) > 0, len(self._vocabulary.lexicon)
        measure = Measure(*needles.policy.ratio("jaccard"), is_jaccard=True)
        self._overlaps = Overlaps.of(distinct(self._vocabulary.members, count, sought), count, measure, sought)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search = Search.of(goal, reference, units)
        self._overlaps.search(self._vocabulary.find(reference, units), units.words.words, search)
        return search.hits(units)
