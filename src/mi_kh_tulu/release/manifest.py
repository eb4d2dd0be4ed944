"""`release.json`: what a release holds, what it was made from, and under which policy."""

import json
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release.layout import DATA_PATH, MANIFEST, NAME, is_inside, log_paths
from mi_kh_tulu.remote import REPO_ID

FORMAT_VERSION = 1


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


class ConfigRecord(BaseModel):
    languages: list[Name] = Field(min_length=1, max_length=2)
    description: str | None = None
    credit: str | None = None
    terms: Terms = Field(default_factory=Terms)
    frozen: bool = False
    trust_columns: bool = False
    splits: dict[str, SplitRecord]
    sources: list[SourceRecord] = []
    lists_sources: bool = False
    """Whether the card has more to say of the sources than its other tables do."""

    @property
    def full_credit(self) -> str:
        """The config's own credit and its sources', each once."""
        return "; ".join(dict.fromkeys(filter(None, [self.credit, *(source.credit for source in self.sources)])))


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    version: Name | None = None
    repo: RepoId | None = None
    description: str | None = None
    sample: bool = False
    signature: str | None = None
    policy: Policy | None = None
    seed: int | None = None
    configs: dict[Name, ConfigRecord]
    outputs: dict[InsidePath, FileRecord] = {}
    earlier_logs: dict[InsidePath, FileRecord] = {}
    """Logs of an adopted release, which are published but never rewritten."""

    @classmethod
    def parse(cls, content: bytes) -> Self:
        try:
            stated = json.loads(content)["format_version"]
            if stated > FORMAT_VERSION:
                raise InputError(f"{MANIFEST} has format version {stated}; upgrade mi_kh_tulu to read it")
            return cls.model_validate_json(content)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{MANIFEST}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{MANIFEST} is damaged, or was not written by mi_kh_tulu") from None

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2, exclude_none=False).encode() + b"\n"

    def files_of(self, config: str) -> list[str]:
        """The data files and logs of one config."""
        paths = [split.path for split in self.configs[config].splits.values()] + log_paths(config)
        return [path for path in paths if path in self.outputs]
