"""One input file, perhaps compressed or a pipe, as blocks of whole lines of UTF-8."""

import codecs
import hashlib
import shutil
import sys
import tempfile
import weakref
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
from xopen import xopen

from mi_kh_tulu.arrays import arrow_strings, read_only
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of
from mi_kh_tulu.rows import BATCH_BYTES, MAX_LINE_BYTES, Row

COMPRESSIONS = (".gz", ".xz", ".zst", ".bz2")
STDIN = Path("-")
LF = 0x0A


class Block(NamedTuple):
    data: bytes
    first_line: int


def suffix_of(name: str) -> str:
    """The suffix that tells the format: `.tsv` for `a.TSV.gz`."""
    path = Path(name.lower())
    return path.with_suffix("").suffix if path.suffix in COMPRESSIONS else path.suffix


class InputFile:
    def __init__(
        self, path: Path, name: str | None = None, *, skip_lines: Collection[int] = (), skip_blank_lines: bool = False
    ) -> None:
        self.path, self.name = path, name or ("<stdin>" if path == STDIN else str(path))
        if path != STDIN and not path.exists():
            raise InputError(f"{self.name}: no such file")
        if path != STDIN and path.is_dir():
            raise InputError(f"{self.name} is a folder, not a file")
        self.skip_lines, self.skip_blank_lines = sorted(set(skip_lines)), skip_blank_lines
        self.skipped: dict[int, Row] = {}
        self.has_bom = False
        self._streamed = hashlib.sha256()

    @property
    def is_stream(self) -> bool:
        return self.path == STDIN or not self.path.is_file()

    @property
    def sha256(self) -> str:
        """Of the bytes on disk or, for a pipe, of the text that has come through it."""
        return self._streamed.hexdigest() if self.is_stream else sha256_of(self.path)

    def make_rereadable(self) -> None:
        """Copy a pipe to a temporary file, before any of it has been read."""
        if self.is_stream:
            with self._raw() as stream, tempfile.NamedTemporaryFile(delete=False) as copy:
                weakref.finalize(self, Path(copy.name).unlink, missing_ok=True)
                shutil.copyfileobj(stream, copy)
            self.path = Path(copy.name)

    def _raw(self) -> "nullcontext[IO[bytes]] | IO[bytes]":
        return nullcontext(sys.stdin.buffer) if self.path == STDIN else self.path.open("rb")

    @cached_property
    def _started(self) -> tuple[Block | None, Iterator[Block]]:
        blocks = self._read_blocks()
        return next(blocks, None), blocks

    @property
    def head(self) -> bytes:
        """The first block. Looking at it does not use up a pipe."""
        first = self._started[0]
        return first.data if first else b""

    def blocks(self) -> Iterator[Block]:
        first, rest = self._started
        del self._started
        if first:
            yield first
            yield from rest

    def _read_blocks(self) -> Iterator[Block]:
        line, rest = 1, b""
        for piece in self._pieces():
            if line == 1 and not rest:
                self.has_bom, piece = piece.startswith(codecs.BOM_UTF8), piece.removeprefix(codecs.BOM_UTF8)
                self._check_is_text(piece)
            end = piece.rfind(b"\n") + 1
            if end:
                data, rest = b"".join([rest, memoryview(piece)[:end]]), piece[end:]
                yield self._checked(Block(data, line))
                line += int(np.count_nonzero(read_only(data) == LF))
            else:
                rest += piece
            if len(rest) > MAX_LINE_BYTES:
                raise self.too_long(line)
        if rest:
            yield self._checked(Block(rest, line))

    def _pieces(self) -> Iterator[bytes]:
        is_stream = self.is_stream
        with self._raw() as raw:
            try:
                with xopen(raw, "rb", threads=0) as stream:
                    while piece := stream.read(BATCH_BYTES):
                        if is_stream:
                            self._streamed.update(piece)
                        yield piece
            except Exception as error:  # Each codec has its own error classes.
                raise InputError(f"{self.name}: the file is cut short or damaged ({error})") from error

    def _check_is_text(self, piece: bytes) -> None:
        if piece[:4096].count(0) > len(piece[:4096]) // 8 + 2:
            raise self._not_utf8(1)
        if b"\n" not in piece and piece.count(b"\r") > 1:
            raise InputError(f"{self.name}: its lines end in CR alone; save it with LF or CRLF line ends")

    def _checked(self, block: Block) -> Block:
        data = self._without_skipped(block) if self.skip_lines else block.data
        at = 0
        while len(data) - at > MAX_LINE_BYTES:
            end = data.rfind(b"\n", at, at + MAX_LINE_BYTES + 1)
            if end < 0:
                raise self.too_long(block.first_line + data.count(b"\n", 0, at))
            at = end + 1
        try:
            arrow_strings(data, np.array([0, len(data)])).validate(full=True)
        except pa.ArrowInvalid:
            valid = data.decode(errors="surrogateescape").encode(errors="replace")
            first_bad = np.flatnonzero(read_only(valid) != read_only(data))[0]
            raise self._not_utf8(block.first_line + data.count(b"\n", 0, first_bad)) from None
        return Block(data, block.first_line)

    def _without_skipped(self, block: Block) -> bytes:
        """Blank the skipped lines, so that the others keep their numbers."""
        lines = block.data.split(b"\n")
        for line in self.skip_lines:
            place = line - block.first_line
            if 0 <= place < len(lines) - (not lines[-1]):
                self.skipped[line] = Row(self.name, line, lines[place].decode(errors="backslashreplace").strip())
                lines[place] = b" "
        return b"\n".join(lines)

    def too_long(self, line: int) -> InputError:
        return InputError(f"{self.name}, line {line}: longer than 1 MB; each sentence must be on a line of its own")

    def _not_utf8(self, line: int) -> InputError:
        return InputError(f"{self.name}, line {line}: not UTF-8 text; save the file as UTF-8 (in Excel, 'CSV UTF-8')")
