"""One input file: local or remote, compressed or not, perhaps a pipe. It is opened only when it is read."""

import codecs
import hashlib
import os
import secrets
import sys
import tempfile
import weakref
from collections.abc import Collection, Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any
from zipfile import ZipExtFile

from mi_kh_tulu.corpus.streams.blocks import Block, LineError, whole_lines
from mi_kh_tulu.corpus.streams.compression import MAGIC_BYTES, codec_of, decompressed
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import BATCH_BYTES, MAX_LINE_BYTES, Row

STDIN = Path("-")
HEAD_BYTES = 1 << 16


class InputFile:
    """`source` is a path, an `fsspec` address, a path within `filesystem`, or an open stream."""

    def __init__(
        self,
        source: Path | str | IO[bytes],
        name: str | None = None,
        *,
        filesystem: Any = None,
        size: int | None = None,
        skip_lines: Collection[int] = (),
        skip_blank_lines: bool = False,
    ) -> None:
        self._stream = None if isinstance(source, Path | str) else source
        self._address = str(source) if filesystem or (isinstance(source, str) and "://" in source) else None
        self._filesystem, self._size = filesystem, size
        self.path = Path(source) if isinstance(source, Path | str) else STDIN
        self.name = name or self._address or ("<stdin>" if self.path == STDIN else str(source))
        self.is_local = self._address is None and self.path != STDIN and self.path.is_file()
        self.is_stream = self._address is None and not self.is_local
        if self.is_stream and self.path != STDIN:
            if not self.path.exists():
                raise InputError(f"{self.name}: no such file")
            if self.path.is_dir():
                raise InputError(f"{self.name} is a folder, not a file")
        self.skip_lines, self.skip_blank_lines = sorted(set(skip_lines)), skip_blank_lines
        self.skipped: dict[int, Row] = {}
        self.has_bom = False
        self._peeked = b""
        self._unread: Iterator[bytes] | None = None
        self._streamed: Any = None

    def __getstate__(self) -> dict[str, Any]:
        """A pipe stays behind. What has been read from it still needs its name."""
        left_behind = {"_stream": None, "_peeked": b"", "_unread": None, "_streamed": None}
        return self.__dict__ | left_behind | {"path": self.path.absolute() if self.is_local else self.path}

    def _located(self) -> tuple[Any, str]:
        """The file system is kept: an archive's closes its members when it goes."""
        if self._filesystem is None:
            from fsspec.core import url_to_fs

            self._filesystem, self._address = url_to_fs(self._address)
        return self._filesystem, str(self._address)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn a failure of the file system or a codec, which each have errors of their own, into a message."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except FileNotFoundError as error:
            raise InputError(f"{self.name}: no such file") from error
        except Exception as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"{self.name}: cannot be read ({os.strerror(error.errno)})") from error
            raise InputError(f"{self.name}: the file is cut short or damaged ({error})") from error

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """The bytes as they are stored."""
        if self._address is None:
            return nullcontext(self._stream or sys.stdin.buffer) if self.path == STDIN else self.path.open("rb")
        try:
            filesystem, path = self._located()
            opened: IO[bytes] = filesystem.open(path, "rb")
        except (FileNotFoundError, KeyError) as error:
            raise InputError(f"{self.name}: no such file") from error
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(f"{self.name}: cannot be opened ({error})") from error
        return opened

    @property
    def size(self) -> int:
        """In bytes as stored; 0 for a pipe."""
        if self._size is None and not self.is_stream:
            with self.reading(), self.open() as stream:
                self._size = stream.seek(0, os.SEEK_END)
        return self._size or 0

    @property
    def version(self) -> str:
        """Changes when the file does. A pipe is never the same twice."""
        if self.is_stream:
            return secrets.token_hex()
        with self.reading():
            if self.is_local:
                status = self.path.stat()
                return f"{status.st_size} {status.st_mtime_ns}"
            filesystem, path = self._located()
            return str(filesystem.ukey(path))

    @property
    def is_seekable(self) -> bool:
        """Whether any part of its content can be read without what comes before."""
        if self.is_stream:
            return False
        with self.reading(), self.open() as stream:
            # A member of a zip file seeks by decompressing all that comes before.
            return (
                stream.seekable() and not isinstance(stream, ZipExtFile) and codec_of(stream.read(MAGIC_BYTES)) is None
            )

    @property
    def sha256(self) -> str:
        """Of the bytes as stored or, for a pipe, of the content that has come through it."""
        if self.is_stream:
            return str((self._streamed or hashlib.sha256()).hexdigest())
        digest = hashlib.sha256()
        with self.reading(), self.open() as stream:
            while part := stream.read(BATCH_BYTES):
                digest.update(part)
        return digest.hexdigest()

    def _read(self, size: int) -> Generator[bytes]:
        if self.is_stream:
            self._streamed = hashlib.sha256()
        with self.reading(), self.open() as stream:
            for part in decompressed(stream, size):
                if self.is_stream:
                    self._streamed.update(part)
                yield part

    def peek(self, size: int = HEAD_BYTES) -> bytes:
        """The start of the content, without a byte-order mark. Looking at it does not use up a pipe."""
        if self.is_stream:
            self._unread = self._unread or self._read(BATCH_BYTES)
            while len(self._peeked) < size + len(codecs.BOM_UTF8) and (part := next(self._unread, b"")):
                self._peeked += part
            start = self._peeked
        else:
            with closing(self._read(size + len(codecs.BOM_UTF8))) as parts:
                start = next(parts, b"")
        self.has_bom = start.startswith(codecs.BOM_UTF8)
        return start.removeprefix(codecs.BOM_UTF8)[:size]

    @property
    def head(self) -> bytes:
        return self.peek()

    def content(self) -> Iterator[bytes]:
        """Decompressed, in parts, without a byte-order mark."""
        parts = self._unread or self._read(BATCH_BYTES)
        first, self._peeked = self._peeked or next(parts, b""), b""
        self.has_bom = first.startswith(codecs.BOM_UTF8)
        return chain([first.removeprefix(codecs.BOM_UTF8)], parts)

    def make_rereadable(self) -> None:
        """Copy a pipe to a temporary file, before any of it has been used."""
        if self.is_stream:
            self._spool()

    def make_seekable(self) -> None:
        if not self.is_seekable:
            self._spool()

    def _spool(self) -> None:
        with tempfile.NamedTemporaryFile(delete=False) as copy:
            weakref.finalize(self, Path(copy.name).unlink, missing_ok=True)
            parts = self.content()
            copy.writelines(chain([codecs.BOM_UTF8] if self.has_bom else [], parts))
        self.path, self.is_local, self.is_stream = Path(copy.name), True, False
        self._address = self._unread = self._size = None

    def blocks(self, longest_line: int = MAX_LINE_BYTES) -> Iterator[Block]:
        """The content as whole lines of UTF-8."""
        try:
            yield from whole_lines(self.content(), longest_line, self._without_skipped if self.skip_lines else None)
        except LineError as error:
            raise self.error(error.line, error.problem) from None

    def _without_skipped(self, block: Block) -> bytes:
        """Blank the skipped lines, so that the others keep their numbers."""
        lines = block.data.split(b"\n")
        for line in self.skip_lines:
            place = line - block.first_line
            if 0 <= place < len(lines) - (not lines[-1]):
                self.skipped[line] = Row(self.name, line, lines[place].decode(errors="backslashreplace").strip())
                lines[place] = b" "
        return b"\n".join(lines)

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")
