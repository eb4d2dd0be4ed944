"""Numbers for the words of the needles. A reference word is looked up only if its hash shows that it may matter."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference, Units
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import Forms, glimpses


class Vocabulary:
    def __init__(self, needles: Needles, form: str) -> None:
        self.lexicon = needles.spelled[form].vocabulary
        self._form, self.hashes = form, glimpses(self.lexicon.entries)

    def hashes_in(self, reference: Reference, units: Units) -> Members:
        """The hash of each word of the units."""
        return Members(reference.once(_hashes_of, units.forms, self._form), units.words.offsets)


def _hashes_of(reference: Reference, forms: Forms, form: str) -> Array:
    return glimpses(forms.words(form).words)


def distinct(members: Members, count: int, wanted: Array) -> Members:
    """The wanted rows' numbers, without repeats and without `ABSENT`. The other rows become empty."""
    ids, offsets = scratch(len(members.ids) + 1, np.int32), np.zeros(len(members.offsets), np.int64)
    _drop_repeats(members, wanted, np.full(count + 1, -1, np.int32), ids, offsets)
    return Members(ids[: offsets[-1]], offsets)


@kernel
def _drop_repeats(members: Members, wanted: Array, marks: Array, ids: Array, offsets: Array) -> None:
    count = 0
    for row in range(len(offsets) - 1):
        marks[0] = row  # The place of `ABSENT`.
        for at in range(members.offsets[row], members.offsets[row + 1] if wanted[row] else 0):
            ids[unsigned(count)] = member = members.ids[unsigned(at)]
            count += marks[unsigned(member + 1)] != row
            marks[unsigned(member + 1)] = row
        offsets[row + 1] = count
