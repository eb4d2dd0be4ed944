"""Cut bytes into blocks of whole lines, and check that they are UTF-8."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, read_only
from mi_kh_tulu.corpus.streams.scanning import count_of, is_utf8, places_of

LF, CR = 0x0A, 0x0D
MOST_LINES = 1 << 17
"""In one block, since each line costs memory, even a blank one."""
NOT_UTF8 = "not UTF-8 text; save the file as UTF-8 (in Excel, 'CSV UTF-8')"


class Block(NamedTuple):
    data: bytes
    first_line: int


class LineError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem


def line_offsets(data: bytes) -> Array:
    """Where each line starts, and where the last one ends."""
    last = [len(data)] if data and data[-1] != LF else []
    return np.concatenate([[0], places_of(read_only(data), LF) + 1, np.array(last, np.int64)])


def whole_lines(
    parts: Iterable[bytes], longest_line: int, edit: Callable[[Block], bytes] | None = None
) -> Iterator[Block]:
    """`edit` may change a block's lines before they are checked."""
    line = 1
    for data in _ending_in_lf(parts, longest_line):
        if line == 1:
            _check_is_text(data)
        block = Block(edit(Block(data, line)) if edit else data, line)
        _check_lengths(block, longest_line)
        check_utf8(block)
        count = count_of(read_only(data), LF)
        if count <= MOST_LINES:
            yield block
        else:
            cuts = [*line_offsets(block.data)[:-1:MOST_LINES].tolist(), len(block.data)]
            for number in range(len(cuts) - 1):
                yield Block(block.data[cuts[number] : cuts[number + 1]], line + number * MOST_LINES)
        line += count


def _ending_in_lf(parts: Iterable[bytes], longest_line: int) -> Iterator[bytes]:
    """All but the last, or one that is too long anyway."""
    waiting: list[bytes | memoryview] = []
    for part in parts:
        if end := part.rfind(b"\n") + 1:
            yield b"".join([*waiting, memoryview(part)[:end]]) if any(waiting) or end < len(part) else part
            waiting = []
        waiting.append(part[end:])
        if sum(map(len, waiting)) > longest_line:
            break
    if rest := b"".join(waiting):
        yield rest


def _check_is_text(data: bytes) -> None:
    if data[:4096].count(0) > len(data[:4096]) // 8 + 2:
        raise LineError(1, NOT_UTF8)
    if b"\n" not in data and data.count(b"\r") > 1:
        raise LineError(1, "its lines end in CR alone; save it with LF or CRLF line ends")


def _check_lengths(block: Block, longest_line: int) -> None:
    at = 0
    while len(block.data) - at > longest_line:
        end = block.data.rfind(b"\n", at, at + longest_line + 1)
        if end < 0:
            problem = f"longer than {longest_line >> 20} MB; each row must be on a line of its own"
            raise LineError(block.first_line + block.data.count(b"\n", 0, at), problem)
        at = end + 1


def check_utf8(block: Block) -> None:
    if not is_utf8(read_only(block.data)):
        try:
            block.data.decode()
        except UnicodeDecodeError as error:
            raise LineError(block.first_line + block.data.count(b"\n", 0, error.start), NOT_UTF8) from None
