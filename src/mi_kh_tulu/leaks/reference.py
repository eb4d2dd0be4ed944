"""A batch of reference rows while it is scanned."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.caching import computed_once
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.criteria import SOURCE, Criterion
from mi_kh_tulu.leaks.long_texts import Limits
from mi_kh_tulu.leaks.needles import Shared
from mi_kh_tulu.leaks.policy import Policy
from mi_kh_tulu.rows import Rows, TextRows
from mi_kh_tulu.text import LONGEST_COUNTED, Forms, Texts, Words, undone


def _texts_of(rows: Rows | TextRows) -> tuple[pa.Array, Array, Array]:
    """All texts as they are stored; the place of each when they are taken row by row; and the row of each place."""
    if isinstance(rows, TextRows):
        return rows.texts, np.arange(len(rows.texts)), np.repeat(np.arange(len(rows)), np.diff(rows.offsets))
    width = len(rows.columns)
    places = np.arange(len(rows) * width)
    return pa.concat_arrays(rows.columns), places.reshape(-1, width).T.ravel(), places // width


class Reference(Shared):
    """Its readings are all its texts in order, each followed by its undone form if that differs."""

    def __init__(self, batch: Batch, policy: Policy, limits: Limits) -> None:
        super().__init__()
        self.batch = batch
        self._sides = None if policy.is_strict else batch.column_of_side
        strings, places, rows = _texts_of(batch.rows)
        readings = Texts.from_arrow(strings)
        if policy.is_strict:
            changed, others = undone(strings)
            readings, places = readings.extended(Texts.from_arrow(others)), np.append(places, places[changed])
        order = np.argsort(places, kind="stable")  # Quick, since they come in a few sorted runs.
        readings, self.texts = readings.take(order), places[order]
        """For each reading, its place among the batch's texts."""
        self.forms = Forms(readings)
        self._is_long = limits.exceeded(readings) if policy.is_strict else np.zeros(len(readings), np.bool_)
        if self._is_long.any():
            self.forms.with_key(Forms(readings.only(~self._is_long).compacted()).key)
        self.rows = rows[self.texts]
        """For each reading, its row."""

    def on_side(self, side: int) -> Array:
        """Which readings this side of an evaluation row meets."""
        if self._sides is None:
            return np.ones(len(self.texts), np.bool_)
        return np.asarray(self.texts - self.rows * len(self.batch.columns.columns) == self._sides.get(side, -1))

    def units(self, twins: Sequence[Criterion]) -> "Units":
        """The texts or sentences that these criteria compare as wholes."""
        side = None if self._sides is None else twins[0].side
        return self.once(Units, twins[0].form, twins[0].unit == "sentence", side)

    @computed_once
    def lengths(self) -> Array:
        """How many rows with any text have each number of tokens in their first text."""
        keys, firsts = self.forms.key, np.flatnonzero(np.diff(self.rows, prepend=-1) > 0)
        if not (has_text := (keys.lengths > 0) | self._is_long).all():
            firsts = firsts[np.logical_or.reduceat(has_text, firsts)]
        # The sources are cut into words anyway. Under `published`, a first text may be a target.
        counts = self.once(Units, "key", False, None if self._sides is None else SOURCE).words.counts[firsts]
        counts[counts == 0] = keys.take(firsts[counts == 0]).token_counts
        counts[self._is_long[firsts]] = LONGEST_COUNTED
        return np.bincount(np.minimum(counts, LONGEST_COUNTED), minlength=LONGEST_COUNTED + 1)


class Units:
    def __init__(self, reference: Reference, form: str, are_sentences: bool, side: int | None) -> None:
        self.forms = reference.forms if side is None else reference.forms.only(reference.on_side(side))
        self._form, self._cut = form, self.forms.in_sentences(form) if are_sentences else None
        self.texts = self._cut.sentences.texts if self._cut else self.forms.named(form)

    @property
    def words(self) -> Words:
        return self._cut.sentences if self._cut else self.forms.words(self._form)

    def readings(self, units: Array) -> Array:
        return self._cut.cut_offsets.searchsorted(units, "right") - 1 if self._cut else units

    def spread(self, values: Array) -> Array:
        """For each unit, the value of its reading."""
        return np.repeat(values, np.diff(self._cut.cut_offsets)) if self._cut else values
