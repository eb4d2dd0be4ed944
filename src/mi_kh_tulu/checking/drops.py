"""The rows that `clean` drops from consecutive rows of a corpus, and the writing of the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, offsets_of
from mi_kh_tulu.checking.outputs import write_without
from mi_kh_tulu.checking.sources import Source
from mi_kh_tulu.checking.units import Part, Seen, Unit, joined, rows_with_text
from mi_kh_tulu.corpus import TextChunk, output_files
from mi_kh_tulu.leaks import Batch, Index, Offenders
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import TextRows


@dataclass
class Drops:
    seen: Seen = field(default_factory=Seen)
    positions: list[int] = field(default_factory=list)
    ranks: list[int] = field(default_factory=list)
    """The place of each row's criterion in the policy."""
    partners: list[int] = field(default_factory=list)
    """The position of a test row that each row leaks."""
    leaks: list[Finding] = field(default_factory=list)
    """For the first rows, or for all."""

    def add(self, later: "Drops") -> None:
        self.positions += [position + self.seen.scanned for position in later.positions]
        self.ranks += later.ranks
        self.partners += later.partners
        self.leaks += later.leaks
        self.seen.add(later.seen)

    def shifted(self, lines: int) -> "Drops":
        leaks = [replace(leak, row=leak.row._replace(line=leak.row.line + lines)) for leak in self.leaks]
        return replace(self, leaks=leaks)


Judged = Iterable[tuple[Any, Drops]]
"""Every chunk of a corpus, with what is dropped from it."""


class Target(NamedTuple):
    source: Source
    paths: Sequence[Path]

    def absolute(self) -> "Target":
        """For a worker, whose working folder may be another."""
        return Target(self.source, [path.absolute() for path in self.paths])


def _judge(index: Index, parts: Sequence[TextRows], most_leaks: int | None) -> list[Drops]:
    """Under `strict`. The parts are scanned as one batch, and each gets up to `most_leaks` findings."""
    if not parts:
        return []
    rows, starts = joined(parts), offsets_of(np.array(list(map(len, parts))))
    offenders = index.offenders(Batch(rows))
    firsts = np.searchsorted(offenders.positions, starts)
    spans = [slice(first, last) for first, last in zip(firsts[:-1].tolist(), firsts[1:].tolist(), strict=True)]
    shown = [np.arange(span.start, span.stop)[:most_leaks] for span in spans]
    leaks = iter(_offences(index, rows, offenders, np.concatenate(shown)))
    counts = [offenders.rows] if len(parts) == 1 else rows_with_text(rows, starts)
    return [
        Drops(
            Seen(count, len(part)),
            (offenders.positions[span] - start).tolist(),
            offenders.ranks[span].tolist(),
            offenders.partners[span].tolist(),
            [next(leaks) for _ in its_shown],
        )
        for part, count, start, span, its_shown in zip(parts, counts, starts[:-1], spans, shown, strict=True)
    ]


def _offences(index: Index, rows: TextRows, offenders: Offenders, chosen: Array) -> list[Finding]:
    some = {name: getattr(offenders, name)[chosen] for name in ("positions", "ranks", "scores", "partners")}
    return index.offences(Batch(rows), offenders._replace(**some, places=offenders.places.take(chosen)))


def clean_unit(index: Index, unit: Unit, targets: Sequence[Target | None], most_leaks: int | None) -> list[Drops]:
    """A worker's job: the drops of each part. A part with a target is a whole corpus, and is written there."""
    read = [Seen() for _ in unit]
    if len(unit) == 1:
        judged: list[Judged] = [_judge_in_turn(index, unit[0], read[0], most_leaks)]
    else:
        files = [list(part.read(seen)) for part, seen in zip(unit, read, strict=True)]
        verdicts = iter(_judge(index, [chunk.rows for chunks in files for chunk in chunks], most_leaks))
        judged = [[(chunk, _together(chunk, [next(verdicts)])) for chunk in chunks] for chunks in files]
    results = [Drops() for _ in unit]
    for result, pairs, target, seen in zip(results, judged, targets, read, strict=True):
        if target:
            write_clean(target, pairs, result.add)
        else:
            for _, drops in pairs:
                result.add(drops)
        result.seen.lines, result.seen.description = seen.lines, seen.description
    return results


def _judge_in_turn(index: Index, part: Part, seen: Seen, most_leaks: int | None) -> Judged:
    for chunk in part.read(seen):
        verdicts = []
        for rows in index.batches(chunk.rows):
            verdicts += _judge(index, [rows], most_leaks)
            most_leaks = most_leaks and most_leaks - len(verdicts[-1].leaks)
        yield chunk, _together(chunk, verdicts)


def _together(chunk: TextChunk, verdicts: Iterable[Drops]) -> Drops:
    drops = Drops(Seen(fields=chunk.fields))
    for verdict in verdicts:
        drops.add(verdict)
    return drops


def write_clean(target: Target, judged: Judged, record: Callable[[Drops], None]) -> Any:
    """Write the rows that stay, as the chunks go by. A corpus in memory is returned instead."""
    seen = Seen()

    def kept() -> Iterator[tuple[Any, Array]]:
        for chunk, drops in judged:
            record(drops)
            seen.add(drops.seen)
            yield chunk, np.delete(np.arange(drops.seen.scanned), drops.positions)
        seen.reading(target.source)  # Stops before a wrong output takes its name.

    with output_files(target.paths) as files:
        return target.source.corpus.write(kept(), files)


def write_from_pieces(_: Index, target: Target, dropped: Array, scanned: int) -> None:
    """A worker's job, once others have scanned the pieces of a large file."""
    corpus = target.source.corpus
    with output_files(target.paths) as files:
        write_without(corpus, corpus.text_chunks(), dropped, scanned, files)
