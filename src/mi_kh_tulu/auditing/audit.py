"""Recompute every overlap between a release's splits, from its files alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from mi_kh_tulu.auditing.by_language import CROSS_LEAK, shared_languages
from mi_kh_tulu.auditing.data_files import DataFiles
from mi_kh_tulu.leaks import Batch, Policy, ReversedColumnsError, as_batches, find_leaks, index_of, scan
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION, Folder
from mi_kh_tulu.text import Forms, length_counts

ALL_TRAIN = "all train sets"


@dataclass(frozen=True)
class Comparison:
    config: str
    split: str
    reference: str
    leaks: list[Finding]
    tolerated: bool = False
    """Overlap between two frozen splits, which nothing may mend."""


@dataclass
class Audit:
    policy: Policy
    comparisons: list[Comparison] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    lengths: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    """By config and split: how many rows have each number of source tokens."""

    @property
    def failed(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.leaks and not comparison.tolerated]


def as_validation_leak(leak: Finding, policy: Policy) -> Finding:
    return replace(leak, criterion=next(c.validation_name for c in policy.criteria if c.name == leak.criterion))


class Auditor:
    def __init__(self, folder: Folder, files: DataFiles, policy: Policy) -> None:
        self._folder, self._files, self._policy = folder, files, policy
        self._rows = cache(lambda config, split: folder.corpus(config, split).read_all())
        self.audit = Audit(policy)
        for config in files:
            # The published release's claim covers its parallel configs only.
            if policy.is_strict or len(folder.manifest.configs[config].languages) == 2:
                self._within(config)
        if policy.is_strict:
            self._across()

    def _evaluation_splits(self, config: str) -> list[str]:
        return [split for split in (TEST, VALIDATION) if split in self._files[config]]

    def _train(self, config: str, column: int | None = None) -> Iterator[Batch]:
        if TRAIN in self._files[config]:
            parts = (chunk.rows for chunk in self._folder.corpus(config, TRAIN).chunks())
            yield from as_batches(rows if column is None else rows.column(column) for rows in parts)

    def _within(self, config: str) -> None:
        record, splits = self._folder.manifest.configs[config], self._evaluation_splits(config)
        evaluation = {split: self._rows(config, split) for split in splits}
        lengths = {split: length_counts(*map(Forms, rows.columns)).tolist() for split, rows in evaluation.items()}
        if evaluation and TRAIN in self._files[config]:
            index = index_of(evaluation.values(), self._policy)
            try:
                findings = scan(index, self._train(config), trust_columns=record.trust_columns)
            except ReversedColumnsError as error:
                self.audit.faults.append(str(error))
                findings = scan(index, self._train(config))
            lengths[TRAIN], leaks = findings.lengths.tolist(), index.leaks(findings).values()
            for split in splits:
                own = [leak for leak in leaks if leak.row.file == self._files[config][split].path]
                self.audit.comparisons.append(Comparison(config, split, TRAIN, own))
        if len(splits) == 2:
            index = index_of([evaluation[TEST]], self._policy)
            leaks = find_leaks(index, as_batches([evaluation[VALIDATION]])).values()
            renamed = [as_validation_leak(leak, self._policy) for leak in leaks]
            self.audit.comparisons.append(Comparison(config, TEST, VALIDATION, renamed, record.frozen))
        self.audit.lengths[config] = dict(reversed(lengths.items()))

    def _across(self) -> None:
        """Rows that leak from the union of all train sets in a language, but not from their own alone."""
        leaks: dict[str, dict[int, Finding]] = {}
        languages = {config: self._folder.manifest.configs[config].languages for config in self._files}
        for places in shared_languages(languages).values():
            wholes = [(self._rows(c, split), column) for c, column in places for split in self._evaluation_splits(c)]
            if wholes:
                index = index_of((rows.column(column) for rows, column in wholes), self._policy)
                train = (batch for config, column in places for batch in self._train(config, column))
                for leak in find_leaks(index, train).values():
                    leaks.setdefault(leak.row.file, {}).setdefault(leak.row.line, replace(leak, criterion=CROSS_LEAK))
        known = {leak.row[:2] for c in self.audit.comparisons if c.reference == TRAIN for leak in c.leaks}
        for config, files in self._files.items():
            for split in self._evaluation_splits(config):
                found = sorted(leaks.get(files[split].path, {}).items())
                new = [leak for _, leak in found if leak.row[:2] not in known]
                self.audit.comparisons.append(Comparison(config, split, ALL_TRAIN, new))


def audit(folder: Folder, files: DataFiles, policy: Policy) -> Audit:
    return Auditor(folder, files, policy).audit
