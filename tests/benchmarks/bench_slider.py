"""Latency from a slider move on the Decompose tab to both plots repainted, and memory growth over an hour's use."""

import tempfile
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.driver import emit_result, run_scenario
from tests.benchmarks.measure import Measurement, measure_memory_mb
lazy from tests.benchmarks.inputs import write_station_file

ALPHA_POSITIONS, MODE_POSITIONS = [*range(40, 100), *range(100, 40, -1)], [8, 7, 6, 7]


def run_benchmark():
    with tempfile.TemporaryDirectory() as directory:
        station_file = write_station_file(Path(directory), "516 months")
        ((alpha_median, alpha_p95, modes_p95),), _peak = run_scenario(drag_sliders, station_file)
        yield Measurement("α slider to repainted plots, 516 months, K = 8: median", alpha_median, "ms")
        yield Measurement("  95th percentile", alpha_p95, "ms", at_most=16)
        yield Measurement("K slider between 7 and 9: 95th percentile", modes_p95, "ms", at_most=16)
        (memory_mb,), _peak = run_scenario(simulate_one_hour, station_file)
    early, late = np.median(memory_mb[10:20]), np.median(memory_mb[-10:])
    yield Measurement("memory in use after 15 of 60 rounds, workers included", early, "MB")
    yield Measurement("  gained by the last ten rounds", late - early, "MB", at_most=20)


def _show_decompose_tab(driver):
    return driver.run_step("", driver.window.tabs.select_tab, "decompose")


def drag_sliders(driver, station_file):
    driver.run_step("", driver.window.open_files, [station_file])
    tab = _show_decompose_tab(driver)
    driver.drag_slider(tab, tab.settings_panel.alpha_input.slider, ALPHA_POSITIONS)
    alpha_times = driver.drag_slider(tab, tab.settings_panel.alpha_input.slider, ALPHA_POSITIONS * 3)
    modes_times = driver.drag_slider(tab, tab.settings_panel.mode_count_input.slider, MODE_POSITIONS * 50)
    emit_result(*np.percentile(alpha_times, [50, 95]), np.percentile(modes_times, 95))


def simulate_one_hour(driver, station_file):
    """Run 60 rounds of 600 slider moves, then a comparison and a forecast with an uncached α."""
    driver.run_step("", driver.window.open_files, [station_file])
    memory_mb = []
    for minute in range(60):
        tab = _show_decompose_tab(driver)
        driver.drag_slider(tab, tab.settings_panel.mode_count_input.slider, MODE_POSITIONS * 30)
        driver.drag_slider(tab, tab.settings_panel.alpha_input.slider, [*ALPHA_POSITIONS * 4, 42 + minute])
        for key in ("compare", "forecast"):
            driver.run_step("", driver.window.tabs.select_tab(key).run)
        memory_mb.append(measure_memory_mb(psutil.Process()))
    emit_result(*memory_mb)
