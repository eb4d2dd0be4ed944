"""One form of all needles, with their words as numbers. It is made piece by piece, since test sets can be large."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, offsets_of, take
from mi_kh_tulu.rows import pieces
from mi_kh_tulu.text import Alphabet, Forms, Lexicon, Packed, Texts

_SAMPLED_BYTES = 1 << 20


class Members(NamedTuple):
    """The numbers that each needle or unit holds, in order. `ABSENT` stands for what no needle has."""

    ids: Array
    offsets: Array

    def uses(self, count: int) -> Array:
        """How often each number is held. `bincount` would widen them all first."""
        uses = np.zeros(count, np.int32)
        np.add.at(uses, self.ids, np.int32(1))
        return uses


class Spelled(NamedTuple):
    texts: Packed
    words: Members
    vocabulary: Lexicon

    @classmethod
    def of(cls, strings: pa.Array, form: str) -> Self:
        sample = take(strings, np.arange(0, len(strings), strings.nbytes // _SAMPLED_BYTES + 1))
        alphabet, records, lengths, counts, lexicons = Alphabet.of(Forms(sample).named(form)), [], [], [], []
        for piece in pieces(strings):
            words = Forms(piece).words(form)
            lexicon = Lexicon(words.words)
            records.append(alphabet.records(words.texts).compacted())
            lengths.append(words.texts.lengths)
            counts.append(words.counts)
            lexicons.append((lexicon.entries.compacted(), lexicon.ids))
        # Few words are new in each piece, so numbering them again costs little.
        vocabulary = Lexicon(Texts.concat([entries for entries, _ in lexicons]))
        numbers = np.split(vocabulary.ids, np.cumsum([len(entries) for entries, _ in lexicons]))
        ids = np.concatenate([new[old] for new, (_, old) in zip(numbers, lexicons, strict=False)])
        vocabulary = Lexicon(vocabulary.entries.compacted())  # Without the repeats.
        texts = Packed(alphabet, Texts.concat(records), np.concatenate(lengths, dtype=np.int32))
        return cls(texts, Members(ids, offsets_of(np.concatenate(counts))), vocabulary)

    @property
    def word_counts(self) -> Array:
        return np.diff(self.words.offsets)
