"""Criteria that ask for equal text: one side, both sides, or the sides swapped."""

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.batch import NOBODY, Matches, Reference, Search
from mi_kh_tulu.leaks.policy import MIN_TOKENS, SOURCE, TARGET
from mi_kh_tulu.text import ABSENT, Forms, Lexicon, Texts, tuples

_NEVER = np.iinfo(np.int64).max


class Groups:
    """Evaluation rows grouped by their text, so that the work does not grow with the number of copies."""

    def __init__(self, group_of_row: Array, count: int) -> None:
        self._group_of_row = group_of_row
        self._count = count + 1  # `ABSENT` indexes the extra group, which nothing hits.
        rows = np.flatnonzero(group_of_row != ABSENT)
        self._first_member = _earliest(group_of_row[rows], rows, self._count)

    def partners(self, rows: Array, groups: Array, search: Search) -> Array:
        """The earliest partners, given that reference row `rows[i]` matches the members of `groups[i]`."""
        if search.for_reference:
            return _earliest(rows, self._first_member[groups], len(search.floor))
        first = _earliest(groups, rows, self._count)
        later = rows != first[groups]
        second = _earliest(groups[later], rows[later], self._count)
        first, second = first[self._group_of_row], second[self._group_of_row]
        return np.where(first == search.own, second, first)

    def partners_by_id(self, ids: Array, search: Search) -> Array:
        rows = np.flatnonzero(ids != ABSENT)
        return self.partners(rows, ids[rows], search)


def _earliest(owners: Array, values: Array, count: int) -> Array:
    earliest = np.full(count, _NEVER)
    np.minimum.at(earliest, owners, values)
    return earliest


def full_matches(partners: Array) -> Matches:
    return Matches(np.ones(len(partners)), np.where(partners == _NEVER, NOBODY, partners))


class Sentences:
    """Numbers for the evaluation sentences of both sides, in one form."""

    def __init__(self, sides: tuple[Forms, Forms], form: str) -> None:
        self._form = form
        both = Texts.concat([side.named(form) for side in sides])
        self.lexicon = Lexicon(both)
        self.ids = np.split(self.lexicon.ids, 2)

    def find(self, reference: Reference, side: int) -> Array:
        return reference.once(self, side, lambda forms: self.lexicon.find(forms.named(self._form)))


class EqualMatcher:
    def __init__(self, sentences: Sentences, side: int, reference_side: int, eligible: Array | bool = True) -> None:
        self._sentences, self._reference_side = sentences, reference_side
        self._groups = Groups(np.where(eligible, sentences.ids[side], ABSENT), len(sentences.lexicon))

    def partners(self, reference: Reference, search: Search) -> Array:
        return self._groups.partners_by_id(self._sentences.find(reference, self._reference_side), search)

    def match(self, reference: Reference, search: Search) -> Matches:
        return full_matches(self.partners(reference, search))


class PairMatcher:
    def __init__(self, sentences: Sentences, is_pair: Array, order: tuple[int, int] = (SOURCE, TARGET)) -> None:
        self._sentences, self._order = sentences, order
        self._pairs = Lexicon(tuples(*sentences.ids).only(is_pair))
        self._groups = Groups(self._pairs.ids, len(self._pairs))

    def partners(self, reference: Reference, search: Search) -> Array:
        pairs = tuples(*(self._sentences.find(reference, side) for side in self._order))
        return self._groups.partners_by_id(self._pairs.find(pairs), search)

    def match(self, reference: Reference, search: Search) -> Matches:
        return full_matches(self.partners(reference, search))


class SwappedMatcher:
    def __init__(self, sentences: Sentences, sides: tuple[Forms, Forms], is_pair: Array) -> None:
        self._ways: list[PairMatcher | EqualMatcher] = [PairMatcher(sentences, is_pair, (TARGET, SOURCE))]
        for side, other in ((SOURCE, TARGET), (TARGET, SOURCE)):
            self._ways.append(EqualMatcher(sentences, side, other, is_pair & (sides[side].token_counts >= MIN_TOKENS)))

    def match(self, reference: Reference, search: Search) -> Matches:
        return full_matches(np.minimum.reduce([way.partners(reference, search) for way in self._ways]))
