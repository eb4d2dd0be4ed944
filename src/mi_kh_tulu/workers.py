"""Where jobs run: on this machine's threads, or on a Dask cluster."""

import os
import pickle
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from mi_kh_tulu.errors import InputError, import_extra

Result = TypeVar("Result")

CONNECT_SECONDS = 10

_thread = threading.local()


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Any]
    """Starts `method(shared, *arguments)`, and returns its future. A cluster is sent `shared` only once."""
    count: int
    cluster: Any = None

    def map(self, method: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, Result]]:
        """Each job's first item and result, in order. Jobs are drawn only as workers free up, so memory stays flat."""
        running: deque[tuple[Any, Any]] = deque()
        for job in jobs:
            running.append((job[0], self.submit(method, *job)))
            if len(running) >= 2 * self.count:
                first, future = running.popleft()
                yield first, future.result()
        for first, future in running:
            yield first, future.result()

    def agree(self, look: Callable[..., Any], *arguments: Any) -> bool:
        """Whether every worker sees what this process sees."""
        if self.cluster is None:
            return True
        here = look(*arguments)
        return all(there == here for there in self.cluster.run(look, *arguments, on_error="return").values())


def stop_if_cancelled() -> None:
    """For a long job to call now and then, because nothing can interrupt a thread from outside."""
    if hasattr(_thread, "cancelled") and _thread.cancelled.is_set():
        raise CancelledError


@contextmanager
def workers(shared: Any, scheduler: str | None = None) -> Iterator[Workers]:
    with _threads(shared) if scheduler is None else _cluster(shared, scheduler) as pool:
        yield pool


@contextmanager
def _threads(shared: Any) -> Iterator[Workers]:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=lambda: setattr(_thread, "cancelled", cancelled))
    try:
        yield Workers(lambda method, *arguments: pool.submit(method, shared, *arguments), count)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(shared: Any, scheduler: str) -> Iterator[Workers]:
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
    except (OSError, ValueError, distributed.exceptions.WorkerStartTimeoutError) as error:
        raise InputError(f"no Dask scheduler with workers at {scheduler}: {error}") from error

    def submit(method: Callable[..., Any], *arguments: Any) -> Any:
        return client.submit(_run, method, on_workers, pickle.dumps(arguments), pure=False)

    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # A task rather than scattered data, so that Dask can make it again if its worker dies.
        on_workers = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        try:
            yield Workers(submit, sum(client.nthreads().values()), client)
        except distributed.KilledWorker as error:
            raise InputError(f"several workers died on the same job, perhaps for want of memory: {error}") from error


def _run(method: Callable[..., Result], shared: Any, arguments: bytes) -> Result:
    """The arguments travel as bytes, which Dask does not search for tasks."""
    return method(shared, *pickle.loads(arguments))
