"""Compile loops with Numba, and keep its disk cache from ever serving stale or damaged code."""

import hashlib
import logging
import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import typeof_impl

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so reference counting is off: threads would contend for the counters.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "forceinline": True}
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rf"^from {__package__}\.([\w.]+) import".encode(), re.MULTILINE)
_FIRST_CALL = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile a loop that releases the GIL. Python and other kernels can both call it."""
    return cast(Function, _Kernel(function))


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._file = function, Path(function.__code__.co_filename)
        self._compiled: Any = None
        self._signatures = 0

    @cached_property
    def uncached(self) -> Any:
        return numba.njit(**_OPTIONS)(self._function)

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            with _FIRST_CALL:
                self._compiled = self._compiled or self._with_cache()
        try:
            result = self._compiled(*arguments)
        except OSError:  # The code was compiled, but there was no room to save it.
            result = self._compiled(*arguments)
        if self._signatures != len(self._compiled.overloads):
            self._signatures = len(self._compiled.overloads)
            if self._compiled.stats.cache_misses and self._compiled.stats.cache_path:
                self._seal(Path(self._compiled.stats.cache_path))
        return result

    def _with_cache(self) -> Any:
        # Numba names the cache files after the function, and itself watches only the function's own file.
        self._function.__qualname__ = f"{self._function.__name__}.{_digest_with_imports(self._file)}"
        try:
            compiled = numba.njit(cache=True, **_OPTIONS)(self._function)
            self._discard_unsound(Path(compiled.stats.cache_path))
        except (RuntimeError, OSError):  # No cache folder can be written.
            return self.uncached
        return compiled

    def _files(self, folder: Path) -> list[Path]:
        start = f"{self._file.stem}.{self._function.__name__}."
        names = os.listdir(folder)  # noqa: PTH208 (a glob would compile a pattern for each kernel)
        return [folder / name for name in names if name.startswith(start) and name.endswith((".nbi", ".nbc"))]

    def _seal(self, folder: Path) -> None:
        with suppress(OSError):
            for path in self._files(folder):
                _checksum_file(path).write_bytes(hashlib.sha256(path.read_bytes()).digest())

    def _discard_unsound(self, folder: Path) -> None:
        """Numba would run damaged machine code without noticing."""
        for path in self._files(folder):
            if self._function.__qualname__ not in path.name or not _is_intact(path):
                path.unlink(missing_ok=True)
                _checksum_file(path).unlink(missing_ok=True)


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _is_intact(path: Path) -> bool:
    try:
        return hashlib.sha256(path.read_bytes()).digest() == _checksum_file(path).read_bytes()
    except OSError:
        return False


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """A source file's digest, and our files that it imports. A package stands for all of its files."""
    source = file.read_bytes()
    return hashlib.sha256(source).digest(), [
        path for name in _IMPORT.findall(source) for path in _files_of(name.decode())
    ]


@cache
def _files_of(module: str) -> list[Path]:
    path = _PACKAGE.joinpath(*module.split("."))
    return sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


@cache
def _digest_with_imports(file: Path) -> str:
    """Covers every kernel, constant and type that the kernels of this file can use."""
    files, seen = [file], {file}
    for reached in files:
        files += [other for other in dict.fromkeys(_read(reached)[1]) if other not in seen]
        seen.update(_read(reached)[1])
    return hashlib.sha256(b"".join(_read(reached)[0] for reached in files)).hexdigest()[:16]


@typeof_impl.register(_Kernel)  # type: ignore[untyped-decorator]
def _inline_into_callers(value: _Kernel, context: Any) -> Any:
    return numba.typeof(value.uncached)


class _FirstRunNotice(numba.core.event.Listener):  # type: ignore[misc]
    has_spoken = False

    def on_start(self, event: Any) -> None:
        if not self.has_spoken and event.data["dispatcher"].__module__.startswith(__package__):
            self.has_spoken = True
            logging.getLogger(__package__).info("Compiling the loops that this job needs, once for this machine.")

    def on_end(self, event: Any) -> None:
        pass


numba.core.event.register("numba:compile", _FirstRunNotice())
