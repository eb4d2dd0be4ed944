"""Count and log the rows that `clean` drops, corpus after corpus."""

from collections import Counter
from collections.abc import Sequence
from typing import BinaryIO

from mi_kh_tulu.checking.drops import Drops
from mi_kh_tulu.checking.journal import Journal
from mi_kh_tulu.checking.scanning import Progress
from mi_kh_tulu.checking.sources import Source
from mi_kh_tulu.checking.units import Seen
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.log import Finding, json_lines

EXAMPLES_OF_EACH_FILE = 10


class Tally:
    def __init__(
        self, trains: Sequence[Source], log: BinaryIO | None, examples: int | None, progress: Progress | None
    ) -> None:
        """`examples` is how many findings to hold, besides a few of each file. `None` holds them all."""
        self._trains, self._log, self._examples, self._progress = trains, log, examples, progress
        self._journal: Journal | None = None
        self.by_test_row: Counter[tuple[int, int]] = Counter()
        """By the position of the test row, and the criterion's rank."""
        self.by_train_file = dict.fromkeys((source.name for source in trains), 0)
        self.leaks: list[Finding] = []
        self.readings: list[Reading] = []
        self.resumed = 0
        self.seen = Seen()
        """Of the corpus in hand."""

    @property
    def most_leaks(self) -> int | None:
        """How many findings are still wanted of any one corpus."""
        if self._log or self._examples is None:
            return None
        return max(self._examples - len(self.leaks), EXAMPLES_OF_EACH_FILE)

    def resume(self, journal: Journal) -> None:
        for entry in journal.replay():
            if isinstance(entry, Drops):
                self._count(entry)
            else:
                self.readings.append(entry)
        self._journal, self.resumed = journal, len(self.readings)

    def add(self, drops: Drops) -> None:
        drops = drops.shifted(self.seen.lines) if self.seen.lines else drops
        self._count(drops)
        self.seen.add(drops.seen)
        if self._journal:
            self._journal.add(drops)
        if self._progress:
            self._progress(self._trains[len(self.readings)].name, self.seen.rows)

    def _count(self, drops: Drops) -> None:
        name, room = self._trains[len(self.readings)].name, None
        if self._examples is not None:
            room = max(self._examples - len(self.leaks), EXAMPLES_OF_EACH_FILE - self.by_train_file[name], 0)
        self.leaks += drops.leaks[:room]
        self.by_train_file[name] += len(drops.ranks)
        self.by_test_row.update(zip(drops.partners, drops.ranks, strict=True))
        if self._log and drops.leaks:
            self._log.write(json_lines(leak.to_dict() for leak in drops.leaks))
            self._log.flush()

    def finish_corpus(self) -> None:
        self.readings.append(self.seen.reading(self._trains[len(self.readings)]))
        self.seen = Seen()
        if self._journal:
            self._journal.finish(self.readings[-1])
