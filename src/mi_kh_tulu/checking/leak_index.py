"""`check` and `clean`: index test sets once, and run any number of corpora past them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.checking.corpora import Opened, open_corpora
from mi_kh_tulu.checking.results import CheckResult, CleanResult
from mi_kh_tulu.checking.writing import check_can_keep, fits, write_kept
from mi_kh_tulu.corpus import STDIN, Chunk, Reading, output_files, paths_in
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, refuse_overwriting
from mi_kh_tulu.leaks import CLEAN, Batch, Index, Policy, ReversedColumnsError, Scan, purge
from mi_kh_tulu.log import Finding, json_lines
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, length_counts
from mi_kh_tulu.workers import workers

Progress = Callable[[str, int], None]
"""Called with a corpus's name and the number of its rows read so far."""

MOST_TEST_ROWS = 1_000_000


class LeakIndex:
    """One or more test sets, ready to be compared with any training data.

    A corpus is a path, a list of pairs or sentences, a pandas frame, a `datasets.Dataset`, a release with `config`,
    or an `Input` that adds reading options. Several are given as a list.
    """

    def __init__(
        self,
        test: Any,
        *,
        config: str | None = None,
        policy: Policy | str = "strict",
        splits: Sequence[str] = (VALIDATION, TEST),
    ) -> None:
        self.policy, self._config = Policy.of(policy), config
        self.tests = open_corpora(test, "test", config, splits)
        self._chunks = [_read_test(opened) for opened in self.tests]
        self.rows = [
            opened.oriented(Rows.concat([chunk.rows for chunk in chunks]))
            for opened, chunks in zip(self.tests, self._chunks, strict=True)
        ]
        self._lengths = [length_counts(*map(Forms, rows.columns)) for rows in self.rows]
        for opened in (opened for opened, lengths in zip(self.tests, self._lengths, strict=True) if not lengths.any()):
            raise opened.corpus.empty()
        self._indexes: dict[tuple[tuple[int, ...], ...], Index] = {}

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
        trains = self._open(train)
        kept_paths = paths_in(keep) if keep else []
        tests = [(opened.corpus, chunks) for opened, chunks in zip(self.tests, self._chunks, strict=True)]
        refuse_overwriting(self._paths(trains), [log, *kept_paths])
        if kept_paths:
            check_can_keep(tests, kept_paths)
        index, readings, by_train_file = self._index(trains), [], {}
        with workers(index, scheduler) as pool:
            scan = Scan(index, pool)
            for opened in trains:
                with _naming_the_fix(opened, len(trains)):
                    alone = scan.add(self._batches(opened, progress), trust_columns=trust_columns)
                if not alone.lengths.any():
                    raise opened.corpus.empty()
                readings.append(opened.corpus.reading(int(alone.lengths.sum()), hashes=hashes))
                by_train_file[opened.corpus.name] = int(np.count_nonzero(index.verdicts(alone).ranks != CLEAN))
        leaks = index.leaks(scan.findings)
        if log:
            with output_files([Path(log)]) as (file,):
                file.write(json_lines(leak.to_dict() for leak in leaks.values()))
        if kept_paths:
            write_kept(tests, np.array(list(leaks)), kept_paths)
        by_test_file, lengths = Counter(leak.row.file for leak in leaks.values()), np.sum(self._lengths, axis=0)
        return CheckResult(
            signature=self.policy.signature,
            rows=int(lengths.sum()),
            by_criterion=self._by_criterion(index.verdicts(scan.findings).ranks),
            by_train_file=by_train_file,
            by_test_file={opened.corpus.name: by_test_file[opened.corpus.name] for opened in self.tests},
            train=readings,
            test=self.readings(hashes=hashes),
            leaks=list(leaks.values()),
            leaking=list(leaks),
            lengths={TRAIN: scan.findings.lengths.tolist(), TEST: lengths.tolist()},
            files=[*self._paths(trains), *kept_paths, *([Path(log)] if log else [])],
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
        progress: Progress | None = None,
    ) -> CleanResult:
        """Drop the training rows that leak. A file is written to `out`; a corpus in memory comes back as `kept`."""
        opened, *others = self._open(train, rereadable=True)
        corpus, paths = opened.corpus, paths_in(out) if out else []
        if others:
            raise InputError("`clean` takes one corpus; run it once for each")
        if not corpus.files and paths:
            raise InputError("a corpus in memory comes back as `kept`, so there is no `out`")
        if corpus.files and not fits(corpus, paths):
            example = "a.en,a.tcy" if len(corpus.files) == 2 else f"clean.{corpus.format.replace('text', 'txt')}"
            raise InputError(f"`clean` writes the format that it reads, so its output needs a name like {example}")
        refuse_overwriting(self._paths([opened]), [log, *paths])
        with _naming_the_fix(opened, 1):
            batches = self._batches(opened, progress)
            dropped = purge(self._index([opened]), batches, trust_columns=trust_columns, scheduler=scheduler)
        if not dropped.rows:
            raise corpus.empty()

        leaks: list[Finding] = []
        with output_files([*paths, *([Path(log)] if log else [])]) as files:

            def kept() -> Iterator[tuple[Chunk, Array]]:
                start = 0
                for chunk in corpus.chunks():
                    found = dropped.leaks(opened.oriented(chunk.rows), start) if log or not paths else []
                    if log:
                        files[-1].write(json_lines(leak.to_dict() for leak in found))
                    leaks.extend(() if paths else found)
                    yield chunk, np.delete(np.arange(len(chunk.rows)), dropped.within(start, len(chunk.rows)))
                    start += len(chunk.rows)
                if start != dropped.scanned:
                    raise InputError(f"{corpus.name} changed while it was being cleaned")

            remaining = corpus.write(kept(), files[: len(paths)])
        return CleanResult(
            signature=self.policy.signature,
            rows=dropped.rows,
            dropped=len(dropped.positions),
            by_criterion=self._by_criterion(dropped.reasons.ranks),
            train=[corpus.reading(dropped.rows, hashes=hashes)],
            test=self.readings(hashes=hashes),
            outputs=paths,
            kept=remaining,
            leaks=leaks,
        )

    def readings(self, *, hashes: bool) -> list[Reading]:
        pairs = zip(self.tests, self._lengths, strict=True)
        return [opened.corpus.reading(int(lengths.sum()), hashes=hashes) for opened, lengths in pairs]

    def _open(self, train: Any, *, rereadable: bool = False) -> list[Opened]:
        trains = open_corpora(train, "train", self._config, [TRAIN], rereadable=rereadable)
        return [opened.aligned_with(self.tests) for opened in trains]

    def _paths(self, trains: Sequence[Opened]) -> list[Path]:
        return [file.path for opened in (*self.tests, *trains) for file in opened.corpus.files if file.path != STDIN]

    def _index(self, trains: Sequence[Opened]) -> Index:
        sides = tuple(opened.sides_against(trains) for opened in self.tests)
        if sides not in self._indexes:
            self._indexes[sides] = Index(list(map(Batch, self.rows, sides)), self.policy)
        return self._indexes[sides]

    def _batches(self, opened: Opened, progress: Progress | None) -> Iterable[Batch]:
        count = 0
        for batch in opened.batches(self.tests):
            yield batch
            count += len(batch.rows)
            if progress:
                progress(opened.corpus.name, count)

    def _by_criterion(self, ranks: Array) -> dict[str, int]:
        counts = np.bincount(ranks, minlength=CLEAN).tolist()
        return {criterion.name: counts[rank] for rank, criterion in enumerate(self.policy.criteria)}


