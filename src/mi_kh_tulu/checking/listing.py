"""The files in a folder, a glob or an archive, on any file system that `fsspec` knows."""

import os
import posixpath
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.zip import ZipFileSystem
from xopen import xopen

from mi_kh_tulu.corpus import InputFile
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.remote import without_password

_MAGIC = re.compile(r"[*?[]")
_HIDDEN = re.compile(r"\..*|__MACOSX|__pycache__|_SUCCESS")


@dataclass(frozen=True)
class Entry:
    filesystem: Any
    path: str
    name: str
    """As the user would write it."""
    place: str
    """Its path within the folder."""
    size: int

    def file(self) -> InputFile:
        if isinstance(self.filesystem, LocalFileSystem):
            return InputFile(Path(self.path), self.name)
        return InputFile(self.path, self.name, filesystem=self.filesystem, size=self.size)


@dataclass(eq=False)
class Listing:
    """An unpacked archive stays on disk for as long as its listing is held."""

    filesystem: Any
    root: str
    name: str
    entries: list[Entry] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)

    def add(self, info: dict[str, Any], visited: tuple[str, ...] = ()) -> None:
        """Add a file, or all that a folder holds. `fsspec`'s own walk hides errors and skips linked folders."""
        path = info["name"].rstrip("/")
        place = path.removeprefix(self.root).lstrip("/")
        name = posixpath.join(self.name, place)
        if place and _HIDDEN.fullmatch(posixpath.basename(path)):
            self.hidden.append(name)
        elif info["type"] == "directory" or (info.get("islink") and self.filesystem.isdir(path)):
            real = os.path.realpath(path) if isinstance(self.filesystem, LocalFileSystem) else path
            if real not in visited:
                for inner in sorted(self.filesystem.ls(path, detail=True), key=lambda inner: inner["name"]):
                    self.add(inner, (*visited, real))
        else:
            self.entries.append(Entry(self.filesystem, path, name, place, info["size"]))


def list_address(address: str) -> Listing | Entry:
    """All that a folder or glob holds, or the one file that the address names."""
    name = without_password(address)
    with _naming(name):
        if "://" in address:
            filesystem, path = fsspec.url_to_fs(address)
            filesystem.invalidate_cache()
        else:
            filesystem, path = LocalFileSystem(), Path(os.path.abspath(Path(address).expanduser())).as_posix()  # noqa: PTH100
        if _MAGIC.search(address) and not filesystem.exists(path):
            return _matches(filesystem, path, name)
        info = filesystem.info(path)
        if not filesystem.isdir(path):
            return Entry(filesystem, path, name, posixpath.basename(path), info["size"])
        listing = Listing(filesystem, path.rstrip("/"), "" if name == "." else name)
        listing.add(info | {"name": path, "type": "directory"})
        return listing


def _matches(filesystem: Any, path: str, name: str) -> Listing:
    parts = name.rstrip("/").split("/")
    magic_parts = len(parts) - next(number for number, part in enumerate(parts) if _MAGIC.search(part))
    root, *pattern = path.rsplit("/", magic_parts) if path.count("/") >= magic_parts else ["", path]
    listing = Listing(filesystem, root, "/".join(parts[:-magic_parts]))
    literal_root = _MAGIC.sub(r"[\g<0>]", root)
    for _, info in sorted(filesystem.glob(posixpath.join(literal_root, *pattern), detail=True).items()):
        if not any(_HIDDEN.fullmatch(part) for part in info["name"].removeprefix(root).split("/")[:-1]):
            listing.add(info)
    listing.entries = list({entry.path: entry for entry in listing.entries}.values())  # `**` matches folders too.
    if not listing.entries:
        raise InputError(f"{name}: no file matches")
    return listing


class _Zip(ZipFileSystem):  # type: ignore[misc]
    def ukey(self, path: str) -> str:
        """A member's version. `fsspec` gives another each time the archive is opened."""
        info = self.info(path)
        return f"{info['size']} {info['CRC']}"


def list_archive(file: InputFile, kind: str, entry: Entry | None) -> Listing:
    """A zip is read in place. A tar has no index and may be compressed as a whole, so it is unpacked once."""
    with _naming(file.name):
        if kind == "zip":
            where = (entry.filesystem, entry.path) if entry else (LocalFileSystem(), str(file.path.absolute()))
            listing = Listing(_Zip(fo=fsspec.core.OpenFile(*where)), "", file.name)
        else:
            listing = Listing(LocalFileSystem(), Path(tempfile.mkdtemp()).as_posix(), file.name)
            weakref.finalize(listing, shutil.rmtree, listing.root, ignore_errors=True)
            with file.open() as raw, xopen(raw, "rb", threads=0) as stream, tarfile.open(None, "r|", stream) as archive:
                archive.extractall(listing.root, filter="data")
        listing.add({"name": listing.root, "type": "directory"})
    return listing


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError:
        raise InputError(f"{name}: no such file or folder") from None
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{name}: the archive is cut short or damaged, or cannot be unpacked ({error})") from error
    except Exception as error:  # Each file system has its own error classes.
        raise InputError(f"{name} cannot be listed: {without_password(str(error))}") from error
