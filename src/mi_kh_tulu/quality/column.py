"""One column of cleaned text, with the measures that several checks share. It is never decoded whole."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import cast

import numpy as np
import pyarrow as pa
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, string_parts, take, unsigned
from mi_kh_tulu.rows import BATCH_BYTES
from mi_kh_tulu.text import Lexicon, Parts, Texts, main_scripts

_OTHER_DIGIT = re.compile(r"[^\D0-9]")


class Column:
    def __init__(self, strings: pa.Array) -> None:
        self._strings = strings
        data, offsets = string_parts(strings)
        self.utf8 = Texts(data, offsets[:-1], offsets[1:])
        """The same texts with bytes for code points, which costs no copy."""

    def __len__(self) -> int:
        return len(self._strings)

    @property
    def lengths(self) -> Array:
        """In code points."""
        return self._lengths_and_scripts[0]

    @property
    def scripts(self) -> Array:
        """The number of each row's main script, or 0 if it has no letter."""
        return self._lengths_and_scripts[1]

    @cached_property
    def _lengths_and_scripts(self) -> list[Array]:
        return self.measure(lambda texts: (texts.lengths.astype(np.int32), main_scripts(texts)))

    @cached_property
    def ids(self) -> Array:
        """Equal for equal texts."""
        return Lexicon(self.utf8).ids

    @cached_property
    def most_digits(self) -> Array:
        return self.most_of(digits())

    def most_of(self, characters: str) -> Array:
        """A quick upper bound on how many of the characters each row has, to spare most rows a closer look."""
        endings = np.zeros((256, 256), np.uint8)  # The last two bytes of each character.
        for encoded in map(str.encode, characters):
            endings[encoded[-2] if len(encoded) > 1 else slice(None), encoded[-1]] = 1
        counts = np.zeros(len(self), np.int32)
        _count_endings(self.utf8.parts, endings.ravel(), counts)
        return counts

    def strings(self, rows: Array) -> list[str]:
        return cast(list[str], take(self._strings, rows).to_pylist())

    def where(self, rows: Array, test: Callable[[str], object]) -> Array:
        """Those of the rows whose text passes a test."""
        passed = (bool(test(text)) for batch in self._batches(rows) for text in batch.to_pylist())
        return rows[np.fromiter(passed, np.bool_, len(rows))]

    def measure(self, function: Callable[[Texts], tuple[Array, ...]], rows: Array | None = None) -> list[Array]:
        """Each array that the function gives for decoded texts, over the given rows or all."""
        results = [function(Texts.from_arrow(batch)) for batch in self._batches(rows)]
        return list(map(np.concatenate, zip(*results, strict=True)))

    def _batches(self, rows: Array | None) -> Iterator[pa.Array]:
        """At least one, even for no rows."""
        sizes = self.utf8.lengths if rows is None else self.utf8.lengths[rows]
        cuts = np.searchsorted(np.cumsum(sizes), np.arange(BATCH_BYTES, sizes.sum(), BATCH_BYTES)).tolist()
        for start, end in zip([0, *cuts], [*cuts, len(sizes)], strict=True):
            yield self._strings[start:end] if rows is None else take(self._strings, rows[start:end])


@cache
def digits() -> str:
    """Those of every script. Each has its ten in a row, so every tenth code point meets all scripts."""
    met = ((point, unicodedata2.decimal(chr(point), None)) for point in range(0, 0x20000, 10))
    return "".join(chr(point - value + digit) for point, value in met if value is not None for digit in range(10))


def in_ascii_digits(text: str) -> str:
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


@kernel
def _count_endings(utf8: Parts, endings: Array, counts: Array) -> None:
    data, starts, ends = utf8
    for row in range(len(starts)):
        count, pair = 0, 0
        for at in range(starts[row], ends[row]):
            pair = (pair << 8 | data[unsigned(at)]) & 0xFFFF
            count += endings[unsigned(pair)]
        counts[row] = count
