"""Measurement utilities. A benchmark is a module `bench_*.py` whose `run_benchmark()` yields `Measurement`s."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
lazy from unittest import mock

import psutil

SHARED_DATA_DIRECTORY = Path(__file__).resolve().parents[3] / "shared" / "data"


@dataclass(frozen=True)
class Measurement:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_out_of_bounds(self):
        is_too_low = self.at_least is not None and self.value < self.at_least
        return is_too_low or (self.at_most is not None and self.value > self.at_most)


class BenchmarkSkippedError(Exception):
    """A benchmark's prerequisite, named in the message, is missing."""


def require_shared_data():
    if not SHARED_DATA_DIRECTORY.is_dir():
        raise BenchmarkSkippedError("the real records at ../shared/data are absent")
    return SHARED_DATA_DIRECTORY


def require_modules(*names):
    if missing := [name for name in names if find_spec(name) is None]:
        raise BenchmarkSkippedError(f"not installed: {', '.join(missing)}")


@contextmanager
def use_temporary_home():
    """Yield a temporary directory that is also HYDROGUI_HOME, so that the cache starts empty."""
    with tempfile.TemporaryDirectory() as directory, mock.patch.dict(os.environ, HYDROGUI_HOME=directory):
        yield Path(directory)


def measure_seconds(function, repeats=5):
    """Return the minimum duration of `repeats` calls, which is the least affected by other load."""
    durations = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return min(durations)


def measure_memory_mb(process):
    """Return the resident memory of a `psutil.Process` and its descendants."""
    total = 0
    with suppress(psutil.Error):  # a process has just exited
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total / 2**20


def profile_subprocess(arguments, **environment):
    """Run Python with an empty HYDROGUI_HOME; return its output, its duration in seconds and its peak MB."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        child_environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "HYDROGUI_HOME": home, **environment}
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, stderr=subprocess.STDOUT, env=child_environment
        )
        while process.poll() is None:
            peak = max(peak, measure_memory_mb(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        elapsed = time.perf_counter() - start
        output.seek(0)
        if process.returncode:
            raise RuntimeError(output.read())
        return output.read(), elapsed, peak
