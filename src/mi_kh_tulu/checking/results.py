"""What `check` and `clean` return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.log import Finding


@dataclass(frozen=True)
class CheckResult:
    signature: str
    rows: int
    """Test rows with any text."""
    by_criterion: dict[str, int]
    """Leaking rows, each under the first criterion that holds."""
    by_train_file: dict[str, int]
    """The test rows that would leak from each training file alone."""
    by_test_file: dict[str, int]
    train: list[Reading] = field(repr=False)
    test: list[Reading] = field(repr=False)
    leaks: list[Finding] = field(repr=False)
    leaking: list[int] = field(repr=False)
    """For each leak, the position of its row among all test rows, from 0."""
    lengths: dict[str, list[int]] = field(repr=False)
    """For `train` and `test`: how many rows have each number of source tokens."""
    files: list[Path] = field(repr=False)
    """The files that were read or written, which a report must not replace."""

    @property
    def ok(self) -> bool:
        return not self.leaks

    @property
    def verdict(self) -> str:
        if self.ok:
            return f"None of the {self.rows:,} test rows leaks"
        return f"{len(self.leaks):,} of {self.rows:,} test rows leak ({len(self.leaks) / self.rows:.1%})"


@dataclass(frozen=True)
class CleanResult:
    signature: str
    rows: int
    """Training rows with any text."""
    dropped: int
    by_criterion: dict[str, int]
    train: list[Reading] = field(repr=False)
    test: list[Reading] = field(repr=False)
    outputs: list[Path]
    kept: Any = field(repr=False)
    """For a corpus in memory, the same kind of object without the dropped rows."""
    leaks: list[Finding] = field(repr=False)
    """For a corpus in memory, each dropped row with the test row that it leaks. For a file they go to the log."""
