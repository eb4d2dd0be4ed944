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
from mi_kh_tulu.text.lexicon import Lexicon
from mi_kh_tulu.text.texts import SPACE, Parts, Texts
from mi_kh_tulu.vectors import CHUNK, look_up_chunk, lowest_bit, points_within

# A table entry is the character to write, or one of these.
UNKNOWN, HARD, DROP = range(3)
ATTACHES = 1 << 24  # Added to the entry of a character whose result may depend on the one before it.
IDEOGRAPHS = slice(0x4E00, 0xA000)
"""No form changes them, and they are too many to learn one by one."""
_MOST_ASKED = 1 << 17
_POINTS_PER_HARD_WORD = 16  # A first guess at the room that they need.

# Entries for pairs follow those for characters. They cover marks below U+2000, after a block as large as Arabic's.
PAIRS, PAIRED_BELOW, BLOCK = 0x110000, 0x2000, 256
TABLE_SIZE = PAIRS + PAIRED_BELOW * BLOCK


# The few signs that compose with the character before them although their combining class is 0.
_COMPOSING = {
    chr(int(parts[1], 16))
    for point in range(0x900, 0x1C00)
    if len(parts := unicodedata2.decomposition(chr(point)).split()) == 2 and parts[0][0] != "<"
}


def attaches(character: str) -> bool:
    """Whether normalisation can join this character to the one before it, or move it."""
    first = unicodedata2.normalize("NFKD", character).lstrip(" \u0640")[:1] or " "  # A mark's carriers.
    is_rare_sign = first > "\uffff" and (unicodedata2.category(first)[0] == "M" or first == "\U00016d67")
    is_jamo = "\u1160" <= first <= "\u11ff"
    return bool(unicodedata2.combining(first)) or first in _COMPOSING or is_rare_sign or is_jamo


class WordMap:
    """Applies `function` to each word of each text, and leaves single spaces between the results.

    The function may look across characters only from one that `joins` to what comes before it, or in words that
    hold one of the characters in `contextual`. Whitespace in `kept_spaces` is passed to it as part of a word.
    """

    def __init__(
        self,
        function: Callable[[str], str],
        *,
        joins: Callable[[str], bool],
        contextual: str = "",
        kept_spaces: str = "",
    ) -> None:
        self._function = lru_cache(1 << 16)(function)
        self._joins = joins
        self._contextual, self._kept_spaces = contextual, kept_spaces
        self._table = np.zeros(TABLE_SIZE, np.uint32)
        self._table[IDEOGRAPHS] = np.arange(IDEOGRAPHS.start, IDEOGRAPHS.stop)

    def __call__(self, texts: Texts) -> Texts:
        result = Texts(scratch(len(texts.points), np.uint32), texts.starts, texts.ends.copy())
        room = int(texts.lengths.sum()) // _POINTS_PER_HARD_WORD + 1
        rows, asked = np.arange(len(texts)), scratch(_MOST_ASKED, np.int64)
        while True:
            hard = scratch(room, np.int64), scratch(room, np.int64), scratch(room, np.int64)
            count, unknown = _translate(texts.parts, rows, self._table, result.parts, hard, asked)
            word_rows, word_starts, word_ends = (column[:count] for column in hard)
            if count <= room:
                rows = word_rows[np.diff(word_rows, prepend=-1) != 0]
            if unknown:
                self._learn(np.unique(asked[:unknown]))
            elif count <= room:
                break
            else:
                room = count
        if not count:
            return result
        words = Lexicon(Texts(texts.points, word_starts, word_ends))
        mapped = Texts.from_strings(list(map(self._function, words.entries.to_strings())))
        filled = _filled(result.take(rows), mapped.take(words.ids))
        return filled if len(rows) == len(texts) else result.replace(rows, filled)

    def _learn(self, asked: Array) -> None:
        for entry in asked.tolist():
            self._table[entry] = self._character_entry(chr(entry)) if entry < PAIRS else self._pair_entry(entry)

    def _character_entry(self, character: str) -> int:
        is_space = character.isspace() and character not in self._kept_spaces
        result = " " if is_space else self._function(character)
        if len(result) > 1 or character in self._contextual:
            return HARD
        entry = ord(result) if result else DROP
        return entry + ATTACHES if self._joins(character) else entry

    def _pair_entry(self, entry: int) -> int:
        point, place = divmod(entry - PAIRS, BLOCK)
        before, mark = chr(point - point % BLOCK + place), chr(point)
        first, second = self._function(before), self._function(mark)
        # Past a dropped character or another combining mark, a mark can reach further back than a pair shows.
        reaches_further = not first or (unicodedata2.combining(before) and unicodedata2.combining(mark))
        # A spacing accent may become a space, but does not end the word that the function sees.
        is_hard = reaches_further or second == " " or self._function(before + mark) != first + second
        return HARD if is_hard else int(self._table[point]) - ATTACHES


