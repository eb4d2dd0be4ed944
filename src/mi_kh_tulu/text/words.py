"""One form of a column of texts, cut into words and sentences."""

from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.caching import computed_once
from mi_kh_tulu.text.texts import Parts, Texts


@dataclass(frozen=True)
class Words:
    """`texts` and `words` are spans of the same code points."""

    texts: Texts
    words: Texts
    offsets: Array
    """The first word of each text."""

    @property
    def counts(self) -> Array:
        return np.diff(self.offsets)


@dataclass(frozen=True)
class WordsInSentences(Words):
    cuts: Array
    """The first word of each sentence. A sentence has words and lies in one text."""
    cut_offsets: Array
    """The first sentence of each text."""

    @computed_once
    def sentences(self) -> Words:
        """The same words, with each sentence as a text."""
        spans = self.words.within(*scratch(2 * len(self.cuts) - 2, np.int64).reshape(2, -1))
        _span_sentences(self.words.parts, self.cuts, spans.parts)
        return Words(spans, self.words, self.cuts)


@kernel
def _span_sentences(words: Parts, cuts: Array, spans: Parts) -> None:
    for sentence in range(len(cuts) - 1):
        spans[1][sentence] = words[1][unsigned(cuts[sentence])]
        spans[2][sentence] = words[2][unsigned(cuts[sentence + 1] - 1)]
