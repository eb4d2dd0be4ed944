"""Run a plain Python function of one word over whole batches, at compiled speed.

The function is the only definition of the result. A table remembers what it does to each character, and to
each mark after each letter of the same script. Words made of such parts are rewritten from the table; the
few others ("hard" words) are passed to the function.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, scratch, signed, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts

# A table entry is the character to write, or one of these.
UNKNOWN, HARD, DROP, INDEPENDENT = range(4)
ATTACHES = 1 << 24  # Added to the entry of a character whose result may depend on the one before it.
PLACEHOLDER = 0

# Entries for pairs follow those for characters. They cover marks below U+2000, after their own block of 128.
PAIRS, PAIRED_BELOW, BLOCK = 0x110000, 0x2000, 128
TABLE_SIZE = PAIRS + PAIRED_BELOW * BLOCK


def attaches(character: str) -> bool:
    """Whether normalisation can join this character to the one before it, or move it."""
    first = unicodedata2.normalize("NFKD", character).lstrip(" ")[:1] or " "
    is_joining_letter = "\u1160" <= first <= "\u11ff" or first == "\U00016d67"  # Hangul jamo, Kirat Rai
    return is_joining_letter or unicodedata2.category(first).startswith("M")


class WordMap:
    """Applies `function` to each word of each text, and leaves single spaces between the results.

    The function may look across characters only from a mark to what it attaches to, or in words that hold one
    of the characters in `contextual`.
    """

    def __init__(self, function: Callable[[str], str], *, joins_marks: bool, contextual: str = "") -> None:
        self._function = lru_cache(1 << 16)(function)
        self._joins_marks = joins_marks
        self._contextual = contextual
        self._table = np.zeros(TABLE_SIZE, np.uint32)

    def __call__(self, texts: Texts) -> Texts:
        result = Texts(scratch(len(texts.points), np.uint32), texts.starts, texts.ends.copy())
        room = texts.lengths.sum() // 2 + len(texts) + 1
        hard = scratch(room, np.int64), scratch(room, np.int64), scratch(room, np.int64)
        rows, asked = np.arange(len(texts)), np.zeros(TABLE_SIZE, np.bool_)
        while True:
            count, incomplete = _translate(texts.parts, rows, self._table, result.parts, hard, asked)
            word_rows, word_starts, word_ends = (column[:count] for column in hard)
            rows = word_rows[np.diff(word_rows, prepend=-1) != 0]
            if not incomplete:
                break
            for entry in np.flatnonzero(asked).tolist():
                self._table[entry] = self._character_entry(chr(entry)) if entry < PAIRS else self._pair_entry(entry)
            asked[:] = False
        if not count:
            return result
        words = Texts(texts.points, word_starts, word_ends).to_strings()
        return result.replace(rows, _filled(result.take(rows), Texts.from_strings(list(map(self._function, words)))))

    def _character_entry(self, character: str) -> int:
        result = " " if character.isspace() else self._function(character)
        if len(result) > 1 or character in self._contextual:
            return HARD
        entry = ord(result) if result else DROP
        return entry + ATTACHES if self._joins_marks and attaches(character) else entry

    def _pair_entry(self, entry: int) -> int:
        point, place = divmod(entry - PAIRS, BLOCK)
        before, mark = chr(point - point % BLOCK + place), chr(point)
        first, second = self._function(before), self._function(mark)
        # Past a dropped character or another combining mark, a mark can reach further back than a pair shows.
        reaches_further = not first or (unicodedata2.combining(before) and unicodedata2.combining(mark))
        return HARD if reaches_further or self._function(before + mark) != first + second else INDEPENDENT


def _filled(texts: Texts, words: Texts) -> Texts:
    points = scratch(texts.lengths.sum() + len(words.points) + 1, np.uint32)
    result = Texts(points, np.empty(len(texts), np.int64), np.empty(len(texts), np.int64))
    _fill(texts.parts, words.parts, result.parts)
    return result


@kernel
def _translate(texts: Parts, rows: Array, table: Array, result: Parts, hard: Parts, asked: Array) -> tuple[int, bool]:
    """Rewrite `rows` with a placeholder for each hard word. Entries that the table lacks are noted in `asked`."""
    points, starts, ends = texts
    count, incomplete = 0, False
    for row in rows:
        text, out = points[starts[row] : ends[row]], result[0][starts[row] : ends[row]]
        at = written = word_end = 0
        last = SPACE
        while at < len(text):
            point = signed(text[unsigned(at)])
            entry = signed(table[unsigned(point)])
            at += 1
            if not SPACE <= entry < ATTACHES:
                slot = point
                if entry >= ATTACHES:
                    before = signed(text[unsigned(at - 2)]) if at > 1 else 0
                    if point < PAIRED_BELOW and before ^ point < BLOCK:
                        slot = PAIRS + point * BLOCK + (before & BLOCK - 1)
                        pair = signed(table[unsigned(slot)])
                        entry = entry - ATTACHES if pair == INDEPENDENT else pair
                    else:
                        entry = HARD
                if entry == DROP:
                    continue
                if entry < SPACE:
                    if entry == UNKNOWN:
                        asked[slot] = incomplete = True
                    start = at - 1
                    while start > word_end and table[text[start - 1]] != SPACE:
                        start -= 1
                    while at < len(text) and table[text[at]] != SPACE:
                        if table[text[at]] == UNKNOWN:
                            asked[text[at]] = incomplete = True
                        at += 1
                    while written and out[written - 1] != SPACE:
                        written -= 1
                    hard[0][count], hard[1][count], hard[2][count] = row, starts[row] + start, starts[row] + at
                    count, word_end, entry = count + 1, at, PLACEHOLDER
            out[unsigned(written)] = entry
            written += (entry != SPACE) | (last != SPACE)
            last = entry
        result[2][row] = starts[row] + written - (written > 0 and last == SPACE)
    return count, incomplete


@kernel
def _fill(texts: Parts, words: Parts, result: Parts) -> None:
    points, starts, ends = texts
    out = result[0]
    word = written = 0
    for row in range(len(starts)):
        result[1][row], last = written, SPACE
        for at in range(starts[row], ends[row]):
            piece = points[unsigned(at) : unsigned(at + 1)]
            if piece[0] == PLACEHOLDER:
                piece = words[0][words[1][word] : words[2][word]]
                word += 1
            for point in piece:
                out[unsigned(written)] = point
                written += (point != SPACE) | (last != SPACE)
                last = point
        result[2][row] = written - (written > result[1][row] and last == SPACE)
