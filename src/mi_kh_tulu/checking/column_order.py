"""Under `published` a source meets only sources, so training columns must be the right way round for every test set."""

from collections.abc import Iterable, Iterator, Sequence

from mi_kh_tulu.checking.evaluation import TestSet
from mi_kh_tulu.checking.sources import Source
from mi_kh_tulu.corpus import Chunk
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.leaks import Batch
from mi_kh_tulu.quality import Orientation, ReversedColumnsError
from mi_kh_tulu.rows import Rows

_ONE_AT_A_TIME = "Check against these test sets one at a time, or use the strict policy, to which the order is nothing"


class ColumnOrder:
    """Each test set judges by itself, so that adding one can stop a run but never hide a leak from another."""

    def __init__(self, trains: Sequence[Source], tests: Sequence[TestSet], *, trust: bool) -> None:
        self._swaps = [source.swap != _languages_are_crossed(source, tests) for source in trains]
        self._fixes = [_fix(source, len(trains)) for source in trains]
        pairs = [test for test in tests if len(test.rows.columns) == 2 and not trust]
        self._standards = [(test.name, Orientation([test.rows], finds_swapped_rows=False)) for test in pairs]

    def oriented(self, number: int, rows: Rows) -> Rows:
        return rows.with_columns(rows.columns[::-1]) if self._swaps[number] else rows

    def batches(self, number: int, chunks: Iterable[Chunk], *, is_first: bool = True) -> Iterator[Batch]:
        for rows in (rows for chunk in chunks for rows in self.oriented(number, chunk.rows).batches()):
            votes = {name: standard.votes(rows) for name, standard in self._standards}
            crossed = [name for name, vote in votes.items() if vote.looks_reversed(is_first_batch=is_first)]
            if crossed:
                straight = [name for name, vote in votes.items() if vote.straight > vote.crossed]
                fix = f"They suit {straight[0]}. {_ONE_AT_A_TIME}" if straight else self._fixes[number]
                raise InputError(f"{ReversedColumnsError(rows, crossed[0])}. {fix}")
            yield Batch(rows)
            is_first = False


def _languages_are_crossed(source: Source, tests: Sequence[TestSet]) -> bool:
    ours, crossed = source.languages, {}
    for test in tests if len(ours) == 2 else ():
        if not test.languages or set(test.languages) & set(ours):
            straight, reverse = (sum(map(str.__eq__, codes, test.languages)) for codes in (ours, ours[::-1]))
            crossed[len(test.languages) == 2 and reverse > straight] = test.name
    if len(crossed) == 2:
        raise InputError(
            f"{source.name}: its languages are the other way round from those of {crossed[True]}, but not from those "
            f"of {crossed[False]}. {_ONE_AT_A_TIME}"
        )
    return True in crossed


def _fix(source: Source, corpora: int) -> str:
    spelling = source.corpus.options.spelling
    swap, trust = spelling.swap(None if corpora == 1 else source.name), spelling.trust_columns()
    return f"{'Leave out' if source.swap else 'Use'} {swap} or, if they are right, {trust}"
