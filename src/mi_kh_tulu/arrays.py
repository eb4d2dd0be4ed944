"""Compiled loops and the arrays that they work on."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import pyarrow as pa
from numba.core.caching import FunctionCache
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numba tests every signed index for a negative value; the hot loops index with this type to avoid that.
unsigned = np.uint64
signed = cast(Callable[[Any], int], np.int64)


class _FirstRunNotice(numba.core.event.Listener):  # type: ignore[misc]
    has_spoken = False

    def on_start(self, event: Any) -> None:
        if not self.has_spoken and event.data["dispatcher"].__module__.startswith(__package__):
            self.has_spoken = True
            logging.getLogger(__package__).info("Compiling for this machine; later runs start at once.")

    def on_end(self, event: Any) -> None:
        pass


numba.core.event.register("numba:compile", _FirstRunNotice())


class _QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, which takes longer than checking 100,000 rows."""
        with suppress(OSError):
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile a loop that releases the GIL and is cached on disk.

    Kernels allocate nothing, so Numba's reference counting is off: threads would contend for the counters.
    """
    compiled = numba.njit(nogil=True, _nrt=False, error_model="numpy", forceinline=True)(function)
    with suppress(RuntimeError):  # Neither the install folder nor the user's cache is writable.
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def scratch(length: int, dtype: DTypeLike) -> Array:
    """Like `np.empty`, from Arrow's pool, which reuses pages between batches where malloc faults them in anew."""
    return np.frombuffer(pa.allocate_buffer(int(length) * np.dtype(dtype).itemsize), dtype)


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `range(start, start + length)` for each pair."""
    offsets = offsets_of(lengths)
    return cast(Array, np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]))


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
