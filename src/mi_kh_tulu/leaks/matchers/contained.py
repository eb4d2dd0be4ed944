"""Evaluation sentences that lie inside a longer reference row.

Each sentence is filed under the hash of its rarest short stretch. One rolling hash over the reference finds
the places where a sentence could lie, and the text there is compared.
"""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, scratch, unsigned
from mi_kh_tulu.leaks.batch import Matches, Reference, Search
from mi_kh_tulu.leaks.matchers.equal import Groups, full_matches
from mi_kh_tulu.leaks.policy import MIN_CONTAINED_POINTS, MIN_TOKENS
from mi_kh_tulu.text import MIX, Forms, Lexicon, Parts, same

# Each code point shifts the earlier ones up, and out of the 64 bits within `MIN_CONTAINED_POINTS` steps.
_SHIFT = np.uint64(-(-64 // MIN_CONTAINED_POINTS))
_SLOTS_PER_SENTENCE = 32


class ContainedMatcher:
    def __init__(self, forms: Forms, side: int) -> None:
        eligible = (forms.token_counts >= MIN_TOKENS) & (forms.folded.lengths >= MIN_CONTAINED_POINTS)
        lexicon = Lexicon(forms.folded.only(eligible))
        self._side, self._needles, self._groups = side, lexicon.entries, Groups(lexicon.ids, len(lexicon))

        self._anchors = np.empty(len(lexicon), np.uint64), np.empty(len(lexicon), np.int64)
        bits = int(self._needles.lengths.sum() + 1).bit_length()
        _choose_anchors(self._needles.parts, np.zeros(1 << bits, np.uint8), unsigned(64 - bits), self._anchors)

        bits = max(8, (_SLOTS_PER_SENTENCE * len(lexicon)).bit_length())
        slots = (self._anchors[0] >> unsigned(64 - bits)).astype(np.int64)
        counts = np.bincount(slots, minlength=1 << bits)
        self._table = counts > 0, offsets_of(counts).astype(np.int32), np.argsort(slots), unsigned(64 - bits)

    def match(self, reference: Reference, search: Search) -> Matches:
        texts = reference.forms[self._side].folded
        if search.for_reference:
            texts = texts.only(search.floor < 1)
        room = len(texts)
        while True:
            hits, last_hit = (scratch(room, np.int64), scratch(room, np.int64)), np.full(len(self._needles), -1)
            count = _find(texts.parts, self._needles.parts, self._anchors, self._table, last_hit, hits)
            if count <= room:
                return full_matches(self._groups.partners(hits[0][:count], hits[1][:count], search))
            room = count


@kernel
def _choose_anchors(texts: Parts, counts: Array, shift: np.uint64, anchors: tuple[Array, Array]) -> None:
    """For each sentence, the hash and the end of the stretch that seems the rarest. Any stretch would be correct."""
    points, starts, ends = texts
    for is_counted in (False, True):
        for row in range(len(starts)):
            state, fewest = unsigned(0), 256
            for at in range(ends[row] - starts[row]):
                state = (state << _SHIFT) + unsigned(points[starts[row] + at])
                if at + 1 < MIN_CONTAINED_POINTS:
                    continue
                bucket = state * MIX >> shift
                if not is_counted:
                    counts[bucket] += counts[bucket] < 255
                elif counts[bucket] < fewest:
                    fewest, anchors[0][row], anchors[1][row] = counts[bucket], state * MIX, at + 1


@kernel
def _find(
    texts: Parts,
    needles: Parts,
    anchors: tuple[Array, Array],
    table: tuple[Array, Array, Array, np.uint64],
    last_hit: Array,
    hits: tuple[Array, Array],
) -> int:
    """Record (row, needle) pairs as far as there is room, and return how many there are."""
    points, starts, ends = texts
    (anchor_hashes, anchor_ends), (occupied, slot_offsets, slot_needles, shift) = anchors, table
    count = 0
    for row in range(len(starts)):
        text, state = points[starts[row] : ends[row]], unsigned(0)
        for at in range(len(text)):
            state = (state << _SHIFT) + unsigned(text[at])
            slot = state * MIX >> shift
            if not occupied[slot]:
                continue
            for entry in range(slot_offsets[slot], slot_offsets[slot + unsigned(1)]):
                needle = slot_needles[entry]
                start = at + 1 - anchor_ends[needle]
                if anchor_hashes[needle] != state * MIX or start < 0 or last_hit[needle] == row:
                    continue
                sought = needles[0][needles[1][needle] : needles[2][needle]]
                if same(sought, text[start : start + len(sought)]):
                    if count < len(hits[0]):
                        hits[0][count], hits[1][count] = row, needle
                    last_hit[needle] = row
                    count += 1
    return count
