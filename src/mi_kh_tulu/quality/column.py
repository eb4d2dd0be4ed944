"""One column of cleaned text, with the measures that several checks share. It is never decoded whole."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, kernel, string_parts, take, unsigned
from mi_kh_tulu.quality.digits import measure_digits
from mi_kh_tulu.rows import BATCH_BYTES
from mi_kh_tulu.text import ABSENT, Parts, Texts, digests, main_scripts


class Profile(NamedTuple):
    """What one pass over a column finds out about each row."""

    lengths: Array
    scripts: Array
    digests: Array
    number_digests: Array
    most_digits_together: Array


class Column:
    def __init__(self, strings: pa.Array) -> None:
        self._strings = strings
        data, offsets = string_parts(strings)
        self.utf8 = Texts(data, offsets[:-1], offsets[1:])
        """The same texts with bytes for code points, which costs no copy. No kernel of `text` can read it."""

    def __len__(self) -> int:
        return len(self._strings)

    @property
    def lengths(self) -> Array:
        """In code points."""
        return self.profile.lengths

    @property
    def scripts(self) -> Array:
        """The number of each row's main script, or 0 if it has no letter."""
        return self.profile.scripts

    @cached_property
    def profile(self) -> Profile:
        def measures(texts: Texts) -> tuple[Array, ...]:
            return texts.lengths.astype(np.int32), main_scripts(texts), digests(texts), *measure_digits(texts)

        return Profile(*self.measure(measures))

    @cached_property
    def repeated_ids(self) -> Array:
        """Equal for equal texts, and `ABSENT` for nearly all that occur once. Only those that may repeat are copied."""
        order = np.argsort(self.profile.digests)
        pairs = np.flatnonzero(np.diff(self.profile.digests[order]) == 0)
        rows = np.flatnonzero(np.bincount(order[np.append(pairs, pairs + 1)]))
        ids = np.full(len(self), ABSENT, np.int32)
        ids[rows] = np.from_dlpack(take(self._strings, rows).dictionary_encode().indices)
        return ids

    def may_hold(self, characters: str) -> Array:
        """The rows that hold any of the characters, and a few more. It is quick, and spares the rest a closer look."""
        endings = np.zeros((256, 256), np.bool_)  # The last two bytes of each character.
        for encoded in map(str.encode, characters):
            endings[encoded[-2] if len(encoded) > 1 else slice(None), encoded[-1]] = True
        found = np.zeros(len(self), np.bool_)
        _find_endings(self.utf8.parts, endings.ravel(), found)
        return np.flatnonzero(found)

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


@kernel
def _find_endings(utf8: Parts, endings: Array, found: Array) -> None:
    data, starts, ends = utf8
    for row in range(len(starts)):
        is_found, previous = False, unsigned(0)
        for at in range(starts[row], ends[row]):
            byte = unsigned(data[unsigned(at)])
            is_found |= endings[previous << unsigned(8) | byte]
            previous = byte
        found[row] = is_found
