"""Learn from a corpus itself which target words go with each source word. Words are known only by a hash."""

from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, signed, unsigned
from mi_kh_tulu.text import Parts, Texts

_WORD_BITS = 18
HASHES = 1 << _WORD_BITS
MOST_LEARNT_ROWS = 30_000
"""Enough for all common words, and few enough for 16-bit counts."""
_WORDS_OF_A_ROW, _PARTNERS, _PAIR_BITS = 12, 6, 22
_STEM_LETTERS = 5
_SPACE, _FIRST_OF_TWO_BYTES = 0x20, 0xC0
_LOWER_CASE = np.array(
    [ord(c.lower()) if c.isalnum() else 0 for c in map(chr, range(0x80))] + [*range(0x80, 256)], np.uint8
)
"""For each byte of UTF-8. ASCII punctuation becomes 0."""


class Dictionary(NamedTuple):
    source_counts: Array
    target_counts: Array
    """How many of the rows learnt from have each word."""
    partners: Array
    """For each source word, the few target words with the highest Dice coefficient, then zeros."""
    together: Array
    """How many rows have the word and each partner."""


def stems(utf8: Texts) -> Array:
    """For each text, the hashes of its first distinct words without their endings, then zeros."""
    words = np.zeros((len(utf8), _WORDS_OF_A_ROW), np.uint32)
    _hash_stems(utf8.parts, _LOWER_CASE, words)
    return words


def learn(sources: Array, targets: Array) -> Dictionary:
    source_counts, target_counts = (
        np.bincount(w.ravel(), minlength=HASHES).astype(np.int32) for w in (sources, targets)
    )
    shape = HASHES, _PARTNERS
    dictionary = Dictionary(source_counts, target_counts, np.zeros(shape, np.uint32), np.zeros(shape, np.int32))
    pair_counts = np.zeros(1 << _PAIR_BITS, np.uint16)
    _count_pairs(sources, targets, pair_counts)
    _choose_partners(sources, targets, pair_counts, dictionary, np.zeros(shape, np.float32))
    return dictionary


@kernel
def dice(together: int, source_count: int, target_count: int) -> float:
    """Discounted, since two rare words often meet once by chance, or share a slot with another pair."""
    return 2 * (together - 0.7) / (source_count + target_count + 2)


@kernel
def holds(words: Array, word: int) -> bool:
    found = False
    for other in words:
        found |= other == word
    return found


@kernel
def _hash_stems(utf8: Parts, lower_case: Array, words: Array) -> None:
    data, starts, ends = utf8
    for row in range(len(starts)):
        at, end, count = starts[row], ends[row], 0
        while at < end and count < _WORDS_OF_A_ROW:
            state = letters = 0
            while at < end and data[unsigned(at)] != _SPACE:
                byte = lower_case[data[unsigned(at)]]
                letters += (byte >= _FIRST_OF_TWO_BYTES) | (0 < byte < 0x80)
                state = state * 131 + byte if (byte > 0) & (letters <= _STEM_LETTERS) else state
                at += 1
            at += 1
            word = signed(_spread(state) >> unsigned(64 - _WORD_BITS))
            if word and not holds(words[row], word):
                words[row, count] = word
                count += 1


@kernel
def _spread(number: int) -> np.uint64:
    return unsigned(number) * unsigned(0x9E3779B97F4A7C15)


@kernel
def _slot(source_word: int, target_word: int) -> np.uint64:
    return _spread(source_word * HASHES + target_word) >> unsigned(64 - _PAIR_BITS)


@kernel
def _count_pairs(sources: Array, targets: Array, pair_counts: Array) -> None:
    for row in range(len(sources)):
        for source_word in sources[row]:
            for target_word in targets[row]:
                if source_word and target_word:
                    pair_counts[_slot(source_word, target_word)] += 1


@kernel
def _choose_partners(sources: Array, targets: Array, pair_counts: Array, dictionary: Dictionary, scores: Array) -> None:
    source_counts, target_counts, partners, together = dictionary
    for row in range(len(sources)):
        for word in sources[row]:
            for partner in targets[row]:
                if not word or not partner:
                    break
                # Pairs that share a slot add up, but no pair is commoner than its words.
                count = min(pair_counts[_slot(word, partner)], source_counts[word], target_counts[partner])
                score = dice(count, source_counts[word], target_counts[partner])
                weakest = 0
                for place in range(1, _PARTNERS):
                    weakest = place if scores[word, place] < scores[word, weakest] else weakest
                if score > scores[word, weakest] and not holds(partners[word], partner):
                    scores[word, weakest], partners[word, weakest], together[word, weakest] = score, partner, count
