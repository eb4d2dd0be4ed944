"""What `check` and `clean` return."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.checking.evaluation import TestSet
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.leaks import Index, Policy
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Row

if TYPE_CHECKING:
    import pandas as pd

_MOST_FIELDS = 12
_LOG_COLUMNS = ("file", "line", "criterion", "score", "source", "target")


@dataclass(frozen=True)
class TestSetCount:
    name: str
    rows: int
    """Its rows with any text."""
    copies: int
    similar: int
    """For `check`, its rows that leak. For `clean`, the training rows that were dropped for it."""
    too_short: int

    @property
    def leaks(self) -> int:
        return self.copies + self.similar

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"leaks": self.leaks}


Counts = Mapping[tuple[int, int], int]
"""Leaks by the position of the test row, and the place of the criterion in the policy."""


def count_by_test_set(
    index: Index, tests: Sequence[TestSet], counts: Counts
) -> tuple[dict[str, int], list[TestSetCount]]:
    """The leaks under each criterion, and those of each test set."""
    criteria, starts = index.policy.criteria, [test.start for test in tests]
    by_criterion, by_test = dict.fromkeys((criterion.name for criterion in criteria), 0), Counter[tuple[int, bool]]()
    for (row, rank), count in counts.items():
        by_criterion[criteria[rank].name] += count
        by_test[bisect_right(starts, row) - 1, criteria[rank].is_copy] += count
    return by_criterion, [
        TestSetCount(test.name, test.count, by_test[n, True], by_test[n, False], int(index.too_short[test.span].sum()))
        for n, test in enumerate(tests)
    ]


@dataclass(frozen=True, repr=False)
class Result:
    policy: Policy
    by_criterion: dict[str, int]
    """Each row under the first criterion that holds."""
    by_train_file: dict[str, int]
    """For `check`, the test rows that would leak from each training file alone. For `clean`, its dropped rows."""
    test_sets: list[TestSetCount]
    train: list[Reading]
    test: list[Reading]
    passed_over: dict[str, str]
    """The files in a folder that were not read, each with the reason."""
    leaks: list[Finding]
    log: Path | None
    files: list[Path]
    """The files that were read or written, which a report must not replace."""

    @property
    def signature(self) -> str:
        return self.policy.signature

    @property
    def by_test_file(self) -> dict[str, int]:
        return {test.name: test.leaks for test in self.test_sets}

    @property
    def copies(self) -> int:
        return sum(test.copies for test in self.test_sets)

    @property
    def similar(self) -> int:
        return sum(test.similar for test in self.test_sets)

    @property
    def too_short(self) -> int:
        """The test rows that are too short to be found inside longer text."""
        return sum(test.too_short for test in self.test_sets)

    @property
    def fields(self) -> list[str]:
        """The fields of the training data that were compared."""
        return list(dict.fromkeys(name for reading in self.train for name in reading.fields))

    @property
    def verdict(self) -> str:
        raise NotImplementedError

    @property
    def scope(self) -> list[str]:
        """What was checked and what could not be, in sentences."""
        rows, lines = sum(reading.rows for reading in self.train), []
        if rows:
            where = self.train[0].name if len(self.train) == 1 else f"{len(self.train):,} corpora"
            fields = f" ({_some(self.fields)})" if self.fields else ""
            lines.append(f"Checked {_counted(rows, 'training row')} in {where}{fields}.")
        if self.passed_over:
            lines.append(f"Not read: {_some(f'{name} ({why})' for name, why in self.passed_over.items())}.")
        if self.too_short:
            total = sum(test.rows for test in self.test_sets)
            lines.append(
                f"Too short to be found inside longer text: {self.too_short:,} of {_counted(total, 'test row')}."
            )
        return lines

    def _figures(self) -> str:
        return f"{self.copies:,} {'copy' if self.copies == 1 else 'copies'} and {self.similar:,} similar"

    def to_pandas(self) -> "pd.DataFrame":
        """`leaks`, with the columns of the log."""
        import pandas as pd

        return (
            pd.DataFrame([leak.to_dict() for leak in self.leaks]) if self.leaks else pd.DataFrame(columns=_LOG_COLUMNS)
        )

    def __repr__(self) -> str:
        counts = [f"  {name}: {count:,}" for name, count in self.by_criterion.items() if count]
        return "\n".join([self.verdict, *counts, *self.scope, self.signature])


@dataclass(frozen=True, repr=False)
class CheckResult(Result):
    leaking: list[int]
    """For each leak, the position of its row among all test rows, from 0."""
    lengths: dict[str, list[int]]
    """For `train` and `test`: how many rows have each number of source tokens."""

    @property
    def rows(self) -> int:
        """Test rows with any text."""
        return sum(test.rows for test in self.test_sets)

    @property
    def ok(self) -> bool:
        return not self.leaks

    @property
    def verdict(self) -> str:
        if self.ok:
            return f"None of the {self.rows:,} test rows leaks"
        count = len(self.leaks)
        return f"{count:,} of {self.rows:,} test rows leak ({count / self.rows:.1%}): {self._figures()}"


@dataclass(frozen=True, repr=False)
class CleanResult(Result):
    """`leaks` has each dropped row of a corpus in memory. For files it has examples, and the log has them all."""

    costliest: list[tuple[Row, int]]
    """The test rows for which most training rows were dropped, with how many."""
    outputs: list[Path]
    kept: Any
    """For a corpus in memory, the same kind of object without the dropped rows. For several, a list of them."""
    resumed: int = 0
    """The corpora that an interrupted run had already written."""

    ok = True

    @property
    def rows(self) -> int | None:
        """Training rows with any text. `None` for an `IterableDataset`, which is cleaned only as it is read."""
        return sum(reading.rows for reading in self.train) if self.train else None

    @property
    def dropped(self) -> int | None:
        return self.copies + self.similar if self.train else None

    @property
    def verdict(self) -> str:
        if not self.train:
            return "The rows that leak are dropped as `kept` is read"
        return f"Dropped {self.dropped:,} of {self.rows:,} training rows" + (
            f": {self._figures()}" if self.dropped else ""
        )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _some(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_FIELDS:,} more" if len(names) > _MOST_FIELDS else ""
    return ", ".join(names[:_MOST_FIELDS]) + more
