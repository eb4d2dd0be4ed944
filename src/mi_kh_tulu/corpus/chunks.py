"""The stretches of rows in which a corpus is read and written back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from mi_kh_tulu.arrays import Array, read_only, string_parts
from mi_kh_tulu.corpus.values.leaves import gathered
from mi_kh_tulu.rows import Rows, TextRows

_MOST_NAMES = 50  # The keys of a dictionary file are all different.


class Stored(NamedTuple):
    """Rows of a text file as bytes."""

    data: bytes
    offsets: Array
    before: bytes = b""
    """What comes first whichever rows are kept, such as a byte-order mark."""

    def write(self, positions: Array, output: BinaryIO) -> None:
        output.write(self.before)
        starts, ends = self.offsets[positions], self.offsets[positions + 1]
        data, kept = string_parts(gathered(read_only(self.data), starts, ends))
        output.write(data[kept[0] : kept[-1]].data)


@dataclass(frozen=True)
class Chunk:
    """The one or two chosen columns, not yet cleaned. A blank line is a row of empty cells."""

    rows: Rows
    stored: tuple[Any, ...] = ()
    """The same rows as each file stores them, so that they can be written out unchanged."""
    unwrapped: tuple[Array, ...] = ()
    """For each column of a TSV, the cells that had quotes around them."""
    sheet: str = ""


@dataclass(frozen=True)
class Fields:
    """The names of the fields in some rows. Merge those of several chunks with `|`."""

    read: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """Fields of which some values were passed over as labels."""
    unwanted: tuple[str, ...] = ()
    """Fields that `columns` left out."""
    columns_met: frozenset[str | int] = frozenset()

    def __or__(self, other: "Fields") -> "Fields":
        return Fields(
            first_names([*self.read, *other.read]),
            first_names([*self.labels, *other.labels]),
            first_names([*self.unwanted, *other.unwanted]),
            self.columns_met | other.columns_met,
        )


def first_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))[:_MOST_NAMES]


class TextChunk:
    """Rows as all their texts. They are parsed on first use, so on the thread or worker that scans them."""

    def __init__(
        self,
        parse: Callable[[], tuple[TextRows, Fields]],
        stored: tuple[Any, ...] = (),
        *,
        doubtful_header: int | None = None,
    ) -> None:
        self._parse, self.stored = parse, stored
        self.doubtful_header = doubtful_header
        """The position of a row that is scanned, but may be a header."""
        self._parsed: tuple[TextRows, Fields] | None = None

    def _result(self) -> tuple[TextRows, Fields]:
        # Not `cached_property`, whose lock in Python 3.11 would let only one thread parse at a time.
        self._parsed = self._parsed or self._parse()
        return self._parsed

    @property
    def rows(self) -> TextRows:
        return self._result()[0]

    @property
    def fields(self) -> Fields:
        return self._result()[1]


Kept: TypeAlias = Iterable[tuple[Chunk | TextChunk, Array]]
"""Every chunk in order, each with the positions of the rows to keep."""
