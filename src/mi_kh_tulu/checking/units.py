"""Cut training corpora into units of work, the same for local threads as for a cluster."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import offsets_of
from mi_kh_tulu.checking.sources import Source
from mi_kh_tulu.corpus import Corpus, Fields, InputFile, Reading
from mi_kh_tulu.rows import TextRows, has_text
from mi_kh_tulu.workers import Workers, stop_if_cancelled

SMALL_FILE_BYTES = 1 << 17
GROUP_BYTES = 1 << 20
LEAST_PIECE_BYTES, MOST_PIECE_BYTES = 1 << 23, 1 << 26
_UNITS_PER_WORKER = 4
_PIECES_PER_SHARE = 4
"""So that no worker waits long for another's last piece."""


class Way(Enum):
    WHOLE = auto()
    """One worker reads all of the corpus."""
    PIECES = auto()
    """Workers read byte ranges or row groups."""
    SENT = auto()
    """This process reads, and sends the chunks."""


@dataclass
class Seen:
    """What was read in consecutive rows of one corpus."""

    rows: int = 0
    """Those with any text."""
    scanned: int = 0
    lines: int = 0
    """By how much the line numbers of the next piece must be raised."""
    fields: Fields = field(default_factory=Fields)
    description: str = ""

    def add(self, later: "Seen") -> None:
        self.rows += later.rows
        self.scanned += later.scanned
        self.lines += later.lines
        self.fields |= later.fields
        self.description = later.description or self.description

    def reading(self, source: Source) -> Reading:
        """For a whole corpus. Stops if it lacks text, or a column that was asked for."""
        if not self.rows:
            if not source.is_listed:
                raise source.corpus.empty()
            return Reading(source.name, "empty", 0)
        reading = source.corpus.reading(self.rows, fields=self.fields)
        return replace(reading, description=self.description or reading.description)


@dataclass(frozen=True)
class Part:
    """Consecutive rows of the corpus with this number: a reader for the worker, or chunks that were read for it."""

    number: int
    reader: Corpus | None = None
    chunks: tuple[Any, ...] = ()
    is_first: bool = True
    is_piece: bool = False

    def read(self, seen: Seen, *, as_pairs: bool = False) -> Iterator[Any]:
        """Its chunks. `seen` learns all but the number of rows with text."""
        reader = self.reader
        for chunk in self.chunks if reader is None else chunks_of(reader, as_pairs):
            stop_if_cancelled()
            seen.scanned += len(chunk.rows)
            if not as_pairs:
                seen.fields |= chunk.fields
            yield chunk
        if self.is_piece and reader:
            seen.lines = reader.line_count
        elif reader:
            seen.description = reader.description


Unit = list[Part]
"""One part, or several small files, which are scanned as one batch."""


def chunks_of(corpus: Corpus, as_pairs: bool) -> Iterator[Any]:
    return corpus.chunks() if as_pairs else corpus.text_chunks()


