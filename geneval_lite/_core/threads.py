"""Run jobs on the threads that BLAS may use."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial

from threadpoolctl import ThreadpoolController

_SETTING = threading.Lock()  # held by whoever has changed BLAS's thread count and will restore it


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _thread_count() -> int:
    counts = [library.num_threads for library in _blas().lib_controllers]
    if counts:
        return min(counts)
    wanted = os.environ.get("OMP_NUM_THREADS", "")  # Apple's Accelerate cannot be asked
    return int(wanted) if wanted.isdigit() else os.cpu_count() or 1


@contextmanager
def borrowed_threads(most: int) -> Iterator[tuple[int, int]]:
    """Divide BLAS's threads among at most ``most`` workers: how many, and the threads of each.

    While one caller has them, any other gets a single worker and changes nothing.
    """
    if not _SETTING.acquire(blocking=False):
        yield 1, 1
        return
    try:
        threads = _thread_count()
        workers = max(min(threads, most), 1)
        with _blas().limit(limits=max(threads // workers, 1)):
            yield workers, threads // workers
    finally:
        _SETTING.release()


def in_parallel[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    """``map`` on the threads that BLAS may use, in order, a bounded number of jobs ahead.

    One product on each core beats each product on all cores, because the work between products
    (centring, adding norms) then runs in parallel too.
    """
    jobs = list(jobs)
    if len(jobs) > 1:
        with borrowed_threads(min(len(jobs), 16)) as (workers, each):
            if workers > 1:
                limit = partial(_blas().limit, limits=each)  # MKL keeps a count for each thread
                with ThreadPoolExecutor(workers, initializer=limit) as pool:
                    yield from map_ahead(pool, function, jobs, workers)
                return
    yield from map(function, jobs)


def map_ahead[Job, Result](
    pool: ThreadPoolExecutor, function: Callable[[Job], Result], jobs: Iterable[Job], most: int
) -> Iterator[Result]:
    """``pool.map``, but never more than ``most`` jobs ahead of its consumer."""
    ahead: deque[Future[Result]] = deque()
    for job in jobs:
        ahead.append(pool.submit(function, job))
        if len(ahead) > most:
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()
