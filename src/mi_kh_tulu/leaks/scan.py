"""Which evaluation rows leak from a stream of reference rows?"""

from collections.abc import Iterable, Iterator
from typing import Any

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.criteria import SOURCE
from mi_kh_tulu.leaks.findings import Findings
from mi_kh_tulu.leaks.index import Index
from mi_kh_tulu.leaks.policy import Policy
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Rows, TextRows
from mi_kh_tulu.workers import workers


def as_batches(parts: Iterable[Rows | TextRows]) -> Iterator[Batch]:
    """Under `published`, one-column text is taken for sources."""
    return (Batch(rows, (SOURCE,)) for part in parts for rows in part.batches())


def index_of(parts: Iterable[Rows], policy: Policy) -> Index:
    return Index([Batch(rows, (SOURCE,)) for rows in parts], policy)


def scan(index: Index, reference: Iterable[Batch], *, until_all_leak: bool = False) -> Findings:
    findings = index.no_findings()

    def jobs() -> Iterator[tuple[Any, ...]]:
        for batch in reference:
            if until_all_leak and index.leaking(findings).all():
                return
            yield batch, findings.hints()

    with workers(index) as pool:
        for _, later in pool.map(Index.scan, jobs()):
            findings = findings.then(later)
    return findings


def find_leaks(index: Index, reference: Iterable[Batch]) -> dict[int, Finding]:
    return index.leaks(scan(index, reference))


def leak_from_other_groups(evaluation: list[Batch], reference: Iterable[Batch], policy: Policy) -> Array:
    """Which evaluation rows leak from a reference that holds them too, leaving aside the rows of their own group.

    Under `published`, no two rows of the reference may be in the group of one evaluation row.
    """
    index = Index(evaluation, policy)
    return index.leaking(scan(index, reference, until_all_leak=True))
