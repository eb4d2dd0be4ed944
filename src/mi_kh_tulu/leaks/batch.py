"""Rows as the scan takes them."""

from dataclasses import dataclass

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.criteria import SOURCE, TARGET
from mi_kh_tulu.rows import Rows, TextRows


@dataclass(frozen=True)
class Batch:
    rows: Rows | TextRows
    """Evaluation rows, and any rows under `published`, have one or two columns."""
    sides: tuple[int, ...] = (SOURCE, TARGET)
    """The sides that one-column text stands for. Under `strict`, the first only names an evaluation row's leak."""
    groups: Array | None = None
    """A number for each row. An evaluation row does not leak from a reference row with its own number."""

    @property
    def columns(self) -> Rows:
        assert isinstance(self.rows, Rows), "only `strict` reference rows may be any number of texts"
        return self.rows

    @property
    def column_of_side(self) -> dict[int, int]:
        return {SOURCE: 0, TARGET: 1} if len(self.columns.columns) == 2 else dict.fromkeys(self.sides, 0)
