"""Numbers for distinct strings, by a hash table that confirms every match against the text."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, signed, unsigned
from mi_kh_tulu.text.hashing import digest, same, slot_for, upper_half
from mi_kh_tulu.text.texts import Parts, Texts
from mi_kh_tulu.vectors import AHEAD, prefetch

ABSENT = -1
_FIRST_ROOM = 1 << 10
_SPARE_SLOTS = 1 << 12


class Lexicon:
    """The distinct strings of `texts`, numbered in order of first appearance. The empty string is never one."""

    def __init__(self, texts: Texts) -> None:
        self.ids, room, done, count = np.empty(len(texts), np.int32), _FIRST_ROOM, 0, 0
        starts, ends = (np.zeros(len(texts) + 1, texts.starts.dtype) for _ in range(2))
        while True:  # Words repeat so much that a table with room for all would be far too large.
            room = min(room, len(texts))
            self._slots, entries = np.zeros(3 * room // 2 + _SPARE_SLOTS, np.uint32), (texts.points, starts, ends)
            _insert(
                (texts.points, starts[:count], ends[:count]), 0, self._slots, entries, 0, room, self.ids[:count].copy()
            )
            done, count = _insert(texts.parts, done, self._slots, entries, count, room, self.ids)
            if done == len(texts):
                break
            room *= 4 if 2 * count > done else 2  # Quickly, while most strings are new.
        self.entries = Texts(texts.points, starts[:count], ends[:count])

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, texts: Texts) -> Array:
        """The number of each string, or `ABSENT`."""
        ids = scratch(len(texts), np.int32)
        _find(texts.parts, self._slots, self.entries.parts, ids)
        return ids

    def first_rows(self) -> Array:
        """For each distinct string, the row that it first appears in."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.ids), prepend=ABSENT))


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
def _number_mask(slots: Array) -> np.uint64:
    """A slot holds a number + 1 in these bits, and part of its hash in the others."""
    mask = unsigned(1)
    while mask < unsigned(len(slots)):
        mask += mask + unsigned(1)
    return mask


@kernel
def _slot_of(points: Array, start: int, end: int, tag: np.uint64, slots: Array, entries: Parts, mask: np.uint64) -> int:
    """The slot that holds this string, or else the empty one where it belongs."""
    (entry_points, entry_starts, entry_ends), slot = entries, signed(slot_for(tag, slots))
    while slots[unsigned(slot)]:
        held = slots[unsigned(slot)]
        entry = (held & mask) - unsigned(1)
        if (
            held & ~mask == _check(tag, mask)
            and entry_ends[entry] - entry_starts[entry] == end - start
            and same(points, start, entry_points, entry_starts[entry], end - start)
        ):
            break
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@kernel
def _check(tag: np.uint64, mask: np.uint64) -> np.uint32:
    """The low bits of the hash, which the choice of a slot does not use."""
    return np.uint32(tag * (mask + unsigned(1)))


@kernel
def _insert(
    texts: Parts, first: int, slots: Array, entries: Parts, count: int, room: int, ids: Array
) -> tuple[int, int]:
    """Number the rows from `first` on, while there is room. Returns where it stopped, and the number of entries."""
    (points, starts, ends), mask = texts, _number_mask(slots)
    for row in range(first, len(starts)):
        start, end = starts[row], ends[row]
        tag = unsigned(upper_half(digest(points, start, end)))
        slot = _slot_of(points, start, end, tag, slots, entries, mask)
        if not slots[slot] and end > start:
            if count == room:
                return row, count
            entries[1][count], entries[2][count] = start, end
            count += 1
            slots[slot] = _check(tag, mask) | unsigned(count)
        ids[row] = signed(slots[slot] & mask) - 1
    return len(starts), count


@kernel
def _find(texts: Parts, slots: Array, entries: Parts, ids: Array) -> None:
    (points, starts, ends), mask = texts, _number_mask(slots)
    for row in range(len(starts)):  # Hashing apart from the search, whose branches would hold it up.
        prefetch(points, starts[unsigned(min(row + AHEAD, len(starts) - 1))])
        ids[row] = tag = unsigned(upper_half(digest(points, starts[row], ends[row])))
        prefetch(slots, slot_for(tag, slots))
    for row in range(len(starts)):
        slot = _slot_of(points, starts[row], ends[row], unsigned(np.uint32(ids[row])), slots, entries, mask)
        ids[row] = signed(slots[slot] & mask) - 1
