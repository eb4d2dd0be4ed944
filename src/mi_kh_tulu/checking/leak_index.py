"""`check` and `clean`: index test sets once, and run any number of corpora past them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.checking.aligned_files import with_aligned_files_joined
from mi_kh_tulu.checking.cleaning import Settings, clean_corpora
from mi_kh_tulu.checking.column_order import ColumnOrder
from mi_kh_tulu.checking.corpora import Opener
from mi_kh_tulu.checking.evaluation import read_tests, require_keepable, write_kept
from mi_kh_tulu.checking.input import Input, inputs_of
from mi_kh_tulu.checking.outputs import outputs_for
from mi_kh_tulu.checking.results import CheckResult, CleanResult, Counts, count_by_test_set
from mi_kh_tulu.checking.scanning import Progress, Scanner, scan_corpora
from mi_kh_tulu.checking.sources import Sources
from mi_kh_tulu.corpus import Reading, ReadOptions, batch_chunks, is_lazy, output_files, paths_in
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, refuse_overwriting
from mi_kh_tulu.leaks import Batch, Index, Policy
from mi_kh_tulu.log import json_lines
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION

_COSTLIEST = 10


class LeakIndex:
    """One or more test sets, ready to be compared with any training data. It can be pickled.

    A corpus is a path, a folder, a glob, a release, a list of rows, a pandas frame, a `datasets` object, or an `Input`
    that adds reading options. Several are given as a list.
    """

    def __init__(
        self,
        test: Any,
        *,
        config: str | Sequence[str] | None = None,
        policy: Policy | str = "strict",
        splits: Sequence[str] = (VALIDATION, TEST),
    ) -> None:
        self.policy, self._config = Policy.of(policy), config
        self._sources = Opener("test", config, splits).open(test)
        self.tests = read_tests(self._sources)
        self._index = Index([Batch(test.rows) for test in self.tests], self.policy)

    def __repr__(self) -> str:
        names = ", ".join(f"{test.name} ({test.count:,} rows)" for test in self.tests)
        return f"LeakIndex({names}; {self.policy.signature})"

    def readings(self, *, hashes: bool) -> list[Reading]:
        return [test.corpus.reading(test.count, hashes=hashes) for test in self.tests]

    def check(
        self,
        train: Any,
        *,
        log: PathLike | None = None,
        keep: PathLike | None = None,
        trust_columns: bool = False,
        scheduler: str | None = None,
        hashes: bool = False,
        progress: Progress | None = None,
    ) -> CheckResult:
        """Which test rows leak from this training data? `keep` names a file for those that do not."""
        trains, kept_paths = self._open(train, scheduler), paths_in(keep) if keep else []
        refuse_overwriting([*self._sources.paths, *trains.paths], [log, *kept_paths])
        if kept_paths:
            require_keepable(self.tests, kept_paths)
        scanner = Scanner(self._index, self._order(trains, trust_columns))
        scan = scan_corpora(scanner, trains.sources, scheduler, progress, hashes=hashes)
        leaks = self._index.leaks(scan.findings)
        if log:
            with output_files([Path(log)]) as (file,):
                file.write(json_lines(leak.to_dict() for leak in leaks.values()))
        if kept_paths:
            write_kept(self.tests, self._index.leaking(scan.findings), kept_paths)
        ranks = {criterion.name: rank for rank, criterion in enumerate(self.policy.criteria)}
        counts = {(row, ranks[leak.criterion]): 1 for row, leak in leaks.items()}
        test_lengths = np.sum([test.lengths for test in self.tests], axis=0)
        return CheckResult(
            **self._summary(trains, counts, log, kept_paths, hashes),
            by_train_file=scan.by_train_file,
            train=scan.readings,
            leaks=list(leaks.values()),
            leaking=list(leaks),
            lengths={TRAIN: scan.findings.lengths.tolist(), TEST: test_lengths.tolist()},
        )

    def clean(
        self,
        train: Any,
        out: PathLike | None = None,
        *,
        log: PathLike | None = None,
        trust_columns: bool = False,
        scheduler: str | None = None,
        hashes: bool = False,
        examples: int = 1000,
        progress: Progress | None = None,
    ) -> CleanResult:
        """Drop the training rows that leak. Files are written to `out`; a corpus in memory comes back as `kept`."""
        inputs = inputs_of(train)
        if len(inputs) == 1 and is_lazy(inputs[0].data):
            return self._clean_lazily(inputs[0], out, log)
        trains = self._open(inputs, scheduler)
        trains.sources = with_aligned_files_joined(trains.sources)
        outputs = outputs_for(trains, out)
        refuse_overwriting([*self._sources.paths, *trains.paths], [log, *outputs.paths])
        settings = Settings(log, scheduler, hashes, examples if out else None, progress)
        tally, kept = clean_corpora(self._index, self._order(trains, trust_columns), trains, outputs, settings)
        costs = Counter[int]()
        for (row, _), count in tally.by_test_row.items():
            costs[row] += count
        return CleanResult(
            **self._summary(trains, tally.by_test_row, log, outputs.paths, hashes),
            by_train_file=tally.by_train_file,
            train=tally.readings,
            leaks=tally.leaks,
            costliest=[(self._index.rows[row], count) for row, count in costs.most_common(_COSTLIEST)],
            outputs=outputs.paths,
            kept=None if out else kept[0] if len(kept) == 1 else kept,
            resumed=tally.resumed,
        )

    def keep_mask(self, batch: Any, columns: Sequence[str | int] | None = None) -> Array:
        """Which rows of a batch do not leak: `dataset.filter(index.keep_mask, batched=True)`.

        A batch is a mapping of columns, a list of rows, a pandas frame or an Arrow table.
        """
        self._require_rows_to_leak_alone()
        options, masks = ReadOptions(columns=None if columns is None else tuple(columns)), [np.ones(0, np.bool_)]
        for rows in (rows for chunk in batch_chunks(batch, options) for rows in chunk.rows.batches()):
            masks.append(np.ones(len(rows), np.bool_))
            masks[-1][self._index.offenders(Batch(rows)).positions] = False
        return np.concatenate(masks)

    def _require_rows_to_leak_alone(self) -> None:
        if not self.policy.is_strict:
            raise InputError(f"{self.policy.name} pools n-grams over all rows, so it cannot judge a batch; use strict")

    def _clean_lazily(self, given: Input, out: PathLike | None, log: PathLike | None) -> CleanResult:
        self._require_rows_to_leak_alone()
        if out or log:
            raise InputError("an IterableDataset is cleaned only as `kept` is read, so there is no `out` or `log`")
        kept = given.data.filter(partial(self.keep_mask, columns=given.columns), batched=True)
        summary = self._summary(Sources(), {}, None, [], hashes=False)
        return CleanResult(**summary, by_train_file={}, train=[], leaks=[], costliest=[], outputs=[], kept=kept)

    def _open(self, train: Any, scheduler: str | None) -> Sources:
        return Opener("train", self._config, [TRAIN]).open(train, downloads=scheduler is None)

    def _order(self, trains: Sources, trust: bool) -> ColumnOrder | None:
        return None if self.policy.is_strict else ColumnOrder(trains.sources, self.tests, trust=trust)

    def _summary(
        self, trains: Sources, counts: Counts, log: PathLike | None, outputs: Sequence[Path], hashes: bool
    ) -> dict[str, Any]:
        """The fields that both kinds of result share."""
        by_criterion, test_sets = count_by_test_set(self._index, self.tests, counts)
        return {
            "policy": self.policy,
            "by_criterion": by_criterion,
            "test_sets": test_sets,
            "test": self.readings(hashes=hashes),
            "passed_over": self._sources.passed_over | trains.passed_over,
            "log": Path(log) if log else None,
            "files": [*self._sources.paths, *trains.paths, *outputs, *([Path(log)] if log else [])],
        }


def check(
    train: Any, test: Any, *, config: str | Sequence[str] | None = None, policy: Policy | str = "strict", **how: Any
) -> CheckResult:
    """`LeakIndex(test).check(train)` in one call."""
    return LeakIndex(test, config=config, policy=policy).check(train, **how)


def clean(
    train: Any,
    test: Any,
    out: PathLike | None = None,
    *,
    config: str | Sequence[str] | None = None,
    policy: Policy | str = "strict",
    **how: Any,
) -> CleanResult:
    """`LeakIndex(test).clean(train, out)` in one call."""
    return LeakIndex(test, config=config, policy=policy).clean(train, out, **how)
