"""Files that appear whole or not at all, and their checksums."""

import hashlib
import os
import secrets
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


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write under another name, and take the final one only if the block succeeds."""
    try:
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            with path.open("wb") as device:
                yield device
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


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[PathLike | None]) -> None:
    """Stop if an output is an input, or another output."""
    taken = [path for path in inputs if path.is_file()]
    for output in (Path(output) for output in outputs if output is not None):
        if output.is_dir():
            raise InputError(f"{output} is a folder; name a file to write")
        if output.exists() and not output.is_file():
            continue
        for other in taken:
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise InputError(f"{output} is also an input or another output of this run; write to another name")
        taken.append(output)