def _read_test(opened: Opened) -> list[Chunk]:
    chunks, rows = [], 0
    for chunk in opened.corpus.chunks():
        chunks.append(chunk)
        if (rows := rows + len(chunk.rows)) > MOST_TEST_ROWS:
            raise InputError(
                f"{opened.corpus.name}: a test set may have at most {MOST_TEST_ROWS:,} rows; is this the training data?"
            )
    if not rows:
        raise opened.corpus.empty()
    return chunks


@contextmanager
def _naming_the_fix(opened: Opened, corpora: int) -> Iterator[None]:
    try:
        yield
    except ReversedColumnsError as error:
        swap, trust = "`Input(..., swap=True)`", "`trust_columns=True`"
        if opened.corpus.options.flag_prefix:
            swap, trust = "--swap" if corpora == 1 else f"--swap-file {opened.corpus.name}", "--trust-columns"
        raise InputError(
            f"{error}. {'Leave out' if opened.swap else 'Use'} {swap} or, if they are right, {trust}"
        ) from None


def check(
    train: Any, test: Any, *, config: str | None = None, policy: Policy | str = "strict", **how: Any
) -> CheckResult:
    """`LeakIndex(test).check(train)` in one call."""
    return LeakIndex(test, config=config, policy=policy).check(train, **how)


def clean(
    train: Any,
    test: Any,
    out: PathLike | None = None,
    *,
    config: str | None = None,
    policy: Policy | str = "strict",
    **how: Any,
) -> CleanResult:
    """`LeakIndex(test).clean(train, out)` in one call."""
    return LeakIndex(test, config=config, policy=policy).clean(train, out, **how)
