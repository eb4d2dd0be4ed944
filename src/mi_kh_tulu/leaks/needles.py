"""The evaluation side: its rows, and their distinct texts, which are the needles that matchers seek."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, kernel, offsets_of, ranges, unsigned
from mi_kh_tulu.caching import computed_once
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.criteria import SOURCE, Criterion
from mi_kh_tulu.leaks.policy import Policy
from mi_kh_tulu.leaks.spelled import Spelled
from mi_kh_tulu.rows import Row, pieces
from mi_kh_tulu.text import ABSENT, are_unspaced, undone

T = TypeVar("T")


class Shared:
    """Keeps the work that several matchers need."""

    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}

    def once(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        if (compute, arguments) not in self._done:
            self._done[compute, arguments] = compute(self, *arguments)
        return cast(T, self._done[compute, arguments])


class EvaluationRows:
    """The rows of several batches by position. They become Python objects only when asked for."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._parts = [batch.columns for batch in batches]
        self._starts = offsets_of(np.array(list(map(len, self._parts)), np.int64))

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, position: int) -> Row:
        return self.take(np.array([range(len(self))[position]]))[0]

    def take(self, positions: Array) -> list[Row]:
        distinct, places = np.unique(positions, return_inverse=True)
        parts = zip(
            self._parts, self._starts, np.split(distinct, distinct.searchsorted(self._starts[1:-1])), strict=False
        )
        rows = [row for part, start, wanted in parts if len(wanted) for row in part.take(wanted - start).to_list()]
        return [rows[place] for place in places.tolist()]


class Owners:
    """Which sides of which evaluation rows own each of a matcher's `count` numbers."""

    def __init__(self, ids: Array, rows: Array, sides: Array, count: int) -> None:
        present = np.flatnonzero(ids != ABSENT)
        order = present[np.lexsort((rows[present], sides[present], ids[present]))]
        self.rows, self.sides, self.count = rows[order].astype(np.int32), sides[order].astype(np.int8), count
        self.offsets = offsets_of(np.bincount(ids[present], minlength=count)).astype(np.int32)

    @computed_once
    def ids(self) -> Array:
        """For each owner."""
        return np.repeat(np.arange(self.count, dtype=np.int32), np.diff(self.offsets))

    def of(self, ids: Array) -> tuple[Array, Array]:
        """Every owner of these numbers, and for each the place in `ids` that it owns."""
        counts = self.offsets[ids + 1] - self.offsets[ids]
        return ranges(self.offsets[ids], counts), np.repeat(np.arange(len(ids)), counts)

    def least(self, values: Array, default: Any) -> Array:
        """For each number, the least of `values` among its owners."""
        least = np.full(self.count, default, values.dtype)
        _lower(least, self.offsets, values)
        return least


@kernel
def _lower(least: Array, offsets: Array, values: Array) -> None:
    for number in range(len(least)):
        for owner in range(offsets[number], offsets[number + 1]):
            least[number] = min(least[number], values[unsigned(owner)])


class Needles(Shared):
    """An entry is one side of one row, as it stands or undone. Entries with equal text share a needle."""

    def __init__(self, evaluation: Sequence[Batch], policy: Policy) -> None:
        super().__init__()
        self.policy = policy
        columns, rows, sides, is_pair, start = [], [], [], [], 0
        for batch in evaluation:
            width = len(batch.columns.columns)
            for side, column in list(batch.column_of_side.items())[: width if policy.is_strict else None]:
                columns.append(batch.columns.columns[column])
                rows.append(np.arange(start, start + len(batch.rows), dtype=np.int32))
                sides.append(np.full(len(batch.rows), side, np.int8))
                is_pair.append(np.full(len(batch.rows), width == 2))
            start += len(batch.rows)
        parts = [piece for column in columns for piece in pieces(column)]
        starts, entries = offsets_of(np.array(list(map(len, parts)))), [np.arange(sum(map(len, parts)))]
        for start, piece in zip(starts, parts.copy() if policy.is_strict else (), strict=False):
            changed, readings = undone(piece)
            parts.append(readings)
            entries.append(changed + start)
        encoded = pa.chunked_array(parts).dictionary_encode().combine_chunks()
        self.ids: Array = np.from_dlpack(encoded.indices)
        forms = dict.fromkeys(criterion.form for criterion in policy.criteria)
        self.spelled: dict[str, Spelled] = {form: Spelled.of(encoded.dictionary, form) for form in forms}
        self.count, entry = len(encoded.dictionary), np.concatenate(entries)
        self.rows: Array = np.concatenate(rows)[entry]
        self.sides: Array = np.concatenate(sides)[entry]
        self.in_pair: Array = np.concatenate(is_pair)[entry]

    def long_enough(self, criterion: Criterion) -> Array:
        """Which needles the criterion can seek."""
        texts, _, _ = spelled = self.spelled[criterion.form]
        wanted = (texts.lengths >= max(criterion.min_letters, 1)) & (spelled.word_counts >= criterion.min_words)
        if criterion.needs_spaces:
            wanted[wanted.copy()] = ~np.concatenate(list(map(are_unspaced, texts.pieces(wanted))))
        return np.asarray(wanted)

    def sought(self, twins: Sequence[Criterion]) -> Array:
        """Which entries these criteria seek."""
        on_their_sides = np.isin(self.sides, [criterion.side or SOURCE for criterion in twins])
        return np.asarray(self.long_enough(twins[0])[self.ids] & on_their_sides)

    def owners(self, twins: Sequence[Criterion]) -> Owners:
        """For a matcher whose numbers are those of the needles."""
        return Owners(np.where(self.sought(twins), self.ids, ABSENT), self.rows, self.sides, self.count)
