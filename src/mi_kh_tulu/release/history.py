"""What `release.json` records so that one build can follow another, and the outside data that it was checked on."""

from typing import Literal

from pydantic import BaseModel


class FormerSource(BaseModel):
    """A source that has left the recipe, and whose terms hold as long as the benchmark may have rows of it."""

    name: str
    license: str | None
    credit: str | None


class BenchmarkRecord(BaseModel):
    """What a config's validation and test splits were made from. A rebuild keeps them while this holds."""

    files: dict[str, str] = {}
    """By split: a digest of its input files, and of the options that they are read with."""
    rows: dict[str, str] = {}
    """By split: a digest of the rows read. Either digest being equal shows that the inputs have not changed."""
    sizes: dict[str, int | float] = {}
    seed: int | None = None
    """None if no rows were drawn."""
    overlap: int = 0
    """Test rows that leak from validation under rules newer than the benchmark, and stay because it is kept."""
    former_sources: list[FormerSource] = []


class Erratum(BaseModel):
    """A correction to a released evaluation split. It holds no text, since the text may be what had to go."""

    config: str
    split: str
    reason: Literal["edited", "erased", "excluded"]
    before: str
    after: str | None
    """The file's SHA-256, or None if no row is left."""
    edited: list[int] = []
    removed: list[int] = []
    """Lines of the file as it was. The lists are empty if that file was no longer there to compare with."""
    added: list[int] = []
    """Lines of the new file."""


class RowChanges(BaseModel):
    added: int = 0
    removed: int = 0
    edited: int = 0


Changes = dict[str, dict[str, RowChanges]]
"""By config and split. Splits that did not change are left out."""


class VersionRecord(BaseModel):
    version: str
    rows: int
    changes: Changes | None = None
    """Since the release before it. None for a first release."""
    last_change: Changes | None = None
    before_last_change: "VersionRecord | None" = None
    """So that a change can be credited to the next version, if the version is raised only after the build."""


class OutsideFile(BaseModel):
    file: str
    sha256: str


class OutsideRecord(BaseModel):
    """A benchmark or a training corpus that is not part of the release."""

    name: str
    credit: str | None = None
    files: list[OutsideFile]
    rows: int
    still_leaking: dict[str, int] = {}
    """For a training corpus, by config: rows that leak from it, and stay because their split is kept or frozen."""
