"""What the report says about each kind of result."""

from dataclasses import dataclass
from typing import NamedTuple

from mi_kh_tulu.building import BuildResult
from mi_kh_tulu.cards import SAMPLE_NOTICE
from mi_kh_tulu.checking import CheckResult
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import SPLITS
from mi_kh_tulu.verifying import VerifyResult


class Entry(NamedTuple):
    config: str
    split: str
    finding: Finding


@dataclass(frozen=True)
class Content:
    ok: bool
    verdict: str
    subject: str
    signature: str
    notes: list[str]
    noun: str
    """What the listed rows are."""
    entries: list[Entry]
    lengths: dict[str, dict[str, list[int]]]


def content_of(result: BuildResult | VerifyResult | CheckResult) -> Content:
    if isinstance(result, CheckResult):
        entries = [Entry(leak.row.file, "", leak) for leak in result.leaks]
        subject = "Checked against " + ", ".join(f"{read.name} ({read.rows:,} rows)" for read in result.train)
        lengths = {"Training data and test set": result.lengths}
        return Content(result.ok, result.verdict, subject, result.signature, [], "Leaks", entries, lengths)
    signature, lengths = result.audit.policy.signature, result.audit.lengths
    if isinstance(result, VerifyResult):
        entries = [Entry(c.config, c.split, leak) for c in result.audit.comparisons for leak in c.leaks]
        subject = f"Verification of {result.release}"
        return Content(result.ok, result.verdict, subject, signature, result.problems, "Leaks", entries, lengths)
    entries = [
        Entry(config, split, finding)
        for split in reversed(SPLITS)
        for config, logs in result.dropped.items()
        for finding in logs.get(split, ())
    ]
    notes = [SAMPLE_NOTICE] * result.manifest.sample + result.notes + list(map(str, result.slips))
    return Content(
        True, result.verdict, f"Build of {result.manifest.name}", signature, notes, "Removals", entries, lengths
    )
