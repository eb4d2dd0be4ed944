"""Recompute every overlap between a release's splits, from its files alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from mi_kh_tulu.auditing.data_files import DataFiles
from mi_kh_tulu.drop_reasons import CROSS_LEAK
from mi_kh_tulu.leaks import CRITERIA, Index, Policy, as_batches, find_leaks, index_of, scan
from mi_kh_tulu.log import Finding
from mi_kh_tulu.quality import Orientation, ReversedColumnsError
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION, Folder
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, length_counts

ALL_TRAIN = "all train sets"
_COPY_NAMES = {name for c in CRITERIA if c.is_copy for name in (c.name, c.validation_name)}


def is_copy(leak: Finding) -> bool:
    """As opposed to a similar row."""
    return (leak.cause or leak.criterion) in _COPY_NAMES


def as_validation_leak(leak: Finding, policy: Policy) -> Finding:
    names = {c.name: c.validation_name for held in policy.for_releases for c in held.criteria}
    return replace(leak, criterion=names[leak.criterion])


@dataclass(frozen=True)
class Comparison:
    config: str
    split: str
    reference: str
    leaks: list[Finding]
    tolerated: bool = False
    """Overlap between two evaluation splits that may not change, so that nothing can mend it."""
    rows: int = 0
    """The rows of `split`."""

    @property
    def copies(self) -> int:
        return sum(map(is_copy, self.leaks))

    @property
    def similar(self) -> int:
        return len(self.leaks) - self.copies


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


class _Auditor:
    def __init__(self, folder: Folder, files: DataFiles, policy: Policy) -> None:
        self._folder, self._files, self._policy = folder, files, policy
        self._evaluation = {
            config: {split: rows for split in (TEST, VALIDATION) if split in splits and (rows := splits[split].content)}
            for config, splits in files.items()
        }
        self._audit = Audit(policy, lengths={config: {} for config in files})

    def run(self) -> Audit:
        everything = [rows for splits in self._evaluation.values() for rows in splits.values()]
        trained = [config for config in self._files if TRAIN in self._files[config]]
        is_across = self._policy.is_strict and self._folder.manifest.cross_leak and everything and trained
        shared = index_of(everything, self._policy) if is_across else None
        from_train = {config: self._leaks_from_train(config, shared) for config in trained}
        for config, splits in self._evaluation.items():
            for split, rows in reversed(splits.items()):
                self._audit.lengths[config][split] = length_counts(*map(Forms, rows.columns)).tolist()
            if self._policies(config):
                self._compare_within(config, from_train.get(config))
            if shared:
                self._compare_across(config, from_train)
        return self._audit

    def _policies(self, config: str) -> list[Policy]:
        """The claim of the published release covers its parallel configs only."""
        is_parallel = len(self._folder.manifest.configs[config].languages) == 2
        return [policy for policy in self._policy.for_releases if policy.is_strict or is_parallel]

    def _leaks_from_train(self, config: str, shared: Index | None) -> list[Finding]:
        """`shared` holds the evaluation rows of all configs, so that one scan serves every comparison."""
        own = list(self._evaluation[config].values())
        leaks: list[Finding] = []
        for policy in self._policies(config):
            index = shared if shared and policy.is_strict else index_of(own, policy) if own else None
            if index:
                train = (chunk.rows for chunk in self._folder.corpus(config, TRAIN).chunks())
                findings = scan(index, as_batches(self._oriented(config, train) if policy == self._policy else train))
                self._audit.lengths[config][TRAIN] = findings.lengths.tolist()
                leaks += index.leaks(findings).values()
        return leaks

    def _oriented(self, config: str, train: Iterable[Rows]) -> Iterator[Rows]:
        """Passes the rows on, and notes a fault if their columns are the other way round from the benchmark's."""
        own = list(self._evaluation[config].values())
        is_open = bool(own) and not self._folder.manifest.configs[config].trust_columns
        orientation = Orientation(own, finds_swapped_rows=self._policy.is_strict)
        for number, rows in enumerate(batch for part in train for batch in part.batches()):
            if is_open and orientation.votes(rows).looks_reversed(is_first_batch=number == 0):
                self._audit.faults.append(str(ReversedColumnsError(rows)))
                is_open = False
            yield rows

    def _compare_within(self, config: str, from_train: list[Finding] | None) -> None:
        splits = self._evaluation[config]
        if from_train is not None:
            for split in splits:
                self._add(config, split, TRAIN, from_train)
        if len(splits) == 2:
            leaks = [
                as_validation_leak(leak, policy)
                for policy in self._policies(config)
                for leak in find_leaks(index_of([splits[TEST]], policy), as_batches([splits[VALIDATION]])).values()
            ]
            self._add(config, TEST, VALIDATION, leaks)

    def _compare_across(self, config: str, from_train: dict[str, list[Finding]]) -> None:
        """Rows that leak from another config's train set, and not from their own."""
        known = {leak.row[:2] for leak in from_train.get(config, ())}
        leaks = [
            replace(leak, criterion=CROSS_LEAK, cause=leak.criterion)
            for found in from_train.values()
            for leak in found
            if leak.row[:2] not in known
        ]
        for split in self._evaluation[config]:
            self._add(config, split, ALL_TRAIN, sorted(leaks, key=is_copy, reverse=True))

    def _add(self, config: str, split: str, reference: str, leaks: list[Finding]) -> None:
        """Of the `leaks`, takes the first of each row of this split."""
        file = self._files[config][split]
        first = {leak.row.line: leak for leak in reversed(leaks) if leak.row.file == file.path}
        tolerated = reference == VALIDATION and self._folder.manifest.configs[config].tolerates_overlap
        in_order = [first[line] for line in sorted(first)]
        self._audit.comparisons.append(Comparison(config, split, reference, in_order, tolerated, file.rows))


def audit(folder: Folder, files: DataFiles, policy: Policy) -> Audit:
    """Holds the release to every policy of `policy.for_releases`."""
    return _Auditor(folder, files, policy).run()
