"""What `check` and `clean` both show of a result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.cli.display import show, table

if TYPE_CHECKING:
    from mi_kh_tulu.checking import CheckResult, CleanResult, TestSetCount

_MOST_FILES, _FEW_TEST_SETS = 10, 5
_JSON_FIELDS = (
    "signature", "rows", "copies", "similar", "too_short", "by_criterion", "by_train_file", "by_test_file",
    "test_sets", "fields", "passed_over", "train", "test",
)  # fmt: skip


def json_fields(result: "CheckResult | CleanResult") -> dict[str, Any]:
    return {name: getattr(result, name) for name in _JSON_FIELDS}


def show_counts(result: "CheckResult | CleanResult", counted: str) -> None:
    """By criterion, and by file where there are several. `counted` heads the training files' counts."""
    if result.leaks:
        show("\n" + table(["criterion", "rows"], (item for item in result.by_criterion.items() if item[1])))
    if len(result.test_sets) > 1:
        _show_test_sets(result.test_sets)
    if len(result.train) > 1 and result.leaks:
        files = [(read.name, read.rows, result.by_train_file[read.name]) for read in result.train]
        files = sorted((file for file in files if file[2]), key=lambda file: -file[2])
        if files:
            show("\n" + table(["training file", "rows", counted], files[:_MOST_FILES]))
        if len(files) > _MOST_FILES:
            show(f"and {len(files) - _MOST_FILES:,} more; --json lists them all")


def _show_test_sets(test_sets: Sequence["TestSetCount"]) -> None:
    """Of many, as in a whole release, only those with a leak."""
    shown = [test for test in test_sets if test.copies or test.similar or len(test_sets) <= _FEW_TEST_SETS]
    if not shown:
        return
    rows = ((test.name, test.rows, test.copies, test.similar, test.too_short) for test in shown)
    show("\n" + table(["test set", "rows", "copies", "similar", "too short"], rows))
    if rest := len(test_sets) - len(shown):
        show(f"and {rest:,} more with no copy or similar row")


def show_scope(result: "CheckResult | CleanResult") -> None:
    show("\n" + "\n".join([*result.scope, result.signature]))
