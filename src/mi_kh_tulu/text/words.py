"""One form of a column of texts, cut into words and sentences."""

from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.caching import computed_once
from mi_kh_tulu.text.texts import Texts


@dataclass(frozen=True)
class Words:
    """`texts` and `words` are spans of the same code points."""

    texts: Texts
    words: Texts
    offsets: Array
    """The first word of each text."""
    cuts: Array
    """The first word of each sentence. A sentence has words and lies in one text."""
    cut_offsets: Array
    """The first sentence of each text."""

    @classmethod
    def between_spaces(cls, texts: Texts) -> "Words":
        words, offsets = texts.tokens()
        has_words = np.diff(offsets, prepend=-1) > 0
        return cls(texts, words, offsets, offsets[has_words], np.cumsum(has_words) - 1)

    @property
    def counts(self) -> Array:
        return np.diff(self.offsets)

    @computed_once
    def sentences(self) -> "Words":
        """The same words, with each sentence as a text."""
        spans = Texts(self.words.points, self.words.starts[self.cuts[:-1]], self.words.ends[self.cuts[1:] - 1])
        return Words(spans, self.words, self.cuts, self.cuts, np.arange(len(self.cuts)))