class Plan:
    """The way in which each corpus gets to the workers. Only what is too large for one worker's share is cut up."""

    def __init__(
        self, trains: Sequence[Source], pool: Workers, *, as_pairs: bool, writes: bool = False, sends: bool = False
    ) -> None:
        """`sends` forces `Way.SENT` on every corpus."""
        self._trains, self._as_pairs, self._writes = trains, as_pairs, writes
        self._is_cluster = pool.cluster is not None
        self.is_reachable = [False] * len(trains) if sends else _reachable(trains, pool)
        self._sizes = [
            sum(file.size for file in source.corpus.files) if is_reachable else 0
            for source, is_reachable in zip(trains, self.is_reachable, strict=True)
        ]
        self._share = sum(self._sizes) // (_UNITS_PER_WORKER * pool.count)
        self.ways: dict[int, Way] = {}
        """Filled in by `units`, so that workers need not wait until every file has been looked into."""

    def _way(self, number: int) -> tuple[Way, list[Corpus]]:
        """With the readers that workers get."""
        corpus = self._trains[number].corpus
        if not self.is_reachable[number]:
            return Way.SENT, []
        if not self._is_cluster and corpus.is_costly_to_hold(is_written=self._writes):
            return Way.SENT, []
        if self._sizes[number] <= self._share:
            return Way.WHOLE, [corpus]
        # Pieces cost a writer a second read. Threads need none, since a chunk is parsed by the one that scans it.
        if self._as_pairs or (self._writes and not self._is_cluster):
            return Way.SENT, []
        pieces = corpus.pieces(min(max(self._share // _PIECES_PER_SHARE, LEAST_PIECE_BYTES), MOST_PIECE_BYTES))
        if len(pieces) > 1:
            return Way.PIECES, pieces
        return (Way.WHOLE, [corpus]) if self._is_cluster else (Way.SENT, [])  # Threads are sent chunks at no cost.

    def units(self, first: int = 0) -> Iterator[Unit]:
        """In the order of the rows, with at least one part for each corpus from number `first` on."""
        group: Unit = []
        group_bytes = 0
        for number in range(first, len(self._trains)):
            size = self._sizes[number]
            self.ways[number], readers = self._way(number)
            is_small = self.ways[number] is Way.WHOLE and size < SMALL_FILE_BYTES and not self._as_pairs
            if group and (not is_small or group_bytes > GROUP_BYTES):
                yield group
                group, group_bytes = [], 0
            if is_small:
                group.append(Part(number, self._trains[number].corpus))
                group_bytes += size
            else:
                yield from ([part] for part in self._parts(number, readers))
        if group:
            yield group

    def _parts(self, number: int, readers: Sequence[Corpus]) -> Iterator[Part]:
        if self.ways[number] is Way.SENT:
            yield Part(number)
            for place, chunk in enumerate(chunks_of(self._trains[number].corpus, self._as_pairs)):
                yield Part(number, chunks=(chunk,), is_first=place == 0)
        else:
            yield from (Part(number, reader, is_piece=self.ways[number] is Way.PIECES) for reader in readers)

    def with_hashes(self, readings: Sequence[Reading], pool: Workers) -> list[Reading]:
        jobs = ((source.corpus.files,) for source, can in zip(self._trains, self.is_reachable, strict=True) if can)
        from_workers = (hashes for _, hashes in pool.map(_hashing_job, jobs))
        return [
            replace(reading, sha256=next(from_workers) if is_reachable else hashes_of(source.corpus.files))
            for reading, source, is_reachable in zip(readings, self._trains, self.is_reachable, strict=True)
        ]


def _hashing_job(_: object, files: Sequence[InputFile]) -> tuple[str, ...]:
    return hashes_of(files)


def hashes_of(files: Sequence[InputFile]) -> tuple[str, ...]:
    return tuple(file.sha256 for file in files)


def _reachable(trains: Sequence[Source], pool: Workers) -> list[bool]:
    """Which corpora the workers can open. One file stands for its folder."""
    folders: dict[str, bool] = {}

    def can_open(file: InputFile) -> bool:
        if file.is_stream:
            return False
        folder = os.path.dirname(file.name)  # noqa: PTH120 (an address is no path)
        if folder not in folders:
            folders[folder] = pool.agree(attrgetter("version"), file)
        return folders[folder]

    return [bool(source.corpus.files) and all(map(can_open, source.corpus.files)) for source in trains]


def joined(parts: Sequence[TextRows]) -> TextRows:
    if len(parts) == 1:
        return parts[0]
    names = {name: None for part in parts for name in part.field_names}
    places = {name: place for place, name in enumerate(names)}
    return TextRows(
        pa.concat_arrays([part.texts for part in parts]),
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([np.array([places[name] for name in p.field_names], np.int64)[p.fields] for p in parts]),
        list(names),
        np.concatenate([part.files for part in parts]),
        np.concatenate([part.lines for part in parts]),
    )


def rows_with_text(rows: TextRows, starts: Any) -> list[int]:
    """How many there are from each of the positions `starts` to the next."""
    has_any = np.diff(offsets_of(has_text(rows.texts))[rows.offsets]) > 0
    return list(np.diff(offsets_of(has_any)[starts]).tolist())
