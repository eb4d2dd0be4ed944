"""`release.json`: what a release holds, what it was made from, and under which policy."""

import hashlib
import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.leaks import RULES_VERSION, Policy
from mi_kh_tulu.release.history import BenchmarkRecord, Erratum, OutsideRecord, VersionRecord
from mi_kh_tulu.release.layout import DATA_PATH, INFOS, MANIFEST, NAME, is_inside, log_paths
from mi_kh_tulu.remote import REPO_ID

FORMAT_VERSION = 2
"""Raised when an older program, which ignores unknown keys, would lose something by rewriting the file."""


def _inside(path: str) -> str:
    if not is_inside(path):
        raise ValueError(f"{path!r} leaves the release folder")
    return path


InsidePath = Annotated[str, AfterValidator(_inside)]
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
DataPath = Annotated[str, Field(pattern=f"^{DATA_PATH}$")]
RepoId = Annotated[str, Field(pattern=f"^{REPO_ID}$")]


class FileRecord(BaseModel):
    sha256: str
    rows: int | None = None
    config: str | None = None
    """The config whose text an earlier log holds, if that is known."""

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(sha256=hashlib.sha256(content).hexdigest(), rows=len(content.splitlines()))


class Edit(BaseModel):
    """A hand edit to a data file or a log, which `card` has accepted."""

    built: FileRecord
    """The file before it was edited."""
    in_recipe: bool = False
    """Whether the recipe has taken in the rows that were added and removed."""


class PushedCard(BaseModel):
    """Digests of the hand-written parts of the README that was pushed."""

    keys: dict[str, str]
    paragraphs: list[str]


class InputRecord(BaseModel):
    file: str
    sha256: str
    rows: int
    read_as: str


class SourceRecord(BaseModel):
    name: str
    license: str | None
    credit: str | None
    rows: int
    kept: int
    """Rows left after the filters, before splitting and decontamination."""
    inputs: list[InputRecord]


class SplitRecord(BaseModel):
    path: DataPath
    rows_in: int | None = None
    """None if the split was adopted or drawn from the config's sources, so that we know of no removals."""
    removed: dict[str, int] = {}


class Terms(BaseModel):
    license: str | None = None
    commercial: bool | None = None
    withheld: str | None = None
    """Why the config may not be redistributed."""
    links: dict[str, str | None] = {}
    """The address of each licence among the config's sources."""


class ConfigRecord(BaseModel):
    languages: list[Name] = Field(min_length=1, max_length=2)
    description: str | None = None
    credit: str | None = None
    citation: str | None = None
    homepage: str | None = None
    terms: Terms = Field(default_factory=Terms)
    frozen: bool = False
    trust_columns: bool = False
    splits: dict[str, SplitRecord]
    sources: list[SourceRecord] = []
    lists_sources: bool = False
    """Whether the card has more to say of the sources than its other tables do."""
    benchmark: BenchmarkRecord | None = None
    """None if the config has no evaluation split, was only adopted, or was built in format version 1."""
    recipe: dict[str, str] = {}
    """A digest of each key in the config's table of the recipe."""

    @property
    def tolerates_overlap(self) -> bool:
        """Whether test rows may leak from validation, because neither split may change."""
        return self.frozen or bool(self.benchmark and self.benchmark.overlap)

    @property
    def full_credit(self) -> str:
        """The config's own credit and its sources', each once."""
        return "; ".join(dict.fromkeys(filter(None, [self.credit, *(source.credit for source in self.sources)])))


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 2 only adds keys. The defaults of the others describe a release of version 1."""
    if stored["format_version"] > 1:
        return stored
    adopted = not any(config.get("sources") for config in stored["configs"].values())
    return stored | {"format_version": 2, "rules_version": 1, "adopted": adopted}


class About(BaseModel):
    """What a recipe says of its release, and the manifest repeats. None of it affects a row."""

    name: str
    version: Name | None = None
    repo: RepoId | None = None
    description: str | None = None
    citation: str | None = None
    homepage: str | None = None


class _Versioned(BaseModel):
    """The last base's fields come first, and this one opens the file."""

    format_version: int = FORMAT_VERSION


class Manifest(About, _Versioned):
    sample: bool = False
    adopted: bool = False
    """Whether the files were taken over, and have not been built since."""
    rules_version: int = RULES_VERSION
    signature: str | None = None
    policy: Policy | None = None
    cross_leak: bool = True
    seed: int | None = None
    recipe: dict[str, str] | None = None
    """A digest of each top-level key of the recipe. None if the release was made in format version 1."""
    configs: dict[Name, ConfigRecord]
    outputs: dict[InsidePath, FileRecord] = {}
    earlier_logs: dict[InsidePath, FileRecord] = {}
    """Logs of an adopted release, which are published but never rewritten."""
    edits: dict[InsidePath, Edit] = {}
    outside_tests: list[OutsideRecord] = []
    outside_train: list[OutsideRecord] = []
    errata: list[Erratum] = []
    versions: list[VersionRecord] = []
    """Oldest first."""
    taken_in: dict[InsidePath, str | None] = {}
    """The checksums of other people's copies that this release has absorbed. None stands for a deletion."""
    pushed_card: PushedCard | None = None
    """Only the copy on the Hub has this."""

    @classmethod
    def parse(cls, content: bytes) -> Self:
        try:
            stored = json.loads(content)
            if (stated := stored["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{MANIFEST} has format version {stated}; upgrade mi_kh_tulu to read it")
            return cls.model_validate(_migrated(stored))
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{MANIFEST}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{MANIFEST} is damaged, or was not written by mi_kh_tulu") from None

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2, exclude_none=False).encode() + b"\n"

    @property
    def checksummed(self) -> dict[str, FileRecord]:
        """The data files and logs. The card and metadata are checked by what they state instead."""
        return {path: record for path, record in (self.outputs | self.earlier_logs).items() if path != INFOS}

    def as_built(self, path: str) -> FileRecord | None:
        """The record of an output before any hand edit."""
        return self.edits[path].built if path in self.edits else self.outputs.get(path)

    def files_of(self, config: str) -> list[str]:
        """The data files and logs of one config."""
        paths = [split.path for split in self.configs[config].splits.values()] + log_paths(config)
        return [path for path in paths if path in self.outputs]
