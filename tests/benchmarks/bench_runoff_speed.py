"""Speed of comparisons, forecasts and reissues, through the commands and in a warm process like the window's."""

import os
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits
lazy from PyEMD import CEEMDAN
lazy from sklearn.kernel_ridge import KernelRidge
lazy from sklearn.model_selection import GridSearchCV

from hydrogui.core.runoff.evaluation.backtest import compare_models
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.models import lssvm
from hydrogui.core.runoff.settings import ComparisonSettings, ForecastSettings
from hydrogui.core.timeseries.station_record import StationRecord, StationSeries
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.stations.datasets import build_monthly_dataset
from tests.benchmarks.measure import (
    BenchmarkSkippedError,
    Measurement,
    measure_seconds,
    require_modules,
    use_temporary_home,
)
from tests.core.runoff.synthetic import START_MONTH, generate_flows


def _generate_record(month_count, station_count=1):
    return StationRecord(
        "synthetic",
        tuple(
            StationSeries(f"s{seed}", START_MONTH, generate_flows(month_count, seed)) for seed in range(station_count)
        ),
    )


def _time_command(directory, name, record, cores=None):
    write_dataset(directory / "in.csv", build_monthly_dataset(record.series))
    arguments = [sys.executable, "-m", "hydrogui", name, directory / "in.csv", "-o", directory / "out.csv"]
    set_affinity = cores and partial(os.sched_setaffinity, 0, cores)
    return measure_seconds(
        partial(subprocess.run, arguments, check=True, capture_output=True, preexec_fn=set_affinity), 1
    )


def _time_uncached_command(name, record, cores=None):
    with use_temporary_home() as directory:
        return _time_command(directory, name, record, cores)


def _measure_comparison():
    seconds = min(_time_uncached_command("compare", _generate_record(516)) for _ in range(3))
    yield Measurement("compare command, four models, 516 months, 120 tested", seconds, "s", at_most=10)
    baseline = 480 * measure_seconds(partial(CEEMDAN(100, parallel=False, seed=0), generate_flows(240)), 3)
    yield Measurement("  against PyEMD's CEEMDAN, 480 times on 240 months", baseline / seconds, "×", at_least=50)
    for month_count in (516, 5000):
        for protocol in ("past-only", "published"):
            job = partial(compare_models, _generate_record(month_count), ComparisonSettings(protocol=protocol))
            with use_temporary_home():
                yield Measurement(f"compare in Python, {protocol}, {month_count} months", measure_seconds(job, 1), "s")
        with use_temporary_home():
            tracemalloc.start()
            compare_models(_generate_record(month_count))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        yield Measurement("  peak memory, past-only", peak / 2**20, "MB")


def _measure_grid_search():
    flows = generate_flows(504)
    samples = np.lib.stride_tricks.sliding_window_view((flows - flows.mean()) / flows.std(), 13)
    inputs, target = samples[:, :-1].copy(), samples[:, -1].copy()
    widths, gammas = np.geomspace(1, 32, 10), np.geomspace(0.1, 1e6, 10)
    # Kernel ridge is the LSSVM without its bias term, and the fastest equivalent in scikit-learn.
    baseline = GridSearchCV(KernelRidge(kernel="rbf"), {"gamma": 0.5 / widths**2, "alpha": 1 / gammas}, cv=5)
    with threadpool_limits(1):
        seconds = measure_seconds(partial(lssvm.select_hyperparameters, inputs, target, widths, gammas))
        baseline_seconds = measure_seconds(partial(baseline.fit, inputs, target), 2)
    yield Measurement("LSSVM search, 492 rows, 10 × 10 grid", 1000 * seconds, "ms")
    yield Measurement("  against 5-fold GridSearchCV, one core each", baseline_seconds / seconds, "×", at_least=10)


def _measure_parallel_speedup():
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if len(cores) < 2:
        raise BenchmarkSkippedError("timing a batch needs two cores that a process can be pinned to")
    for name in ("compare", "forecast"):
        runs = [
            [_time_uncached_command(name, _generate_record(516, 12), cores[:count]) for count in (1, 2)]
            for _ in range(3)
        ]
        one_core_seconds, two_core_seconds = np.min(runs, axis=0)
        yield Measurement(f"{name} command, 12 stations of 516 months, two cores", two_core_seconds, "s")
        yield Measurement("  against one core", one_core_seconds / two_core_seconds, "×", at_least=1.7)


def _time_window_job(_directory, _name, record):
    start = time.perf_counter()
    forecast_stations(record, ForecastSettings(include_backtest=True))
    return time.perf_counter() - start


def _measure_reissue():
    jobs = {"the window's job": _time_window_job, "the command": _time_command}
    for job_name, month_count, station_count in (
        ("the window's job", 516, 1),
        *(("the command", 960, count) for count in (1, 4, 12)),
    ):
        with use_temporary_home() as directory:
            first_seconds, *reissue_seconds = (
                jobs[job_name](directory, "forecast", _generate_record(month_count + added_months, station_count))
                for added_months in (-1, 0, 1)
            )
        yield Measurement(f"first forecast, {job_name}, {station_count} × {month_count} months", first_seconds, "s")
        yield Measurement(
            "  reissued after one new month, faster by", first_seconds / min(reissue_seconds), "×", at_least=5
        )


def run_benchmark():
    with use_temporary_home():
        forecast_stations(_generate_record(120))  # compiles the kernels
    require_modules("PyEMD", "sklearn")
    yield from _measure_comparison()
    yield from _measure_grid_search()
    yield from _measure_reissue()
    yield from _measure_parallel_speedup()
