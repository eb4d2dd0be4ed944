"""What every reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from mi_kh_tulu.arrays import Array, string_parts, take
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows, has_text


@dataclass(frozen=True)
class Chunk:
    """Rows as read, not yet cleaned. A blank line is a row of empty cells."""

    rows: Rows
    stored: tuple[Any, ...] = ()
    """The same rows as each file stores them, so that they can be written out unchanged."""
    unwrapped: tuple[Array, ...] = ()
    """For each column of a TSV, the cells that had quotes around them."""


@dataclass(frozen=True)
class Reading:
    """How an input was read."""

    name: str
    description: str
    rows: int
    sha256: tuple[str, ...] = ()
    """One for each file, if asked for."""


Kept = Iterable[tuple[Chunk, Array]]
"""Chunks, each with the positions of the rows to keep."""


class Corpus(ABC):
    format = "memory"

    def __init__(self, name: str, files: Sequence[InputFile], options: ReadOptions) -> None:
        self.name, self.files, self.options = name, files, options
        self.description = ""
        """How the corpus was read. Complete once it has been."""

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]: ...

    def read_all(self) -> Rows:
        parts = [chunk.rows for chunk in self.chunks()]
        if not any(has_text(column).any() for part in parts for column in part.columns):
            raise self.empty()
        return Rows.concat(parts)

    def empty(self) -> InputError:
        return InputError(f"{self.name} has no rows of text")

    def reading(self, rows: int, *, hashes: bool = False) -> Reading:
        return Reading(self.name, self.description, rows, tuple(file.sha256 for file in self.files if hashes))

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> Any:
        """Write rows in this corpus's own format, one output for each of its files. Text is copied as bytes.

        A corpus with no files returns the rows instead.
        """
        for chunk, positions in kept:
            for stored, output in zip(chunk.stored, outputs, strict=True):
                data, offsets = string_parts(take(stored, positions))
                output.write(data[offsets[0] : offsets[-1]].data)
