"""Compiled loops and the arrays that they work on."""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from mi_kh_tulu.compiling import kernel as kernel

Array: TypeAlias = NDArray[Any]

# Numba tests every signed index for a negative value; the hot loops index with this type to avoid that.
unsigned = np.uint64
signed = cast(Callable[[Any], int], np.int64)


def scratch(length: int, dtype: DTypeLike) -> Array:
    """Like `np.empty`, from Arrow's pool, which reuses pages between batches where malloc faults them in anew."""
    return np.frombuffer(pa.allocate_buffer(int(length) * np.dtype(dtype).itemsize), dtype)


def release_memory() -> None:
    """Hand back what Arrow's pool and, for NumPy, malloc keep for later."""
    for pool in pa.default_memory_pool(), pa.system_memory_pool():
        pool.release_unused()


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `range(start, start + length)` for each pair."""
    offsets = offsets_of(lengths)
    return cast(Array, np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]))


def grouped(keys: Array, count: int) -> tuple[Array, Array]:
    """The stable order of numbers below `count`, and where each one's group starts. Leaner than `argsort`."""
    order, offsets = np.empty(len(keys), np.int32), np.zeros(count + 2, np.int32)
    _group(np.ascontiguousarray(keys, np.int32), order, offsets)
    return order, offsets[:-1]


@kernel
def _group(keys: Array, order: Array, offsets: Array) -> None:
    for key in keys:
        offsets[unsigned(key + 2)] += 1
    for key in range(1, len(offsets)):
        offsets[key] += offsets[key - 1]
    for place in range(len(keys)):
        after = unsigned(keys[place] + 1)
        order[unsigned(offsets[after])] = place
        offsets[after] += 1


@kernel
def byte_or_zero(data: Array, at: int) -> Any:
    return data[unsigned(at)] if 0 <= at < len(data) else np.uint8(0)


def read_only(buffer: Any) -> Array:
    """The bytes of `buffer`, always with the same Numba type, so that a kernel is compiled once."""
    data = np.frombuffer(buffer or b"", np.uint8)
    data.flags.writeable = False
    return data


def arrow_strings(data: Any, offsets: Array, kind: pa.DataType | None = None) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind or pa.large_string(), len(offsets) - 1, buffers)


def string_parts(strings: pa.Array) -> tuple[Array, Array]:
    """The bytes and the offsets of a large string or binary array."""
    _, offsets, data = strings.buffers()
    if not len(strings):
        return read_only(b""), np.zeros(1, np.int64)
    return read_only(data), np.frombuffer(offsets, np.int64, len(strings) + 1, strings.offset * 8).copy()


def take(values: pa.Array | pa.RecordBatch, positions: Array) -> Any:
    # Arrow would convert the positions with `pa.array`, which imports pandas: a third of a second.
    positions = np.ascontiguousarray(positions, np.int64)
    return values.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(positions)]))
