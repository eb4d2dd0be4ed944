"""Files that appear whole or not at all, and their checksums."""

import hashlib
import os
import re
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from mi_kh_tulu.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
WORK_PREFIX = ".mi-kh-tulu"
"""Every file that is not a finished output has a name that starts with this."""


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _descriptor(path: PathLike) -> int | None:
    """The number of the open file that a name such as `-` or `/dev/fd/3` stands for."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", str(path)):
        return int(numbered[1])
    return {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}.get(str(path))


def is_standard_output(path: PathLike) -> bool:
    return _descriptor(path) == 1


def is_stream(path: Path) -> bool:
    """Whether an output is written to as it is: a pipe, a device, or a file that the shell has opened."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file() and not path.is_dir())


@contextmanager
def _open_stream(path: Path) -> Iterator[BinaryIO]:
    descriptor = _descriptor(path)
    if descriptor == 1:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # Opening an open file again by its name would empty it, even after `>>`.
    with path.open("wb") if descriptor is None else os.fdopen(descriptor, "wb", closefd=False) as stream:
        yield stream


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write under another name, and take the final one only if the block succeeds."""
    try:
        if is_stream(path):
            with _open_stream(path) as stream:
                yield stream
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        partial = final.with_name(f"{WORK_PREFIX}-{secrets.token_hex(6)}")
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if final.exists():
                partial.chmod(final.stat().st_mode)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        if error.filename is None or WORK_PREFIX in str(error.filename):
            error.filename = str(path)
        raise


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


def _identity(path: Path, descriptor: int | None = None) -> object:
    """The same for all names of one file. `None` for a device or a pipe, which any number may share."""
    try:
        status = path.stat() if descriptor is None else os.fstat(descriptor)
    except FileNotFoundError:
        return path.resolve()
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[PathLike | None]) -> None:
    """Stop if an output is an input, or another output."""
    paths = [Path(output) for output in outputs if output is not None]
    if sum(map(is_standard_output, paths)) > 1:
        raise InputError("standard output can carry only one output")
    taken = {_identity(path) for path in inputs} if paths else set()
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file to write")
        identity = _identity(path, _descriptor(path))
        if identity is not None and identity in taken:
            raise InputError(f"{path} is also an input or another output of this run; write to another name")
        taken.add(identity)
