"""Runs of words in one reference text cover most of a needle."""

from collections.abc import Sequence

import numpy as np

from mi_kh_tulu.arrays import Array, kernel
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search
from mi_kh_tulu.leaks.matchers.overlap import Measure, Overlaps
from mi_kh_tulu.leaks.matchers.runs import Runs
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.leaks.spelled import Members


class PassageMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, length = needles.owners(twins), needles.policy.ngram_length
        self._runs = runs = needles.once(Runs, twins[0].form, length)
        measure = Measure(*needles.policy.ratio("ngram"), width=length, fewest=twins[0].min_words, is_distinct=False)
        self._overlaps = Overlaps.of(runs.members, len(runs.lexicon), measure, np.diff(self.owners.offsets) > 0)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search, (held, first_words) = Search.of(goal, reference, units), self._runs.find(reference, units)
        words = units.words.words
        self._overlaps.search(np.arange(len(units.texts)), held, words, search)
        needles, found, scores = search.found()
        spans, marks = np.zeros((len(found), 2), np.int64), np.zeros(len(self._runs.lexicon) + 1, np.bool_)
        _densest(needles, found, self._runs.members, held, first_words, marks, spans)
        starts, ends = words.starts[spans[:, 0]], words.ends[spans[:, 1] + self._runs.length - 1]
        return Hits.at(needles, scores, units.readings(found), starts, ends)


@kernel
def _densest(
    needles: Array, units: Array, own: Members, held: Members, first_words: Array, marks: Array, spans: Array
) -> None:
    """For each hit, the first and last run of the stretch, up to twice the needle's length, that has the most."""
    for hit in range(len(needles)):
        runs = own.ids[own.offsets[needles[hit]] : own.offsets[needles[hit] + 1]]
        for run in runs:
            marks[run + 1] = True
        first, inside, most = held.offsets[units[hit]], 0, 0
        for last in range(first, held.offsets[units[hit] + 1]):
            if not marks[held.ids[last] + 1]:
                continue
            inside += 1
            while not marks[held.ids[first] + 1] or first_words[last] - first_words[first] > 2 * len(runs):
                inside -= marks[held.ids[first] + 1]
                first += 1
            if inside > most:
                most, spans[hit, 0], spans[hit, 1] = inside, first_words[first], first_words[last]
        for run in runs:
            marks[run + 1] = False
