"""The bytes of a stream, decompressed if it is compressed."""

import bz2
import io
import lzma
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, Literal

from xopen import xopen

MAGIC_BYTES = 10
Codec = Literal["gz", "xz", "bz2", "zst"]
_MAGIC: dict[Codec, re.Pattern[bytes]] = {
    "gz": re.compile(rb"\x1f\x8b"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"),
    "zst": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}
_READ_BYTES = 1 << 17


def codec_of(start: bytes) -> Codec | None:
    return next((codec for codec, magic in _MAGIC.items() if magic.match(start)), None)


class _Resumed(io.RawIOBase):
    """A stream whose first bytes have been read already. A pipe cannot seek back to them."""

    def __init__(self, start: bytes, stream: IO[bytes]) -> None:
        self._start, self._stream = start, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start[: len(buffer)] or self._stream.read(len(buffer))
        self._start = self._start[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def decompressed(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """In parts of about `size` bytes."""
    start = stream.read(max(size, MAGIC_BYTES))
    codec = codec_of(start)
    if codec is None:
        while start:
            yield start
            start = stream.read(size)
        return
    whole = io.BufferedReader(_Resumed(start, stream))
    if codec in ("xz", "bz2"):
        yield from _all_streams(whole, lzma.LZMADecompressor if codec == "xz" else bz2.BZ2Decompressor, size)
        return
    with xopen(whole, "rb", threads=0, format=codec) as plain:
        while part := plain.read(size):
            yield part


def _all_streams(stream: IO[bytes], new_decoder: Callable[[], Any], size: int) -> Iterator[bytes]:
    """`lzma.open` and `bz2.open` take padding, or a damaged later stream, for the end of the file."""
    decoder, data, part = new_decoder(), b"", bytearray()
    while True:
        if decoder.eof:
            data = decoder.unused_data.lstrip(b"\0")
            while not data and (more := stream.read(_READ_BYTES)):
                data = more.lstrip(b"\0")
            if not data:
                break
            decoder = new_decoder()
        elif decoder.needs_input and not (data := stream.read(_READ_BYTES)):
            raise EOFError("the compressed data ends early")
        part += decoder.decompress(data, size - len(part))
        data = b""
        if len(part) == size:
            yield bytes(part)
            part.clear()
    if part:
        yield bytes(part)
