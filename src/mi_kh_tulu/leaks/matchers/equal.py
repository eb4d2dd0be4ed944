"""One side is equal to a reference text, or to a run of its sentences or words."""

from collections.abc import Sequence

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.criteria import SOURCE, TARGET, Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher
from mi_kh_tulu.leaks.matchers.occurrences import Occurrences, RunsOfUnits, WholeTexts
from mi_kh_tulu.leaks.needles import Needles, Owners
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.text import ABSENT


def _search_for(needles: Needles, criterion: Criterion) -> Occurrences:
    """Few places begin a text or a sentence, so one search for all needles serves every criterion there."""
    if criterion.unit == "text":
        return needles.once(WholeTexts, criterion.form)
    min_words = criterion.min_words if criterion.unit == "word" else 0
    return needles.once(RunsOfUnits, criterion.form, criterion.unit, min_words)


class SidedOccurrences:
    """Occurrences with a number for each side, since under `published` a side meets only its own column."""

    def __init__(self, needles: Needles, criterion: Criterion) -> None:
        self._occurrences = _search_for(needles, criterion)
        self.count = 2 * len(self._occurrences.lexicon)

    def ids(self, needles: Needles, wanted: Array) -> Array:
        """For each entry that is wanted."""
        ids = self._occurrences.lexicon.ids[needles.ids]
        return np.where(wanted & (ids != ABSENT), 2 * ids + needles.sides, ABSENT)

    def find(self, reference: Reference, owned: Array) -> Hits:
        """Those of the numbers marked in `owned`."""
        hits = self._occurrences.find(reference)
        meets = [owned[2 * hits.ids + side] & reference.on_side(side)[hits.readings] for side in (SOURCE, TARGET)]
        which, sides = np.nonzero(np.stack(meets, axis=1))
        hits = hits.take(which)
        return hits._replace(ids=2 * hits.ids + sides)


class EqualMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self._occurrences = SidedOccurrences(needles, twins[0])
        ids = self._occurrences.ids(needles, needles.sought(twins))
        self.owners = Owners(ids, needles.rows, needles.sides, self._occurrences.count)
        self._owned = np.diff(self.owners.offsets) > 0

    def match(self, reference: Reference, goal: Goal) -> Hits:
        return self._occurrences.find(reference, self._owned)
