"""What a report holds, whichever command made it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.log import Finding
from mi_kh_tulu.report.reasons import Reason, reason_for


@dataclass(frozen=True)
class Commands:
    """What the page tells its reader to run next. The defaults suit a result that was made in Python."""

    clean: str = 'mi_kh_tulu.clean(train, test, out="cleaned/")'
    keep: str = 'mi_kh_tulu.check(train, test, keep="clean-test.tsv")'
    log: str = 'log="leaks.jsonl"'
    recheck: str = "mi_kh_tulu.check(cleaned, test)"
    push: str = "mi_kh_tulu.push(release, repo, dry_run=True)"
    json: str = "result.audit.comparisons"


class Step(NamedTuple):
    advice: str
    command: str = ""


class Link(NamedTuple):
    """A table cell that narrows the list."""

    text: str
    view: dict[str, str]
    """Values for the list's controls, by their ids."""


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    """Each cell is a text, a count or a `Link`."""


@dataclass(frozen=True)
class Group:
    """The rows of one file, or of one part of a config, with the reason for each."""

    name: str
    part: str
    findings: Sequence[Finding]
    reasons: Sequence[Reason]
    role: str
    """What its rows are: `train`, `validation` or `test`."""

    @classmethod
    def of(
        cls, name: str, part: str, findings: Sequence[Finding], policy: Policy, *, role: str, tolerated: bool = False
    ) -> "Group":
        keys = [(finding.criterion, finding.cause) for finding in findings]
        reasons = {key: reason_for(*key, policy, role=role, tolerated=tolerated) for key in set(keys)}
        return cls(name, part, findings, [reasons[key] for key in keys], role)

    def count(self, kind: str) -> int:
        return sum(reason.kind == kind for reason in self.reasons)


@dataclass
class Content:
    ok: bool
    verdict: str
    policies: Sequence[Policy]
    """The one that was asked for, and then any other that was applied."""
    groups: list[Group]
    totals: Counter[Reason]
    """Of all rows, listed or not."""
    inputs: dict[str, list[Reading]]
    """By what they were read as."""
    rest: Step
    """Where to find the rows that the page has no room for."""
    subject: str = ""
    steps: list[Step] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    quote: str = ""
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    """What the method cannot find."""
    lengths: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    is_complete: bool = True
    """False if damage kept some rows from being compared, so that a count of none proves nothing."""
