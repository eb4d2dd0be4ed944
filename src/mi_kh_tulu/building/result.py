"""What a build reports."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from mi_kh_tulu.auditing import Audit
from mi_kh_tulu.leaks import CRITERIA
from mi_kh_tulu.log import Finding
from mi_kh_tulu.quality import Doubts, Similarity, SlippedLines, UnjudgedLines
from mi_kh_tulu.release import Changes, Erratum, InputRecord, Manifest


def inputs_of(manifest: Manifest) -> list[InputRecord]:
    return [file for config in manifest.configs.values() for source in config.sources for file in source.inputs]


def unchanged_sources(old: Manifest | None, new: Manifest) -> set[tuple[str, str]]:
    before, after = _inputs_by_source(old) if old else {}, _inputs_by_source(new)
    return {source for source, inputs in after.items() if before.get(source) == inputs}


def _inputs_by_source(manifest: Manifest) -> dict[tuple[str, str], list[InputRecord]]:
    inputs: dict[tuple[str, str], list[InputRecord]] = {}
    for name, config in manifest.configs.items():
        for source in config.sources:  # Two may have one name.
            inputs.setdefault((name, source.name), []).extend(source.inputs)
    return inputs


@dataclass(frozen=True)
class ExpectedCount:
    what: str
    expected: int
    actual: int


@dataclass(frozen=True)
class DroppedLeaks:
    copies: int
    similar: int


@dataclass(frozen=True)
class BuildResult:
    out: Path
    manifest: Manifest = field(repr=False)
    sizes: dict[str, dict[str, int]]
    """Released rows, by config and split."""
    dropped: dict[str, dict[str, list[Finding]]] = field(repr=False)
    """The logs, by config and split. Private rows have no text."""
    changes: Changes | None
    """Since the release that this one replaced. None if there was none."""
    errata: list[Erratum]
    """Those that this build added."""
    kept_benchmarks: list[str]
    """The configs whose validation and test splits are those of the last release, but for errata."""
    new_inputs: list[InputRecord] = field(repr=False)
    """Those that the last release did not have, or that are now read in another way."""
    unchanged_sources: set[tuple[str, str]] = field(repr=False)
    """The config and name of each source that the last release had, with the same bytes, read in the same way."""
    audit: Audit = field(repr=False)
    slips: list[SlippedLines]
    unjudged: list[UnjudgedLines]
    doubts: list[Doubts] = field(repr=False)
    similarity: dict[str, Similarity]
    expected: list[ExpectedCount]
    notes: list[str]
    files: list[Path] = field(repr=False)
    """The inputs and the release's files, which a report must not replace."""

    @property
    def verdict(self) -> str:
        dropped = sum(len(log) for logs in self.dropped.values() for log in logs.values())
        released = sum(size for sizes in self.sizes.values() for size in sizes.values())
        return f"Built and verified: {released:,} rows released, {dropped:,} dropped and logged"

    @property
    def inputs(self) -> list[InputRecord]:
        return inputs_of(self.manifest)

    @property
    def leaks(self) -> dict[str, DroppedLeaks]:
        """By config: how many of the dropped rows were leaks of each kind."""
        is_copy = {name: c.is_copy for c in CRITERIA for name in (c.name, c.validation_name)}
        kinds = {
            name: Counter(is_copy.get(finding.cause or finding.criterion) for log in logs.values() for finding in log)
            for name, logs in self.dropped.items()
        }
        return {name: DroppedLeaks(counts[True], counts[False]) for name, counts in kinds.items()}
