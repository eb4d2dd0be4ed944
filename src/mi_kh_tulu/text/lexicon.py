"""Numbers for distinct strings, by a hash table that confirms every match against the text."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.texts import Parts, Texts

ABSENT = -1
MIX = np.uint64(0x9E3779B97F4A7C15)
# The first code points are read in a fixed number of steps, repeating the last of a shorter string. Most tokens
# end within them, and a loop that ends at an unpredictable place costs more than the extra steps.
_HEAD = 8
_HEAD_WEIGHTS = MIX ** np.arange(1, _HEAD + 1, dtype=np.uint64)


class Lexicon:
    """The distinct strings of `texts`, numbered in order of first appearance. The empty string is never one."""

    def __init__(self, texts: Texts) -> None:
        self.ids = self._fill(texts)
        if 2 * len(self) < len(texts):  # Tokens repeat so much that a table of the right size is far smaller.
            self._fill(self.entries)

    def _fill(self, texts: Texts) -> Array:
        self._slots = np.zeros((1 << max(4, (3 * len(texts)).bit_length()), 2), np.uint32)  # Hash, then number + 1.
        ids = np.empty(len(texts), np.int32)
        entries = texts.points, np.empty(len(texts), np.int64), np.empty(len(texts), np.int64)
        count = _look_up(texts.parts, _digests(texts), self._slots, entries, ids, True)
        self.entries: Texts = Texts(texts.points, entries[1][:count], entries[2][:count])
        return ids

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, texts: Texts) -> Array:
        """The number of each string, or `ABSENT`."""
        ids = scratch(len(texts), np.int32)
        _look_up(texts.parts, _digests(texts), self._slots, self.entries.parts, ids, False)
        return ids

    def first_rows(self) -> Array:
        """For each distinct string, the row that it first appears in."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.ids), prepend=ABSENT))


def _digests(texts: Texts) -> Array:
    digests = scratch(len(texts), np.uint32)
    _hash(texts.parts, digests)
    return digests


def repeats(texts: Texts) -> tuple[Array, Array]:
    """The rows that repeat an earlier one, and the first row with the same text."""
    lexicon = Lexicon(texts)
    rows = np.flatnonzero(lexicon.ids != ABSENT)
    firsts = lexicon.first_rows()[lexicon.ids[rows]]
    return rows[firsts != rows], firsts[firsts != rows]


def tuples(*columns: Array) -> Texts:
    """Rows of lexicon numbers as strings, so that they can be numbered in turn. Empty where one is absent."""
    table = np.stack(columns, axis=1).astype(np.int32, copy=False)
    starts = np.arange(len(table)) * len(columns)
    present = np.logical_and.reduce([column != ABSENT for column in columns])
    return Texts(table.ravel().view(np.uint32), starts, starts + len(columns)).only(present)


@kernel
def same(first: Array, second: Array) -> bool:
    """Whether two non-empty strings are equal."""
    if len(first) != len(second):
        return False
    difference = np.uint32(0)
    for at in range(_HEAD):
        place = unsigned(min(at, len(first) - 1))
        difference |= first[place] ^ second[place]
    if not difference:
        for at in range(_HEAD, len(first)):
            difference |= first[at] ^ second[at]
    return not difference


@kernel
def _hash(texts: Parts, digests: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        text = points[unsigned(starts[row]) : unsigned(ends[row])]
        if not len(text):
            continue
        state, tail = unsigned(len(text)), np.uint32(0)
        for at in range(_HEAD):
            state += unsigned(text[unsigned(min(at, len(text) - 1))]) * _HEAD_WEIGHTS[at]
        for at in range(_HEAD, len(text)):  # A sum of independent terms, so it vectorises.
            term = np.uint32(np.uint32(text[at] + np.uint32(at << 16)) * np.uint32(0x9E3779B1))
            tail = np.uint32(tail + np.uint32(np.uint32(term ^ term >> np.uint32(15)) * np.uint32(0x85EBCA77)))
        digests[row] = (state + unsigned(tail) * MIX) >> unsigned(32)


@kernel
def _look_up(texts: Parts, digests: Array, slots: Array, entries: Parts, ids: Array, insert: bool) -> int:
    points, starts, ends = texts
    count, mask = 0, unsigned(len(slots) - 1)
    for row in range(len(starts)):
        ids[row] = ABSENT
        if starts[row] == ends[row]:
            continue
        slot = unsigned(digests[row]) & mask
        while slots[slot, 1]:
            entry = unsigned(slots[slot, 1] - 1)
            if slots[slot, 0] == digests[row] and same(
                points[unsigned(starts[row]) : unsigned(ends[row])],
                entries[0][unsigned(entries[1][entry]) : unsigned(entries[2][entry])],
            ):
                ids[row] = entry
                break
            slot = slot + unsigned(1) & mask
        else:
            if insert:
                entries[1][count], entries[2][count], ids[row] = starts[row], ends[row], count
                count += 1
                slots[slot, 0], slots[slot, 1] = digests[row], count
    return count
