"""A stretch of whole lines of a large plain file, which a worker reads by itself."""

import codecs
import io
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import IO, Any, cast

from mi_kh_tulu.corpus.input_file import HEAD_BYTES, InputFile
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import BATCH_BYTES

CanCut = Callable[[bytes, bytes], bool]
"""Whether a row surely ends between these two lines."""


class ByteRange(InputFile):
    """Both ends move on to the next sure end of a row, so that neighbours agree without reading each other."""

    def __init__(self, file: InputFile, start: int, end: int, can_cut: CanCut | None) -> None:
        self.__dict__ = file.__dict__.copy()
        self._whole, self.start, self._end, self._can_cut = file, start, end, can_cut
        self.has_bom = file.has_bom and start == 0

    def _cut_after(self, stream: IO[bytes], offset: int, can_cut: CanCut | None) -> int:
        if offset in (0, self.size):
            return offset
        stream.seek(offset)
        lines = io.BufferedReader(cast(Any, stream), HEAD_BYTES)
        offset += len(lines.readline())
        if can_cut:
            for line, following in pairwise(lines):
                offset += len(line)
                if can_cut(line, following):
                    break
            else:
                offset = self.size
        lines.detach()
        return offset

    def _between(self, start: int, end: int) -> Iterator[bytes]:
        with self.reading(), self.open() as stream:
            start, end = (self._cut_after(stream, offset, self._can_cut) for offset in (start, end))
            step = (end - start) // ((end - start) * 8 // (9 * BATCH_BYTES) + 1) + 1  # No small remainder.
            while start < end:
                # Whole lines need not be copied again.
                stop = self._cut_after(stream, start + step, None) if start + step < end else end
                stream.seek(start)
                part = stream.read(min(stop - start, 2 * step))
                if not part:
                    raise EOFError("it became shorter while it was read")
                yield part.removeprefix(codecs.BOM_UTF8) if start == 0 else part
                start += len(part)

    def content(self) -> Iterator[bytes]:
        return self._between(self.start, self._end)

    def error(self, line: int, problem: str) -> InputError:
        return super().error(line + sum(part.count(b"\n") for part in self._between(0, self.start)), problem)


def byte_ranges(file: InputFile, size: int, can_cut: CanCut | None = None) -> list[InputFile]:
    """The file in ranges of about `size` bytes, or whole if it is small or must be read from its start."""
    count = round(file.size / size)
    if count < 2 or file.skip_lines or not file.is_seekable:
        return [file]
    file.peek()  # For its byte-order mark.
    cuts = [file.size * number // count for number in range(count + 1)]
    return [ByteRange(file, start, end, can_cut) for start, end in pairwise(cuts)]
