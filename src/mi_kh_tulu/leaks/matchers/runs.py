"""Numbers for the runs of words in the needles, and where a reference has them."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, ranges, scratch, unsigned
from mi_kh_tulu.leaks.matchers.vocabulary import Vocabulary
from mi_kh_tulu.leaks.needles import Needles
from mi_kh_tulu.leaks.reference import Reference, Units
from mi_kh_tulu.leaks.spelled import Members
from mi_kh_tulu.text import MIX, Lexicon, Texts, admit, empty_sieve, passes

SHORT_RUN = 4
"""For matchers that could use any short run. This length shares its work with passages."""


class Runs:
    """Every run of `length` words in a needle."""

    def __init__(self, needles: Needles, form: str, length: int) -> None:
        self.vocabulary, self.length = needles.once(Vocabulary, form), length
        ids, offsets = needles.spelled[form].words
        counts = np.maximum(np.diff(offsets) - length + 1, 0)
        self.lexicon = Lexicon(self._spans(ids, _first_words(offsets, counts)))
        self.members, self._sieve = Members(self.lexicon.ids, offsets_of(counts)), empty_sieve(len(self.lexicon))
        _admit_all(Members(self.vocabulary.hashes[ids], offsets), length, self._sieve)

    def _spans(self, ids: Array, starts: Array) -> Texts:
        return Texts(ids.view(np.uint32), starts, starts + self.length)

    def find(self, reference: Reference, units: Units) -> tuple[Members, Array]:
        """The runs that the units may share with a needle, and the first word of each."""
        return reference.once(self._find, units)

    def _find(self, reference: Reference, units: Units) -> tuple[Members, Array]:
        hashes = self.vocabulary.hashes_in(reference, units)
        starts, offsets = scratch(len(hashes.ids) + 1, np.int64), np.zeros(len(hashes.offsets), np.int64)
        _sift(hashes, self.length, self._sieve, starts, offsets)
        starts = starts[: offsets[-1]]
        # Only the words of these runs are looked up, once each.
        new = np.minimum(np.diff(starts, prepend=-self.length), self.length)
        ids = self.vocabulary.lexicon.find(units.words.words.take(ranges(starts + self.length - new, new)))
        return Members(self.lexicon.find(self._spans(ids, np.cumsum(new) - self.length)), offsets), starts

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
def _rolled(state: np.uint64, word: int, length: int) -> np.uint64:
    """Each word shifts the earlier ones up, and out of the 64 bits within `length` steps."""
    shift = unsigned((63 + length) // length)
    return (state << shift - unsigned(1) << unsigned(1)) + unsigned(word) * MIX


@kernel
def _admit_all(words: Members, length: int, sieve: Array) -> None:
    for row in range(len(words.offsets) - 1):
        state = unsigned(0)
        for at in range(words.offsets[row], words.offsets[row + 1]):
            state = _rolled(state, words.ids[at], length)
            if at + 1 - length >= words.offsets[row]:
                admit(sieve, state * MIX)


@kernel
def _sift(words: Members, length: int, sieve: Array, starts: Array, offsets: Array) -> None:
    """List the runs that the sieve lets through."""
    count = 0
    for row in range(len(offsets) - 1):
        state, first = unsigned(0), words.offsets[row]
        for at in range(first, words.offsets[row + 1]):
            state = _rolled(state, words.ids[unsigned(at)], length)
            starts[unsigned(count)] = start = at + 1 - length
            count += (start >= first) & passes(sieve, state * MIX)
        offsets[row + 1] = count
