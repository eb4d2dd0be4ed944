"""Numbers for distinct strings, by a hash table that confirms every match against the text."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.hashing import digests, same
from mi_kh_tulu.text.texts import Parts, Texts

ABSENT = -1
_FIRST_ROOM, _GROWTH = 1 << 15, 8
_SPARSE_BELOW = 1 << 18


class Lexicon:
    """The distinct strings of `texts`, numbered in order of first appearance. The empty string is never one."""

    def __init__(self, texts: Texts) -> None:
        self.ids, hashes, room = np.empty(len(texts), np.int32), digests(texts), _FIRST_ROOM
        while True:  # Words repeat so much that a table with room for all would be far too large.
            room = min(room, len(texts))
            slots = (3 * room if room <= _SPARSE_BELOW else 3 * room // 2).bit_length()
            self._slots = np.zeros((1 << max(4, slots), 2), np.uint32)  # Hash, then number + 1.
            entries = texts.points, np.empty(room, np.int64), np.empty(room, np.int64)
            if (count := _look_up(texts.parts, hashes, self._slots, entries, self.ids, True)) <= room:
                break
            room *= _GROWTH
        self.entries = Texts(texts.points, entries[1][:count], entries[2][:count])

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, texts: Texts) -> Array:
        """The number of each string, or `ABSENT`."""
        ids = scratch(len(texts), np.int32)
        _look_up(texts.parts, digests(texts), self._slots, self.entries.parts, ids, False)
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
def _look_up(texts: Parts, hashes: Array, slots: Array, entries: Parts, ids: Array, insert: bool) -> int:
    """Returns the number of strings inserted, or one more than there is room for."""
    (points, starts, ends), (entry_points, entry_starts, entry_ends) = texts, entries
    count, mask = 0, unsigned(len(slots) - 1)
    for row in range(len(starts)):
        ids[row], length, short_hash = ABSENT, ends[row] - starts[row], hashes[row] >> unsigned(32)
        if not length:
            continue
        slot = short_hash & mask
        while slots[slot, 1]:
            entry = unsigned(slots[slot, 1] - 1)
            if (
                slots[slot, 0] == short_hash
                and entry_ends[entry] - entry_starts[entry] == length
                and same(points, starts[row], entry_points, entry_starts[entry], length)
            ):
                ids[row] = entry
                break
            slot = slot + unsigned(1) & mask
        else:
            if insert:
                if count == len(entry_starts):
                    return count + 1
                entry_starts[count], entry_ends[count], ids[row] = starts[row], ends[row], count
                count += 1
                slots[slot, 0], slots[slot, 1] = short_hash, count
    return count
