"""One direction of one test set: its references, and each system's lines beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.checking import TestSet
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.scoring.directions import Direction
from mi_kh_tulu.scoring.lines import read_lines
from mi_kh_tulu.scoring.marks import undecoded
from mi_kh_tulu.text import Forms, Texts, normalise, repair


@dataclass(frozen=True)
class Entry:
    """One system's output."""

    reading: Reading
    lines: list[str]
    cleaned_lines: int
    is_named_by_direction: bool


@dataclass(frozen=True)
class Task:
    direction: Direction
    rows: Array
    """The positions of the test rows that are scored. Every list of lines is parallel to it."""
    references: list[str]
    inputs: list[str] | None
    """What the systems translated, if the test set has it."""
    entries: dict[str, Entry]
    notes: list[str]


def read_task(direction: Direction, systems: Sequence[str], *, clean: bool) -> Task:
    """`systems` are those of all directions, in the order in which to list them."""
    test = direction.test
    if direction.reverse and len(test.rows.columns) == 1:
        raise InputError(f"{test.name} has one column, so it has no sources to score against; leave out `reverse=True`")
    *inputs, references = (column.to_pylist() for column in test.rows.columns[:: -1 if direction.reverse else 1])
    with_text, notes, read = rows_with_text(test), [], {}
    for system in (system for system in systems if system in direction.outputs):
        reading, lines = read_lines(direction.outputs[system])
        notes += undecoded(reading.name, lines, references, stop=clean)
        read[system] = reading, dict(zip(_places(reading.name, lines, test, with_text).tolist(), lines, strict=False))
    # An empty line for an empty reference changes no score, so it can stand in where only some systems have a line.
    rows = sorted({row for _, by_row in read.values() for row in by_row})
    prepare = _cleaned if clean else list
    entries = {}
    for system, (reading, by_row) in read.items():
        written = [by_row.get(row, "") for row in rows]
        lines = prepare(written)
        changed = sum(before != after for before, after in zip(written, lines, strict=True))
        entries[system] = Entry(reading, lines, changed, direction.outputs[system].label == direction.name)
    inputs = [[column[row] for row in rows] for column in inputs]
    references = prepare([references[row] for row in rows])
    return Task(direction, np.array(rows), references, inputs[0] if inputs else None, entries, notes)


def rows_with_text(test: TestSet) -> Array:
    return np.flatnonzero(sum(Forms(column).cleaned.lengths for column in test.rows.columns))


def _places(name: str, lines: list[str], test: TestSet, with_text: Array) -> Array:
    """The test row of each line. Blank test rows have a line each, or none has. Empty lines at the end may be extra."""
    layouts = (np.arange(len(test.rows)), with_text, np.arange(with_text[-1] + 1))
    written = next((number for number in range(len(lines), 0, -1) if lines[number - 1].strip()), 0)
    fitting = [layout for layout in layouts if written <= len(layout) <= len(lines)]
    if not fitting:
        raise InputError(f"{name} has {len(lines):,} lines, but {test.name} has {len(with_text):,} rows")
    return max(fitting, key=len)


def _cleaned(lines: list[str]) -> list[str]:
    return repair(normalise(Texts.from_strings(lines))).to_strings()
