import threading
import time

import numpy  # noqa: F401  (loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from hydrogui.core import parallel
from hydrogui.core.errors import CancelledError
from hydrogui.core.parallel import map_parallel


@pytest.fixture(params=[1, 3], autouse=True)
def _set_core_count(request, monkeypatch):
    monkeypatch.setattr(parallel, "count_cores", lambda: request.param)


class ProgressRecorder:
    def __init__(self, cancel_above=1):
        self.fractions, self.cancel_above = [], cancel_above

    def report(self, fraction, message=""):
        self.fractions.append(fraction)
        if fraction > self.cancel_above:
            raise CancelledError


def test_results_are_ordered_and_progress_is_monotonic():
    recorder = ProgressRecorder()
    assert map_parallel(lambda n: time.sleep((5 - n) / 500) or n * n, range(5), recorder) == [0, 1, 4, 9, 16]
    assert recorder.fractions == sorted(recorder.fractions)
    assert recorder.fractions[-1] == 1
    assert map_parallel(abs, []) == []


def test_cancellation_skips_pending_items():
    started = []
    with pytest.raises(CancelledError):
        map_parallel(lambda n: started.append(n) or time.sleep(0.01), range(2000), ProgressRecorder(cancel_above=0))
    assert len(started) < 2000


def test_exception_propagates():
    with pytest.raises(ZeroDivisionError):
        map_parallel(lambda n: 1 / n, [2, 1, 0, 3])


def test_nested_map_runs_on_the_calling_thread():
    def is_single_threaded(item):
        return set(map_parallel(lambda inner: threading.get_ident(), range(4))) == {threading.get_ident()}

    assert all(map_parallel(is_single_threaded, range(3)))


def test_blas_thread_limit_is_set_and_restored():
    def get_blas_thread_counts(item=None):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, user_api="blas"):
        before = get_blas_thread_counts()
        assert all(during <= {1} for during in map_parallel(get_blas_thread_counts, range(2)))
        assert get_blas_thread_counts() == before
