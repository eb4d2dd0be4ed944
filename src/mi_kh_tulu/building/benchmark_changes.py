"""Tell of a change to a benchmark that nobody has asked for."""

from collections.abc import Mapping, Sequence

from mi_kh_tulu.building.difference import difference
from mi_kh_tulu.building.fixed_split import FixedSplit, lines_of
from mi_kh_tulu.errors import InputError

_MOST_ROWS_SHOWN = 100


class BenchmarkChangeError(InputError):
    def __init__(self, objections: Mapping[str, Sequence[str]], moves_others: bool) -> None:
        self.configs = list(objections)
        self.moves_others = moves_others
        """Whether asking for all benchmarks anew would also replace one that is otherwise kept."""
        self.description = "\n".join(objection for some in objections.values() for objection in some)
        super().__init__(f"{self.description}\nNothing was written. To accept this, pass new_benchmark={self.configs}")


def describe_edit(file: str, split: str, released: FixedSplit | None, given: FixedSplit) -> str:
    heading = f"{file} is frozen, but differs from the released {split} split"
    if released is None:
        return f"{heading}, whose file is no longer there to compare with."
    lines = difference(lines_of(released.content), lines_of(given.content))
    old, new = (
        [line.decode().rstrip("\n").replace("\t", "  |  ") for line in lines_of(s.content)] for s in (released, given)
    )
    raw_lines = given.rows.lines.tolist()
    rows = [
        f"  line {raw_lines[b - 1]} edited\n    - {old[a - 1]}\n    + {new[b - 1]}" for a, b in lines.edited.items()
    ]
    rows += [f"  released line {line} removed\n    - {old[line - 1]}" for line in lines.removed]
    rows += [f"  line {raw_lines[line - 1]} added\n    + {new[line - 1]}" for line in lines.added]
    if not rows:
        return f"{heading}, in the order of its rows or in its last line end."
    if len(rows) > _MOST_ROWS_SHOWN:
        rows[_MOST_ROWS_SHOWN:] = [f"  and {len(rows) - _MOST_ROWS_SHOWN:,} more rows"]
    return "\n".join([f"{heading}:", *rows])
