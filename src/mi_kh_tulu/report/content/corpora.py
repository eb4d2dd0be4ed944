"""What the report says about a `check` or a `clean`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from mi_kh_tulu.checking import CheckResult, CleanResult
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import TEST, TRAIN
from mi_kh_tulu.report.content.wording import counted, limits_of, tool
from mi_kh_tulu.report.model import Commands, Content, Group, Link, Step, Table
from mi_kh_tulu.report.reasons import reason_for

_MOST_NAMED = 3


def of_check(result: CheckResult, commands: Commands) -> Content:
    if result.leaks:
        outcome = f"{counted(len(result.leaks), 'test row')} leaked ({_kinds(result)})."
        steps = [
            Step("Before training, drop the training rows that leak. The test set stays whole.", commands.clean),
            Step("If the model is already trained, score it on the test rows that do not leak.", commands.keep),
        ]
    else:
        outcome = "No test row leaked, as a copy or as a similar row."
        steps = [Step("Nothing needs removing. Keep this page as evidence, and check again if the data changes.")]
    by_test = [[_link(test.name, test.leaks), test.rows, test.copies, test.similar] for test in result.test_sets]
    by_train = [[read.name, read.rows, result.by_train_file[read.name]] for read in result.train]
    tables = [
        Table("By test file", ["File", "Rows", "Copies", "Similar"], by_test),
        Table("By training file", ["File", "Rows", "Test rows that leak from it"], by_train),
    ]
    content = _common(result, commands, outcome, role=TEST)
    content.subject = f"Check of {_named(result.test)} against {_named(result.train)}"
    content.steps, content.tables = steps, tables
    content.lengths = {"Training data and test set": result.lengths}
    return content


def of_clean(result: CleanResult, commands: Commands) -> Content:
    if result.dropped is None:
        raise InputError("a streamed dataset is cleaned only as it is read, so there is nothing to report")
    outcome = f"We removed {counted(result.dropped, 'training row')} ({_kinds(result)})."
    content = _common(result, commands, outcome, role=TRAIN)
    content.subject = f"Cleaning of {_named(result.train)} against {_named(result.test)}"
    content.steps = [Step("Train on the cleaned data. To confirm that no test row leaks from it:", commands.recheck)]
    listed = {group.name for group in content.groups}
    by_train = [[_link(r.name, r.name in listed), r.rows, result.by_train_file[r.name]] for r in result.train]
    by_test = [[read.name, read.rows, result.by_test_file[read.name]] for read in result.test]
    costliest = [
        [row.source or row.target or "", _search(f"{row.file}:{row.line}"), cost] for row, cost in result.costliest
    ]
    content.tables = [
        Table("By training file", ["File", "Rows", "Dropped"], by_train),
        Table("By test file", ["File", "Rows", "Training rows dropped"], by_test),
        Table("Test rows that cost the most", ["Text", "Place", "Dropped"], costliest),
    ]
    return content


def _common(result: CheckResult | CleanResult, commands: Commands, outcome: str, *, role: str) -> Content:
    by_file = defaultdict(list)
    for leak in result.leaks:
        by_file[leak.row.file].append(leak)
    limits = limits_of(result.policy)
    if result.policy.is_strict and result.too_short:
        limits.append(f"For being short, {counted(result.too_short, 'test row')} could be missed inside longer text.")
    test, train = (sum(read.rows for read in readings) for readings in (result.test, result.train))
    method = (
        f"We compared {counted(test, 'test row')} ({_named(result.test)}) with {counted(train, 'training row')} "
        f"({_named(result.train)}), using {tool(result.policy)}."
    )
    rest = Step("No log was written. To get them all, run it again with one:", commands.log)
    return Content(
        ok=role == TRAIN or result.ok,
        verdict=result.verdict,
        policies=[result.policy],
        groups=[Group.of(file, "", leaks, result.policy, role=role) for file, leaks in by_file.items()],
        totals=Counter({reason_for(name, None, result.policy): n for name, n in result.by_criterion.items() if n}),
        inputs={"Test sets": result.test, "Training data": result.train},
        rest=Step(f"The log, {result.log}, has them all.") if result.log else rest,
        quote=" ".join([method, outcome, *limits]),
        warnings=[f"{name} was not read: {why}" for name, why in result.passed_over.items()],
        limits=limits,
    )


def _kinds(result: CheckResult | CleanResult) -> str:
    return f"copies: {result.copies:,}; similar rows: {result.similar:,}"


def _link(file: str, listed_rows: int) -> Link | str:
    return Link(file, {"group": file}) if listed_rows else file


def _search(place: str) -> Link:
    return Link(place, {"search": place})


def _named(readings: Sequence[Reading]) -> str:
    return ", ".join(read.name for read in readings) if len(readings) <= _MOST_NAMED else f"{len(readings):,} files"
