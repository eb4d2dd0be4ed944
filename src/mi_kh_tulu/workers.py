"""Where batches are scanned: on this machine's threads, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from mi_kh_tulu.errors import InputError, import_extra

Result = TypeVar("Result")

# One thread reads, and cannot feed more than this; each further thread would only hold memory.
MOST_THREADS = 6
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Any]
    index: Any
    count: int

    def map(self, method: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, Result]]:
        """Each job's batch and result, in order. Jobs are drawn only as workers free up, so memory stays flat."""
        running: deque[tuple[Any, Any]] = deque()
        for job in jobs:
            running.append((job[0], self.submit(method, self.index, *job)))
            if len(running) > self.count + 1:
                batch, future = running.popleft()
                yield batch, future.result()
        for batch, future in running:
            yield batch, future.result()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(index: Any, scheduler: str | None = None) -> Iterator[Workers]:
    if scheduler is None:
        count = min(_cores(), MOST_THREADS)
        pool = ThreadPoolExecutor(count)
        try:
            yield Workers(pool.submit, index, count)
        finally:
            pool.shutdown(cancel_futures=True)
        return
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
    except (OSError, ValueError, distributed.exceptions.WorkerStartTimeoutError) as error:
        raise InputError(f"no Dask scheduler with workers at {scheduler}: {error}") from error

    def submit(function: Callable[..., Any], *arguments: Any) -> Any:
        return client.submit(function, *arguments, pure=False)

    with client:
        # A task rather than scattered data, so that Dask can build it again if its worker dies.
        shared = submit(type(index), index.evaluation, index.policy)
        yield Workers(submit, shared, 2 * sum(client.nthreads().values()))
