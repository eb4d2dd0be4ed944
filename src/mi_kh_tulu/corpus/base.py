"""What every reader offers."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

from mi_kh_tulu.corpus.choosing.columns import Choice
from mi_kh_tulu.corpus.chunks import Chunk, Fields, Kept, TextChunk
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.rows import Row, Rows, has_text

PIECE_BYTES = 1 << 26


@dataclass(frozen=True)
class Reading:
    """How an input was read."""

    name: str
    description: str
    rows: int
    sha256: tuple[str, ...] = ()
    """One for each file, if asked for."""
    fields: tuple[str, ...] = ()
    """The fields whose texts were scanned, where every text of a row was."""
    labels: tuple[str, ...] = ()
    """The fields that were passed over as labels."""


class Corpus(ABC):
    format = "memory"

    def __init__(self, name: str, files: Sequence[InputFile], options: ReadOptions) -> None:
        self.name, self.files, self.options = name, files, options
        # These are complete once the corpus has been read.
        self.description = ""
        self.line_count = 0
        """After `text_chunks`: its lines, or its rows if it has no lines."""
        self.above: list[Row] = []
        """After `chunks`: the title and header rows."""
        self.choices: list[Choice] = []

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """The one or two columns of sentences."""

    @abstractmethod
    def text_chunks(self) -> Iterator[TextChunk]:
        """Every row as all its texts."""

    def pieces(self, size: int = PIECE_BYTES) -> list[Self]:
        """Parts of about `size` bytes whose `text_chunks` need nothing of each other. Each counts its lines from 1."""
        return [self]

    def is_costly_to_hold(self, *, is_written: bool) -> bool:
        """Whether its reader takes so much memory that threads should not each have one."""
        return False

    @property
    def passed_over(self) -> list[str]:
        """After `chunks`: the columns that hold text but were not chosen."""
        return list(dict.fromkeys(name for choice in self.choices for name in choice.passed_over))

    @property
    def languages(self) -> tuple[str | None, ...]:
        """After `chunks`: the language of each chosen column, if stated or named in the file."""
        return self.options.languages or (self.choices[0].languages if self.choices else ())

    def read_all(self) -> Rows:
        parts = [chunk.rows for chunk in self.chunks()]
        if not any(has_text(column).any() for part in parts for column in part.columns):
            raise self.empty()
        return Rows.concat(parts)

    def empty(self) -> InputError:
        return InputError(f"{self.name} has no rows of text")

    def reading(self, rows: int, *, hashes: bool = False, fields: Fields | None = None) -> Reading:
        """With the `fields` of all its text chunks, this stops if one of `columns` was in none of them."""
        checksums = tuple(file.sha256 for file in self.files if hashes)
        if fields is None:
            return Reading(self.name, self.description, rows, checksums)
        missing = [column for column in self.options.columns or () if column not in fields.columns_met]
        if missing and (names := [*fields.read, *fields.labels, *fields.unwanted]):
            problem = f"no text in column {missing[0]}"
            raise InputError(
                f"{self.name}: {unknown('column', missing[0], names) if isinstance(missing[0], str) else problem}"
            )
        return Reading(self.name, self.description, rows, checksums, fields.read, fields.labels)

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> Any:
        """Write rows in this corpus's own format, one output for each of its files. Text is copied as bytes.

        A corpus with no files returns the rows instead.
        """
        for chunk, positions in self._with_headers(kept):
            for stored, output in zip(chunk.stored, outputs, strict=True):
                stored.write(positions, output)

    def _with_headers(self, kept: Kept) -> Kept:
        """Dropping a header would change the table, and keeping a row of data would leave a leak."""
        for chunk, positions in kept:
            if isinstance(chunk, TextChunk) and (row := chunk.doubtful_header) is not None and row not in positions:
                raise InputError(
                    f"{self.name}: row {chunk.rows.lines[row]} holds a test sentence, but may be the header. Use "
                    f"{self.options.spell('header', True)} to keep it, or {self.options.spell('header', False)} if it "
                    "is data"
                )
            yield chunk, positions


class FileCorpus(Corpus):
    """A corpus in one file. Each format is a subclass."""

    def __init__(self, file: InputFile, options: ReadOptions, format: str) -> None:
        super().__init__(file.name, [file], options)
        self.format = format

    @property
    def file(self) -> InputFile:
        return self.files[0]

    def _reading_from(self, files: Sequence[InputFile]) -> list[Self]:
        """A copy of this corpus for each range of its file."""
        if len(files) == 1:
            return [self]
        pieces = [copy.copy(self) for _ in files]
        for piece, file in zip(pieces, files, strict=True):
            piece.files = [file]
        return pieces
