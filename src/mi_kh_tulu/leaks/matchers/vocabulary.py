"""Numbers for the words of the needles, and for their runs of words."""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, ranges, scratch, unsigned
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference, Units
from mi_kh_tulu.text import ABSENT, MIX, Forms, Lexicon, Texts, admit, empty_sieve, passes


class Members(NamedTuple):
    """The numbers that each needle or unit holds, in order. `ABSENT` stands for what no needle has."""

    ids: Array
    offsets: Array


class Vocabulary:
    def __init__(self, needles: Needles, form: str) -> None:
        words = needles.forms.words(form)
        self._form, self.lexicon = form, Lexicon(words.words)
        self.lexicon.entries = self.lexicon.entries.compacted()  # Close together, they stay in the processor's cache.
        self.members = Members(self.lexicon.ids, words.offsets)

    def find(self, reference: Reference, units: Units) -> Members:
        return Members(reference.once(self._find, units.forms), units.words.offsets)

    def _find(self, reference: Reference, forms: Forms) -> Array:
        return self.lexicon.find(forms.words(self._form).words)


class Runs:
    """Every run of `length` words in a needle."""

    def __init__(self, needles: Needles, form: str, length: int) -> None:
        self._vocabulary, self.length = needles.once(Vocabulary, form), length
        ids, offsets = words = self._vocabulary.members
        counts = np.maximum(np.diff(offsets) - length + 1, 0)
        self.lexicon = Lexicon(self._spans(ids, ranges(offsets[:-1], counts)))
        self.members, self._sieve = Members(self.lexicon.ids, offsets_of(counts)), empty_sieve(len(self.lexicon))
        _sift(words, length, self._sieve, True, np.zeros(1, np.int64), np.zeros(len(offsets), np.int64))

    def _spans(self, ids: Array, starts: Array) -> Texts:
        return Texts(ids.view(np.uint32), starts, starts + self.length)

    def find(self, reference: Reference, units: Units) -> tuple[Members, Array]:
        """The runs that the units may share with a needle, and the first word of each."""
        return reference.once(self._find, units)

    def _find(self, reference: Reference, units: Units) -> tuple[Members, Array]:
        words = self._vocabulary.find(reference, units)
        starts, offsets = scratch(len(words.ids) + 1, np.int64), np.zeros(len(words.offsets), np.int64)
        _sift(words, self.length, self._sieve, False, starts, offsets)
        starts = starts[: offsets[-1]]
        return Members(self.lexicon.find(self._spans(words.ids, starts)), offsets), starts

    def spell(self, runs: Array) -> list[str]:
        word_ids = self.lexicon.entries.points[self.lexicon.entries.starts[runs, None] + np.arange(self.length)]
        words = self._vocabulary.lexicon.entries.take(word_ids.ravel()).to_strings()
        return [" ".join(words[start : start + self.length]) for start in range(0, len(words), self.length)]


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


@kernel
def _sift(words: Members, length: int, sieve: Array, admits: bool, starts: Array, offsets: Array) -> None:
    """List the runs of known words that the sieve lets through, or else admit them all."""
    shift, count = unsigned(-(-64 // length) if length > 1 else 63), 0  # A word leaves the hash within `length` steps.
    for row in range(len(offsets) - 1):
        state, known = unsigned(0), 0
        for at in range(words.offsets[row], words.offsets[row + 1]):
            word = words.ids[unsigned(at)]
            state = (state << shift) * unsigned(length > 1) + unsigned(word) * MIX
            known = (known + 1) * (word != ABSENT)
            mixed = (state ^ state >> unsigned(29)) * MIX
            if admits:
                if known >= length:
                    admit(sieve, mixed)
            else:
                starts[unsigned(count)] = at + 1 - length
                count += (known >= length) & passes(sieve, mixed)
        offsets[row + 1] = count
