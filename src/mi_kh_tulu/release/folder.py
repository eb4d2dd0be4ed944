"""A release's files, in a local folder or on the Hub."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.files import PathLike, sha256_of
from mi_kh_tulu.release import layout
from mi_kh_tulu.release.layout import INFOS, LOGS, MANIFEST, PENDING, README, RECIPE
from mi_kh_tulu.release.licences import Grant, combine
from mi_kh_tulu.release.manifest import ConfigRecord, Manifest, SplitRecord
from mi_kh_tulu.release.published import PUBLISHED
from mi_kh_tulu.remote import HUB_SCHEME, REPO_ID, HubAddress, Token, latest_listing, live_listing, without_password
from mi_kh_tulu.text import language

if TYPE_CHECKING:  # The dataset builder needs folders, but not the compiled readers.
    from mi_kh_tulu.corpus import Corpus


class Folder(ABC):
    name: str

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def paths(self) -> list[str]:
        """At least every file that could be data or a log."""

    @abstractmethod
    def local(self, path: str) -> Path: ...

    @abstractmethod
    def address(self, path: str) -> str:
        """Where any `fsspec` reader finds the file."""

    @abstractmethod
    def stream(self, path: str) -> BinaryIO:
        """The open file, without waiting for all of it to be downloaded."""

    @abstractmethod
    def fingerprint(self, path: str) -> str:
        """Changes whenever the file does."""

    def require_finished(self) -> None:
        if self.has(PENDING):
            raise InputError(f"a build into {self.name} was interrupted; run `build` again to repair the release")

    def read(self, path: str) -> bytes | None:
        return self.local(path).read_bytes() if self.has(path) else None

    @cached_property
    def recorded(self) -> Manifest | None:
        content = self.read(MANIFEST)
        return None if content is None else Manifest.parse(content)

    @cached_property
    def manifest(self) -> Manifest:
        """The recorded manifest, or else what the layout tells, with no policy and no removals."""
        if self.recorded:
            return self.recorded
        configs = {}
        for name, files in layout.discover(self.paths()).items():
            if doubled := [paths for paths in files.values() if len(paths) > 1]:
                raise InputError(f"{self.name}: {' and '.join(doubled[0])} are both the same split of {name}")
            splits = {split: SplitRecord(path=paths[0]) for split, paths in files.items()}
            configs[name] = ConfigRecord(languages=layout.languages_of(name), splits=splits)
            if known := PUBLISHED.get(name):
                configs[name].terms, configs[name].credit = combine([Grant(name, known.license)]), known.credit
        if not configs:
            raise InputError(f"{self.name} is not a release: it has no {MANIFEST}, and no TSV files in the layout")
        return Manifest(name="mi_kh_tulu_dataset", configs=configs)

    def splits(self, config: str) -> dict[str, str]:
        """The path of each split of a config that was released."""
        if config not in self.manifest.configs:
            raise InputError(f"{self.name}: {self._unknown_config(config)}")
        records, outputs = self.manifest.configs[config].splits, self.manifest.outputs
        return {split: record.path for split, record in records.items() if record.path in outputs or not outputs}

    def _unknown_config(self, config: str) -> str:
        """`en-lus` is spelt more like `en-tulu`, but has the languages of `en-mizo`."""
        wanted = sorted(layout.languages_of(config))
        for name, record in self.manifest.configs.items():
            if sorted(language(code).code for code in record.languages) == wanted:
                return f"unknown config {config!r}; did you mean {name!r}?"
        return unknown("config", config, self.manifest.configs)

    def corpus(self, config: str, split: str, prefix: str = "") -> "Corpus":
        from mi_kh_tulu.corpus import VERBATIM, Delimited, InputFile

        path, languages = self.splits(config)[split], tuple(self.manifest.configs[config].languages)
        return Delimited(InputFile(self.local(path), prefix + path), replace(VERBATIM, languages=languages), "tsv")


class LocalFolder(Folder):
    def __init__(self, root: Path) -> None:
        self.root, self.name = root, str(root)
        self._absolute = root.absolute()  # A stream may be read after the working folder has changed.

    def has(self, path: str) -> bool:
        return (self.root / path).is_file()

    def paths(self) -> list[str]:
        found = (path for pattern in ("*/*.tsv", "*/*/*.tsv", f"{LOGS}/**/*") for path in self.root.glob(pattern))
        return sorted({path.relative_to(self.root).as_posix() for path in found if path.is_file()})

    def release_files(self) -> list[Path]:
        return [self.root / path for path in (README, INFOS, MANIFEST, RECIPE, *self.paths())]

    def local(self, path: str) -> Path:
        return self.root / path

    def address(self, path: str) -> str:
        return str(self._absolute / path)

    def stream(self, path: str) -> BinaryIO:
        return (self._absolute / path).open("rb")

    def fingerprint(self, path: str) -> str:
        return sha256_of(self.root / path)


class HubFolder(Folder):
    """One commit of a dataset repo. Files are downloaded when they are first needed."""

    def __init__(self, repo: str, revision: str | None = None, token: Token = None, *, or_cached: bool = False) -> None:
        """With `or_cached`, the commit last seen stands in when the Hub is out of reach."""
        self.repo, self.name, self._token = repo, f"{HUB_SCHEME}datasets/{repo}", token
        self.commit, self.private, files = (latest_listing if or_cached else live_listing)(repo, revision, token)
        self.entries: dict[str, Any] = {file.path: file for file in files if layout.is_inside(file.path)}

    def has(self, path: str) -> bool:
        return path in self.entries

    def paths(self) -> list[str]:
        return sorted(self.entries)

    def local(self, path: str) -> Path:
        return HubAddress(self.repo, self.commit, path).download(self._token)

    def address(self, path: str) -> str:
        return f"{self.name}@{self.commit}/{path}"

    def stream(self, path: str) -> BinaryIO:
        return HubAddress(self.repo, self.commit, path).stream(self._token)

    def fingerprint(self, path: str) -> str:
        return str(self.entries[path].blob_id)


def open_folder(
    location: PathLike, *, allow_repo_id: bool = False, revision: str | None = None, token: Token = None
) -> Folder:
    text, root = str(location), Path(location).expanduser()
    if allow_repo_id and isinstance(location, str) and re.fullmatch(REPO_ID, text) and not Path(root.parts[0]).exists():
        text = f"{HUB_SCHEME}datasets/{text}"
    if text.startswith(HUB_SCHEME):
        address = HubAddress.parse(text)
        if address.path:
            raise InputError(f"{text}: a release is a whole repo; leave out /{address.path}")
        if revision and address.revision not in (None, revision):
            raise InputError(f"{text} names one revision, and {revision!r} is another; give only one")
        return HubFolder(address.repo, revision or address.revision, token, or_cached=True)
    if not root.is_dir():
        raise InputError(f"{without_password(text)}: no such folder")
    if revision:
        raise InputError(f"{text} is a local folder, so it has no revision {revision!r}")
    return LocalFolder(root)


def local_folder(location: PathLike) -> LocalFolder:
    if str(location).startswith(HUB_SCHEME) or not Path(location).is_dir():
        raise InputError(f"{without_password(str(location))}: no such local folder")
    return LocalFolder(Path(location))
