"""Texts that are kept for long, in about a byte for each code point."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, scratch, unsigned
from mi_kh_tulu.text.texts import Parts, Texts

_FILLER, _RARE = 254, 255
_POINTS_AT_ONCE = 1 << 22


class Alphabet(NamedTuple):
    """One-byte codes for the commonest characters."""

    points: Array
    codes: Array
    """By code point."""

    @classmethod
    def of(cls, sample: Texts) -> Self:
        counts = np.bincount(sample.compacted().points)
        seen = np.flatnonzero(counts)
        points = seen[np.argsort(-counts[seen], kind="stable")[:_FILLER]].astype(np.uint32)
        codes = np.full(0x110000, _RARE, np.uint8)
        codes[points] = np.arange(len(points))
        return cls(points, codes)

    def records(self, texts: Texts) -> Texts:
        """Each text as its codes, four to a number, and then its rare characters. Equal records mean equal texts."""
        size, offsets = int(texts.lengths.sum()), np.zeros(len(texts) + 1, np.int64)
        numbers = scratch(size + size // 4 + len(texts), np.uint32)  # The part that is not used is never touched.
        _pack(texts.parts, self.codes, numbers.view(np.uint8), numbers, offsets)
        return Texts(numbers, offsets[:-1], offsets[1:])


@dataclass(frozen=True)
class Packed:
    alphabet: Alphabet
    records: Texts
    lengths: Array

    def __len__(self) -> int:
        return len(self.records)

    @property
    def codes(self) -> Parts:
        """The bytes of the records, and for each text the start of its record and its length."""
        return self.records.points.view(np.uint8), self.records.starts, self.lengths

    def take(self, rows: Array) -> Texts:
        offsets = offsets_of(self.lengths[rows])
        points = scratch(offsets[-1], np.uint32)
        _unpack(self.codes[0], self.records.points, self.records.starts[rows], self.alphabet.points, points, offsets)
        return Texts(points, offsets[:-1], offsets[1:])

    def pieces(self, wanted: Array) -> Iterator[Texts]:
        """The wanted texts, in order and a few at a time."""
        rows = np.flatnonzero(wanted)
        cuts = np.flatnonzero(np.diff(np.cumsum(self.lengths[rows]) // _POINTS_AT_ONCE))
        return map(self.take, np.split(rows, cuts + 1))


@kernel
def _pack(texts: Parts, codes: Array, out: Array, numbers: Array, offsets: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        text, room = points[starts[row] : ends[row]], out[4 * offsets[row] :]
        written, has_rare = offsets[row] + (len(text) + 3 >> 2), False
        for at in range(len(text)):
            room[at] = code = codes[text[at]]
            has_rare |= code == _RARE
        for at in range(len(text), len(text) + 3 & -4):
            room[at] = _FILLER
        for at in range(len(text) if has_rare else 0):
            if room[at] == _RARE:
                numbers[unsigned(written)] = text[at]
                written += 1
        offsets[row + 1] = written


@kernel
def _unpack(codes: Array, numbers: Array, starts: Array, alphabet: Array, out: Array, offsets: Array) -> None:
    for row in range(len(starts)):
        text, own = out[offsets[row] : offsets[row + 1]], codes[4 * starts[row] :]
        rare = starts[row] + (len(text) + 3 >> 2)
        for at in range(len(text)):
            text[at] = numbers[unsigned(rare)] if own[at] == _RARE else alphabet[own[at]]
            rare += own[at] == _RARE
