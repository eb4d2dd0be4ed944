"""A needle lies in a reference text with one word changed, added or left out.

One edit cannot break two runs of words that do not overlap, so each needle is filed under its rarest two.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, grouped, kernel
from mi_kh_tulu.leaks.criteria import Criterion
from mi_kh_tulu.leaks.matchers.base import Goal, Hits, Matcher, Search, is_settled, offer, to_beat
from mi_kh_tulu.leaks.matchers.runs import SHORT_RUN, Runs
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import Parts, same


class _Index(NamedTuple):
    words: Members
    spellings: Parts
    postings: Array
    """A needle, and the place of the run among its words."""
    posting_offsets: Array
    """By run + 1."""


class EditedMatcher(Matcher):
    def __init__(self, needles: Needles, twins: Sequence[Criterion]) -> None:
        super().__init__(needles, twins)
        self.owners, self._runs = needles.owners(twins), needles.once(Runs, twins[0].form, SHORT_RUN)
        sought, runs = np.flatnonzero(np.diff(self.owners.offsets)), self._runs.members
        places = np.zeros((len(sought), 2), np.int64)
        _choose_runs(runs, runs.uses(len(self._runs.lexicon)), sought, places)
        postings = np.stack([np.repeat(sought, 2), places.ravel()], axis=1, dtype=np.int32)
        filed = runs.ids[runs.offsets[postings[:, 0]] + postings[:, 1]]
        order, offsets = grouped(filed + 1, len(self._runs.lexicon) + 1)
        _, words, vocabulary = needles.spelled[twins[0].form]
        self._index = _Index(words, vocabulary.entries.parts, postings[order], offsets)

    def match(self, reference: Reference, goal: Goal) -> Hits:
        units = reference.units(self.twins)
        search, words = Search.of(goal, reference, units), units.words
        spans = np.zeros((len(search.scores), 2), np.int64)
        _search(self._index, *self._runs.find(reference, units), words.words.parts, words.offsets, search, spans)
        needles, found, scores = search.found()
        first, last = spans[found if search.for_reference else needles].T
        return Hits.at(needles, scores, units.readings(found), words.words.starts[first], words.words.ends[last])


@kernel
def _choose_runs(runs: Members, uses: Array, sought: Array, places: Array) -> None:
    for row in range(len(sought)):
        own, rarest, fewest = runs.ids[runs.offsets[sought[row]] : runs.offsets[sought[row] + 1]], 0, 1 << 62
        for second in range(SHORT_RUN, len(own)):
            if uses[own[second - SHORT_RUN]] < uses[own[rarest]]:
                rarest = second - SHORT_RUN
            if uses[own[rarest]] + uses[own[second]] < fewest:
                fewest, places[row, 0], places[row, 1] = uses[own[rarest]] + uses[own[second]], rarest, second


@kernel
def _agreeing(own: Array, at: int, spellings: Parts, words: Parts, word: int, stop: int, step: int) -> int:
    """How many of the needle's words from `at` on, in the direction of `step`, are the text's from `word` to `stop`."""
    (points, starts, ends), count = words, 0
    while 0 <= at < len(own) and (stop - word) * step > 0:
        start, length = spellings[1][own[at]], spellings[2][own[at]] - spellings[1][own[at]]
        if ends[word] - starts[word] != length or not same(points, starts[word], spellings[0], start, length):
            break
        at, word, count = at + step, word + step, count + 1
    return count


@kernel
def _follow(own: Array, at: int, spellings: Parts, words: Parts, word: int, stop: int, step: int) -> tuple[int, int]:
    """The edits that it takes to reach the needle's end in this direction (2 if more than 1), and the last word."""
    agreed = _agreeing(own, at, spellings, words, word, stop, step)
    at, word = at + step * agreed, word + step * agreed
    left = len(own) - at if step > 0 else at + 1
    if left <= 1:
        return left, word - step
    for ours, theirs in ((1, 1), (1, 0), (0, 1)):
        if _agreeing(own, at + step * ours, spellings, words, word + step * theirs, stop, step) == left - ours:
            return 1, word + step * (theirs + left - ours - 1)
    return 2, word


@kernel
def _search(
    index: _Index, held: Members, first_words: Array, words: Parts, offsets: Array, search: Search, spans: Array
) -> None:
    for unit in range(len(offsets) - 1):
        for place in range(held.offsets[unit], held.offsets[unit + 1]):
            run, word = held.ids[place], first_words[place]
            for entry in range(index.posting_offsets[run + 1], index.posting_offsets[run + 2]):
                needle, at = index.postings[entry]
                own = index.words.ids[index.words.offsets[needle] : index.words.offsets[needle + 1]]
                score = (len(own) - 1) / len(own)
                if is_settled(search, unit):
                    break
                if score <= to_beat(search, needle, unit):
                    continue
                after, last = _follow(
                    own, at + SHORT_RUN, index.spellings, words, word + SHORT_RUN, offsets[unit + 1], 1
                )
                if after <= 1:
                    before, first = _follow(own, at - 1, index.spellings, words, word - 1, offsets[unit] - 1, -1)
                    if before + after <= 1:
                        offer(search, needle, unit, score)
                        seeker = unit if search.for_reference else needle
                        spans[seeker, 0], spans[seeker, 1] = first, last
