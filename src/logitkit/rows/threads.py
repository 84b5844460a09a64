"""Running independent tasks on every core, with results in a fixed order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Beyond this, threads wait for the GIL and for memory more than they work.
MOST_THREADS = 8

_here = threading.local()


def n_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """`map`, in parallel. Few tasks run ahead, so memory stays small and Ctrl-C is prompt."""
    if getattr(_here, "is_worker", False):
        yield from map(work, while_wanted(tasks))
        return
    abandoned = threading.Event()

    def run(task: Task) -> Result:
        _here.abandoned = abandoned
        return work(task)

    pool, ahead = _pool(os.getpid()), 2 * n_threads()
    running: deque[Future[Result]] = deque()
    with single_threaded_blas():
        try:
            for task in tasks:
                running.append(pool.submit(run, task))
                if len(running) > ahead:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            abandoned.set()
            for future in running:
                future.cancel()


def while_wanted(steps: Iterable[Task]) -> Iterator[Task]:
    """The steps of a thread's task, which ends early once nobody waits for it, as after Ctrl-C."""
    for step in steps:
        if getattr(_here, "is_worker", False) and _here.abandoned.is_set():
            raise CancelledError
        yield step


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits no threads."""
    return ThreadPoolExecutor(n_threads(), "logitkit", setattr, (_here, "is_worker", True))


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 (brings a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Limit:
    """The BLAS limit is global, so its first holder sets it and its last one lifts it."""

    lock = threading.Lock()
    holders = 0
    limiter: Any = None


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS's threads from competing with ours."""
    with _Limit.lock:
        if not _Limit.holders:
            _Limit.limiter = _blas().limit(limits=1)
        _Limit.holders += 1
    try:
        yield
    finally:
        with _Limit.lock:
            _Limit.holders -= 1
            if not _Limit.holders:
                _Limit.limiter.restore_original_limits()
