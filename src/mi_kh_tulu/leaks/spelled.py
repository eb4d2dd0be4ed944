"""One form of all needles, with their words as numbers. It is made piece by piece, since test sets can be large."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, offsets_of, scratch
from mi_kh_tulu.rows import pieces
from mi_kh_tulu.text import Forms, Lexicon, Texts


class Members(NamedTuple):
    """The numbers that each needle or unit holds, in order. `ABSENT` stands for what no needle has."""

    ids: Array
    offsets: Array


class Spelled(NamedTuple):
    texts: Texts
    words: Members
    vocabulary: Lexicon

    @classmethod
    def of(cls, strings: pa.Array, form: str) -> Self:
        texts, counts, lexicons = [], [], []
        for piece in pieces(strings):
            words = Forms(piece).words(form)
            lexicon = Lexicon(words.words)
            texts.append(words.texts.compacted())
            counts.append(words.counts)
            lexicons.append((lexicon.entries.compacted(), lexicon.ids))
        # Few words are new in each piece, so numbering them again costs little.
        vocabulary = Lexicon(Texts.concat([entries for entries, _ in lexicons]))
        numbers = np.split(vocabulary.ids, np.cumsum([len(entries) for entries, _ in lexicons]))
        ids = np.concatenate([new[old] for new, (_, old) in zip(numbers, lexicons, strict=False)])
        return cls(_joined(texts), Members(ids, offsets_of(np.concatenate(counts))), vocabulary)

    @property
    def word_counts(self) -> Array:
        return np.diff(self.words.offsets)


def _joined(parts: list[Texts]) -> Texts:
    """Each compacted part is freed once it is copied, so the text is never held twice."""
    offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
    points, end = scratch(offsets[-1], np.uint32), offsets[-1]
    while parts:
        part = parts.pop().points
        points[end - len(part) : end], end = part, end - len(part)
        if parts:
            pa.default_memory_pool().release_unused()
    return Texts(points, offsets[:-1], offsets[1:])
