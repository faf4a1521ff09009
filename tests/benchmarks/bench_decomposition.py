"""Speed of each decomposition against other implementations, and of a backtest's sliding windows."""

import tracemalloc
from functools import partial

import numpy as np
lazy import fast_vmdpy
lazy import vmdpy
lazy from PyEMD import CEEMDAN, EMD

from hydrogui.core.decomposition import ceemdan, emd, suggest, vmd, window_ends
from hydrogui.core.decomposition.settings import DecompositionSettings
from tests.benchmarks.measure import Measurement, measure_seconds, require_modules


def generate_flows(month_count):
    """Return a seasonal, autocorrelated, skewed series."""
    shocks = np.random.default_rng(month_count).normal(size=month_count)
    anomalies = np.convolve(shocks, 0.6 ** np.arange(24))[:month_count]
    return 50 * np.exp(0.8 * np.sin(2 * np.pi * np.arange(month_count) / 12) + 0.5 * anomalies)


def _measure_vmd(size):
    # vmdpy always runs 499 iterations at zero tolerance, and keeps them all: 2 GB at 15,000 points.
    flows = generate_flows(size)
    run_vmd = partial(vmd, flows, tol=0, max_iterations=499)
    seconds = measure_seconds(run_vmd, 20)
    yield Measurement(f"VMD, {size} points, K = 8, 499 iterations", 1000 * seconds, "ms")
    run_fast_vmdpy = partial(fast_vmdpy.VMD, flows, 2000, 0, 8, False, 1, 0, use_numba=True)
    yield Measurement("  against fast-vmdpy with numba", measure_seconds(run_fast_vmdpy, 2) / seconds, "×", at_least=50)
    run_vmdpy = partial(vmdpy.VMD, flows, 2000, 0, 8, False, 1, 0)
    yield Measurement(
        "  against vmdpy", measure_seconds(run_vmdpy, 2 if size < 5000 else 1) / seconds, "×", at_least=100
    )

    # A real run is short, so the transforms and checks around the iterations weigh more.
    iterations = len(fast_vmdpy.VMD(flows, 2000, 0, 8, False, 1, 1e-7)[2])
    seconds = measure_seconds(partial(vmd, flows, tol=0, max_iterations=iterations), 20)
    baseline = measure_seconds(partial(fast_vmdpy.VMD, flows, 2000, 0, 8, False, 1, 1e-7, use_numba=True), 3)
    yield Measurement(
        f"  against fast-vmdpy run to convergence ({iterations} iterations)", baseline / seconds, "×", at_least=50
    )

    tracemalloc.start()
    run_vmd()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Measurement("  peak memory over the size of the modes", peak / (8 * size * 8), "×", at_most=5)


def _measure_emd_and_ceemdan(size):
    flows = generate_flows(size)
    seconds = measure_seconds(partial(emd, flows), 20)
    yield Measurement(f"EMD, {size} points", 1000 * seconds, "ms")
    yield Measurement("  against PyEMD", measure_seconds(partial(EMD().emd, flows)) / seconds, "×", at_least=40)
    seconds = measure_seconds(partial(ceemdan, flows), 3)
    yield Measurement(f"CEEMDAN, {size} points, 100 trials", 1000 * seconds, "ms")
    baseline = CEEMDAN(100, 0.2, parallel=False, seed=0)
    yield Measurement(
        "  against PyEMD, one core each", measure_seconds(partial(baseline, flows), 1) / seconds, "×", at_least=40
    )


def run_benchmark():
    require_modules("fast_vmdpy")
    for size in (516, 1500, 15_000):
        yield from _measure_vmd(size)
    for size in (516, 1500):
        yield from _measure_emd_and_ceemdan(size)
    for method in (emd, ceemdan):
        yield Measurement(
            f"{method.__name__.upper()}, 5000 points",
            1000 * measure_seconds(partial(method, generate_flows(5000)), 2),
            "ms",
        )
    for size in (516, 5000):
        yield Measurement(
            f"suggest K and α, {size} months", 1000 * measure_seconds(partial(suggest, generate_flows(size)), 3), "ms"
        )
    anomalies = np.log(generate_flows(516)) - np.log(50)
    for method in ("vmd", "emd", "ceemdan"):
        decompose_windows = partial(window_ends, anomalies, DecompositionSettings(method, 6), range(36, 516), tail=3)
        yield Measurement(
            f"480 windows of up to 240 months, {method.upper()}", 1000 * measure_seconds(decompose_windows, 3), "ms"
        )
