"""Numbers for the runs of words in the needles, and where a reference has them."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, scratch, unsigned
from mi_kh_tulu.leaks.matchers.vocabulary import Vocabulary
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference, Units
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import Lexicon, Parts, Texts, admit_all, empty_sieve, passing
from mi_kh_tulu.vectors import AHEAD, prefetch

SHORT_RUN = 4
"""For matchers that could use any short run. This length shares its work with passages."""
_ODD = np.uint32(0x9E3779B1)


class Runs:
    """Every run of `length` words in a needle."""

    def __init__(self, needles: Needles, form: str, length: int) -> None:
        self.vocabulary, self.length = needles.once(Vocabulary, form), length
        ids, offsets = needles.spelled[form].words
        counts = np.maximum(np.diff(offsets) - length + 1, 0)
        self.lexicon = Lexicon(self._spans(ids, _first_words(offsets, counts)))
        self.members, self._sieve = Members(self.lexicon.ids, offsets_of(counts)), empty_sieve(len(self.lexicon))
        admit_all(self._sieve, self._hashed(self.vocabulary.hashes[ids])[self.lexicon.entries.starts])

    def _spans(self, ids: Array, starts: Array) -> Texts:
        return Texts(ids.view(np.uint32), starts, starts + self.length)

    def _hashed(self, words: Array) -> Array:
        """From the hashes of words, that of the run which begins with each, even if it goes on into the next text."""
        runs = scratch(max(len(words) - self.length + 1, 0), np.uint32)
        _hash_runs(words, self.length, runs)
        return runs

    def find(self, reference: Reference, units: Units) -> tuple[Members, Array]:
        """The runs that the units may share with a needle, and the first word of each."""
        return reference.once(self._find, units)

    def _find(self, reference: Reference, units: Units) -> tuple[Members, Array]:
        hashes = self.vocabulary.hashes_in(reference, units)
        starts, offsets = passing(self._sieve, self._hashed(hashes.ids)), np.zeros_like(hashes.offsets)
        _keep_within_units(starts, self.length, hashes.offsets, offsets)
        starts, words = starts[: offsets[-1]], units.words.words
        spans, places = scratch(2 * self.length * len(starts), np.int64).reshape(2, -1), scratch(len(starts), np.int64)
        count = _list_words(starts, self.length, words.parts, spans, places)
        ids = self.vocabulary.lexicon.find(Texts(words.points, *spans[:, :count]))
        return Members(self.lexicon.find(self._spans(ids, places)), offsets), starts

    def spell(self, runs: Array) -> list[str]:
        word_ids = self.lexicon.entries.points[self.lexicon.entries.starts[runs, None] + np.arange(self.length)]
        words = self.vocabulary.lexicon.entries.take(word_ids.ravel()).to_strings()
        return [" ".join(words[start : start + self.length]) for start in range(0, len(words), self.length)]


def _first_words(offsets: Array, counts: Array) -> Array:
    """In half the room that `ranges` takes, as there are nearly as many runs as words."""
    firsts = np.repeat((offsets - offsets_of(counts))[:-1].astype(np.int32), counts)
    firsts += np.arange(len(firsts), dtype=np.int32)
    return firsts


@kernel
def _hash_runs(words: Array, length: int, runs: Array) -> None:
    for place in range(length):
        later = words[place:]
        for at in range(len(runs)):
            runs[at] = np.uint32(runs[at] * _ODD if place else 0) + later[at]


@kernel
def _keep_within_units(starts: Array, length: int, word_offsets: Array, offsets: Array) -> None:
    count = place = 0
    for unit in range(1, len(offsets)):
        while place < len(starts) and starts[unsigned(place)] < word_offsets[unit]:
            starts[unsigned(count)] = start = starts[unsigned(place)]
            count, place = count + (start + length <= word_offsets[unit]), place + 1
        offsets[unit] = count


@kernel
def _list_words(runs: Array, length: int, words: Parts, spans: Array, places: Array) -> int:
    """The spans of the words of these runs, once each, and where each run begins among them. Returns their number."""
    (_, starts, ends), place, previous = words, -length, -length
    for run in range(len(runs)):
        first, ahead = runs[run], runs[min(run + AHEAD, len(runs) - 1)]
        for column in starts, ends:
            prefetch(column, ahead)
            prefetch(column, ahead + length - 1)
        places[run] = place = place + min(first - previous, length)
        for word in range(length):
            to, source = unsigned(place + word), unsigned(first + word)
            spans[0, to], spans[1, to] = starts[source], ends[source]
        previous = first
    return place + length
