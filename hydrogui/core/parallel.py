"""The shared thread pool, for work that releases the GIL: numba kernels and LAPACK."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import nullcontext

lazy from threadpoolctl import threadpool_limits

from hydrogui.core.progress import NULL_PROGRESS, Progress

_REPORT_INTERVAL_SECONDS = 0.05
_thread_state = threading.local()


def count_cores() -> int:
    return os.process_cpu_count() or 1


def map_parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress = NULL_PROGRESS, message: str = ""
) -> list[Result]:
    """Apply `function` to each item on all cores, and return the results in order.

    BLAS is limited to one thread, so results do not depend on the core count. Nested calls run serially. No item
    starts after an exception or a cancellation; a long-running item should report progress itself, to stop sooner.
    """
    tasks = list(items)
    is_nested = getattr(_thread_state, "in_pool", False)
    thread_count = 1 if is_nested else min(count_cores(), len(tasks))
    with nullcontext() if is_nested else threadpool_limits(1, user_api="blas"):
        if thread_count > 1:
            return _map_in_pool(function, tasks, thread_count, progress, message)
        results: list[Result] = []
        for item in tasks:
            progress.report(len(results) / len(tasks), message)
            results.append(function(item))
        progress.report(1.0, message)
        return results


def _map_in_pool[Item, Result](
    function: Callable[[Item], Result], tasks: list[Item], thread_count: int, progress: Progress, message: str
) -> list[Result]:
    pool = ThreadPoolExecutor(thread_count, initializer=setattr, initargs=(_thread_state, "in_pool", True))
    try:
        progress.report(0.0, message)
        futures = [pool.submit(function, item) for item in tasks]
        pending = set(futures)
        while pending:
            finished, pending = wait(pending, _REPORT_INTERVAL_SECONDS, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            progress.report(1 - len(pending) / len(tasks), message)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
