"""What `clean` has finished of a folder, so that an interrupted run can go on from there."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from mi_kh_tulu.checking.drops import Drops
from mi_kh_tulu.checking.units import Seen
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.files import WORK_PREFIX
from mi_kh_tulu.log import Finding, Stretch
from mi_kh_tulu.rows import Row

NAME = f"{WORK_PREFIX}-unfinished.jsonl"


class Journal:
    """JSON Lines: the job's key, then for each corpus in turn its drops, and a line that says that it is written."""

    def __init__(self, folder: Path, job: str, outputs: Sequence[Sequence[Path]]) -> None:
        self._path, self._outputs = folder / NAME, outputs
        folder.mkdir(parents=True, exist_ok=True)
        self.finished, end = self._finished(job)
        self._file = self._path.open("ab")
        self._file.truncate(end)
        if not end:
            self._write(job)

    def _finished(self, job: str) -> tuple[int, int]:
        """How many corpora this same job has written, and where their lines end."""
        finished = end = 0
        for number, (entry, position) in enumerate(self._entries()):
            if number == 0 and entry != job:
                break
            if number and "reading" in entry:
                if entry["versions"] != list(map(_version, self._outputs[finished])):
                    break
                finished, end = finished + 1, position
        return finished, end

    def _entries(self) -> Iterator[tuple[Any, int]]:
        if self._path.exists():
            with self._path.open("rb") as file:
                for line in file:
                    try:
                        yield json.loads(line[: line.index(b"\n")]), file.tell()
                    except ValueError:  # The line that was being written.
                        return

    def replay(self) -> Iterator[Drops | Reading]:
        """Each finished corpus's drops, and then its reading."""
        for entry, _ in self._entries():
            if isinstance(entry, str):
                continue
            if "reading" in entry:
                name, description, rows, *lists = entry["reading"]
                yield Reading(name, description, rows, *map(tuple, lists))
            else:
                yield Drops(Seen(), [], entry["ranks"], entry["partners"], list(map(_finding, entry["leaks"])))

    def add(self, drops: Drops) -> None:
        if drops.ranks:
            self._write({"ranks": drops.ranks, "partners": drops.partners, "leaks": drops.leaks})

    def finish(self, reading: Reading) -> None:
        self._write({"reading": reading, "versions": list(map(_version, self._outputs[self.finished]))})
        self.finished += 1

    def _write(self, entry: object) -> None:
        self._file.write(json.dumps(entry, default=_values).encode() + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()
        if self.finished in (0, len(self._outputs)):
            self._path.unlink()


def _values(record: Any) -> list[Any]:
    """Of a dataclass. `astuple` would copy them all, which takes longer than the scan that found them."""
    return [getattr(record, field.name) for field in fields(record)]


def _version(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [status.st_size, status.st_mtime_ns]


def _finding(values: list[Any]) -> Finding:
    found = Finding(*values)
    stretches = tuple(Stretch(*stretch) for stretch in found.stretches)  # type: ignore[misc]
    return replace(found, row=Row(*found.row), match=found.match and Row(*found.match), stretches=stretches)