def _filled(texts: Texts, words: Texts) -> Texts:
    points = scratch(texts.lengths.sum() + words.lengths.sum() + 1, np.uint32)
    result = Texts(points, np.empty(len(texts), np.int64), np.empty(len(texts), np.int64))
    _fill(texts.parts, words.parts, result.parts)
    return result


@kernel
def _write(point: int, out: Array, written: int, last: int) -> int:
    """Returns the next place, which is the same after a second space."""
    out[unsigned(written)] = point
    return written + ((point != SPACE) | (last != SPACE))


@kernel
def _slot_of_mark(text: Array, at: int) -> int:
    """That of its pair with the character before it, if there is one, or else its own."""
    point, before = signed(text[unsigned(at)]), signed(text[unsigned(at - 1)]) if at else 0
    return PAIRS + point * BLOCK + before % BLOCK if point < PAIRED_BELOW and before ^ point < BLOCK else point


@kernel
def _translate_plain(text: Array, at: int, table: Array, out: Array, written: int, last: int) -> tuple[int, int, int]:
    """Go on for as long as the table has one character for each."""
    while at + CHUNK <= len(text):
        look_up_chunk(table, text, out, at, written)
        spaces = points_within(out, written, CHUNK, SPACE, SPACE)
        stops = points_within(out, written, CHUNK, SPACE, ATTACHES - 1) ^ 0xFF
        marks = points_within(out, written, CHUNK, ATTACHES, 2 * ATTACHES) if stops else 0
        while marks:
            place, marks = lowest_bit(marks), marks & marks - 1
            out[unsigned(written + place)] = entry = table[unsigned(_slot_of_mark(text, at + place))]
            stops ^= ((entry > SPACE) & (entry < ATTACHES)) << place
        stops |= spaces & (spaces << 1 | (last == SPACE))
        count = lowest_bit(stops) if stops else CHUNK
        last = signed(out[unsigned(written + count - 1)]) if count else last
        if not stops:
            at, written = at + CHUNK, written + CHUNK
        elif spaces >> count & 1:
            at, written = at + count + 1, written + count
        else:
            return at + count, written + count, last
    while at < len(text):
        entry = table[unsigned(text[unsigned(at)])]
        if not SPACE <= entry < ATTACHES:
            break
        at, written, last = at + 1, _write(entry, out, written, last), signed(entry)
    return at, written, last


@kernel
def _ask(asked: Array, count: int, entry: int) -> int:
    """What does not fit is asked for again in the next round."""
    asked[min(count, len(asked) - 1)] = entry
    return min(count + 1, len(asked))


@kernel
def _translate(texts: Parts, rows: Array, table: Array, result: Parts, hard: Parts, asked: Array) -> tuple[int, int]:
    """Rewrite `rows` with `HARD` for each hard word. Entries that the table lacks are listed in `asked`."""
    points, starts, ends = texts
    count = unknown = 0
    for row in rows:
        text, out = points[starts[row] : ends[row]], result[0][starts[row] : ends[row]]
        at = written = word_end = 0
        last = SPACE
        while True:
            at, written, last = _translate_plain(text, at, table, out, written, last)
            if at == len(text):
                break
            slot = signed(text[unsigned(at)])
            slot = _slot_of_mark(text, at) if table[unsigned(slot)] >= ATTACHES else slot
            entry, at = signed(table[unsigned(slot)]), at + 1
            if entry == DROP:
                continue
            if not SPACE <= entry < ATTACHES:
                if entry == UNKNOWN:
                    unknown = _ask(asked, unknown, slot)
                start = at - 1
                while start > word_end and table[text[start - 1]] != SPACE:
                    start -= 1
                while at < len(text) and table[text[at]] != SPACE:
                    if table[text[at]] == UNKNOWN:
                        unknown = _ask(asked, unknown, text[at])
                    at += 1
                while written and out[written - 1] != SPACE:
                    written -= 1
                if count < len(hard[0]):
                    hard[0][count], hard[1][count], hard[2][count] = row, starts[row] + start, starts[row] + at
                count, word_end, entry = count + 1, at, HARD
            written, last = _write(entry, out, written, last), entry
        result[2][row] = starts[row] + written - (written > 0 and last == SPACE)
    return count, unknown


@kernel
def _fill(texts: Parts, words: Parts, result: Parts) -> None:
    points, starts, ends = texts
    out = result[0]
    word = written = 0
    for row in range(len(starts)):
        result[1][row], last = written, SPACE
        for point in points[starts[row] : ends[row]]:
            if point != HARD:
                written, last = _write(point, out, written, last), point
                continue
            for letter in words[0][words[1][word] : words[2][word]]:
                written, last = _write(letter, out, written, last), letter
            word += 1
        result[2][row] = written - (written > result[1][row] and last == SPACE)
