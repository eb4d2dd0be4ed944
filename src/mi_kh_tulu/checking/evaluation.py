"""Test sets, held in memory, and the part of them that `check` keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mi_kh_tulu.arrays import Array, arrow_strings
from mi_kh_tulu.checking.outputs import fits, write_without
from mi_kh_tulu.checking.sources import Source, Sources
from mi_kh_tulu.corpus import FORMAT_OF_SUFFIX, Corpus, output_files, suffix_of, tsv_bytes
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, Texts, length_counts, normalise

MOST_TEST_ROWS = 1_000_000


@dataclass(frozen=True)
class TestSet:
    name: str
    corpus: Corpus
    config: str | None
    languages: list[str]
    """Empty if not known."""
    rows: Rows
    """As read, with blank rows in their places."""
    lengths: Array
    """How many rows with any text have each number of source tokens."""
    start: int
    """The position of its first row among those of all test sets."""

    @property
    def count(self) -> int:
        return int(self.lengths.sum())

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.rows))


def read_tests(sources: Sources) -> list[TestSet]:
    tests: list[TestSet] = []
    for source in sources:
        start = tests[-1].span.stop if tests else 0
        parts = _read(source, start)
        lengths = np.sum([length_counts(*map(Forms, rows.columns)) for rows in parts], axis=0)
        if lengths.any():
            rows = Rows.concat(parts)
            tests.append(TestSet(source.name, source.corpus, source.config, source.languages, rows, lengths, start))
        elif source.is_listed:
            sources.passed_over[source.name] = "empty"
        else:
            raise source.corpus.empty()
    if not tests:
        raise sources.sources[0].corpus.empty()
    return tests


def _read(source: Source, count: int) -> list[Rows]:
    for file in source.corpus.files:
        file.make_rereadable()
    parts: list[Rows] = []
    for chunk in source.corpus.chunks():
        parts += source.oriented(chunk.rows).batches()
        if (count := count + len(chunk.rows)) > MOST_TEST_ROWS:
            raise InputError(
                f"{source.name}: test sets may have at most {MOST_TEST_ROWS:,} rows; is this the training data?"
            )
    return parts


def require_keepable(tests: Sequence[TestSet], paths: Sequence[Path]) -> None:
    if len(tests) == 1 and fits(tests[0].corpus, paths):
        return
    width = max(len(test.rows.columns) for test in tests)
    if len(paths) > width or FORMAT_OF_SUFFIX.get(suffix_of(paths[0].name), "tsv") not in ("tsv", "text"):
        raise InputError(f"{paths[0]}: clean test rows are written as TSV, or in the format of a single test set")


def write_kept(tests: Sequence[TestSet], leaking: Array, paths: Sequence[Path]) -> None:
    """The clean test rows: as they are stored if there is one test set, and otherwise as plain columns."""
    width = max(len(test.rows.columns) for test in tests)
    with output_files(paths) as files:
        if len(tests) == 1 and fits(tests[0].corpus, paths):
            corpus = tests[0].corpus
            write_without(corpus, corpus.chunks(), np.flatnonzero(leaking), len(leaking), files)
            return
        for test in tests:
            kept = test.rows.take(np.flatnonzero(~leaking[test.span]))
            columns = [normalise(Texts.from_arrow(column)) for column in kept.columns]
            with_text = np.flatnonzero(sum(column.lengths for column in columns))
            cells = [column.take(with_text).to_arrow() for column in columns]
            if len(cells) < width:
                cells.append(arrow_strings(b"", np.zeros(len(with_text) + 1, np.int64)))
            for file, part in zip(files, [cells] if len(files) == 1 else [[cell] for cell in cells], strict=True):
                file.write(tsv_bytes(part))
