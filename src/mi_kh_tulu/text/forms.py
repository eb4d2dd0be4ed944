"""One column of sentences in each of its forms, each computed when it is first needed."""

from typing import cast

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.caching import computed_once
from mi_kh_tulu.text.clean import clean, may_need_repair, normalise_word
from mi_kh_tulu.text.fold import fold
from mi_kh_tulu.text.texts import Texts
from mi_kh_tulu.text.wordmap import WordMap, attaches
from mi_kh_tulu.text.words import Words, WordsInSentences

LONGEST_COUNTED = 80


def _key_word(word: str) -> str:
    return normalise_word(word).lower().replace("'", "").replace('"', "")


# A capital sigma has two lower-case forms, chosen by its place in the word.
_key = WordMap(_key_word, joins=attaches, contextual="Σ")


class Forms:
    def __init__(self, raw: pa.Array | Texts) -> None:
        self._raw = raw

    def _decoded(self) -> Texts:
        return self._raw if isinstance(self._raw, Texts) else Texts.from_arrow(self._raw)

    @computed_once
    def cleaned(self) -> Texts:
        return clean(self._decoded())

    @computed_once
    def key(self) -> Texts:
        # Straight from the raw text, in one pass, except for the rare rows that cleaning may repair.
        raw = self._decoded()
        keys = _key(raw)
        rows = may_need_repair(keys)
        if not len(rows):
            return keys
        repaired = _key(clean(raw.take(rows).compacted()))
        return keys if np.array_equal(repaired.lengths, keys.lengths[rows]) else keys.replace(rows, repaired)

    @computed_once
    def key_words(self) -> Words:
        return Words(self.key, *self.key.tokens())

    @computed_once
    def folded_words(self) -> WordsInSentences:
        return fold(self._decoded())

    @property
    def folded(self) -> Texts:
        return self.folded_words.texts

    @property
    def tokens(self) -> Texts:
        """The tokens of all rows, one after another."""
        return self.key_words.words

    @property
    def token_counts(self) -> Array:
        return self.key.token_counts

    def with_key(self, key: Texts) -> "Forms":
        """With a key that the caller already has, which may be empty for rows that need none."""
        vars(self)["key"] = key
        return self

    def only(self, wanted: Array) -> "Forms":
        """The same rows, empty where `wanted` is false."""
        return Forms(self._decoded().only(wanted)).with_key(self.key.only(wanted))

    def named(self, form: str) -> Texts:
        return cast(Texts, getattr(self, form))

    def words(self, form: str) -> Words:
        return cast(Words, getattr(self, f"{form}_words"))

    def in_sentences(self, form: str) -> WordsInSentences:
        """For a form that has sentences."""
        return cast(WordsInSentences, self.words(form))


def length_counts(*columns: Forms) -> Array:
    """How many rows with any text have each number of tokens in their first column, up to `LONGEST_COUNTED`."""
    with_text = np.logical_or.reduce([column.key.lengths > 0 for column in columns])
    return np.bincount(np.minimum(columns[0].token_counts[with_text], LONGEST_COUNTED), minlength=LONGEST_COUNTED + 1)
