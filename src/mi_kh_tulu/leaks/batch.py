"""What matchers take and return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from mi_kh_tulu.arrays import Array, arrow_strings
from mi_kh_tulu.leaks.policy import SOURCE, TARGET
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms

NOBODY = -1
T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    rows: Rows
    sides: tuple[int, ...] = (SOURCE, TARGET)
    """The sides that one-column text stands for. Two columns are always source and target."""

    @property
    def is_pair(self) -> bool:
        return len(self.rows.columns) == 2

    def column(self, side: int) -> Any:
        """The text on one side, empty where there is none."""
        if self.is_pair or side in self.sides:
            return self.rows.columns[side if self.is_pair else 0]
        return arrow_strings(b"", np.zeros(len(self.rows) + 1, np.int64))


class Reference:
    """A batch of reference rows while it is scanned, holding the work that several matchers share."""

    def __init__(self, batch: Batch) -> None:
        self.rows, self.is_pair = batch.rows, batch.is_pair
        forms = [Forms(column) for column in batch.rows.columns]
        self.forms = dict(enumerate(forms)) if self.is_pair else dict.fromkeys(batch.sides, forms[0])
        self._shared: dict[tuple[object, Forms], Any] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def once(self, owner: object, side: int, compute: Callable[[Forms], T]) -> T:
        key = owner, self.forms[side]
        if key not in self._shared:
            self._shared[key] = compute(self.forms[side])
        return cast(T, self._shared[key])


class Search(NamedTuple):
    """Asks for a partner for each evaluation row or, with `for_reference`, for each row of the batch."""

    floor: Array
    """For each row that seeks a partner, the score to beat. At 1 or more, the row is not searched."""
    own: Array
    """For each evaluation row, a row of the batch to pass over because it is the same row."""
    for_reference: bool


class Matches(NamedTuple):
    """For each row that sought a partner: the best one, the earliest on a tie, or `NOBODY`.

    Reference rows only need to be shown to leak, so they may get a partner other than the best.
    """

    scores: Array
    partners: Array

    @classmethod
    def none(cls, search: Search) -> "Matches":
        return cls(search.floor.copy(), np.full(len(search.floor), NOBODY))


class Matcher(Protocol):
    def match(self, reference: Reference, search: Search) -> Matches: ...
