"""A corpus that has been opened, and all those that a user's inputs come to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mi_kh_tulu.corpus import Corpus
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import language


class Place(NamedTuple):
    """Where a file lies, so that `clean` can mirror it."""

    root: str
    """The folder that was given, or else the one that holds the file."""
    path: str
    is_listed: bool = False
    """Whether it was found in a folder, rather than named."""


@dataclass(frozen=True)
class Source:
    corpus: Corpus
    places: tuple[Place, ...] = ()
    """One for each of its files."""
    swap: bool = False
    config: str | None = None

    @property
    def name(self) -> str:
        return self.corpus.name

    @property
    def is_listed(self) -> bool:
        """Whether it was found in a folder. There it may be empty, which in a file that was named is a mistake."""
        return any(place.is_listed for place in self.places)

    @property
    def languages(self) -> list[str]:
        """In the order in which the columns are compared. Empty unless all are stated, or were met in reading."""
        labels = self.corpus.languages
        codes = [language(label).code for label in labels if label] if all(labels) else []
        return codes[::-1] if self.swap else codes

    def oriented(self, rows: Rows) -> Rows:
        return rows.with_columns(rows.columns[::-1]) if self.swap else rows


@dataclass
class Sources:
    sources: list[Source] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)
    """The names of files that were not read, each with the reason."""
    descriptions: dict[Place, dict[str, Any]] = field(default_factory=dict)
    """The JSON files of `save_to_disk` folders."""
    folders: list[Path] = field(default_factory=list)
    """The local folders that were read whole."""
    archives: list[Path] = field(default_factory=list)
    held: list[object] = field(default_factory=list)
    """What keeps unpacked archives on disk."""

    def __iter__(self) -> Iterator[Source]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def paths(self) -> list[Path]:
        """The local files that were read, which no output may replace."""
        files = [file for source in self for file in source.corpus.files]
        return [*self.archives, *(file.path for file in files if file.is_local)]
