"""Each job through the real window: its duration, and the longest stall of the GUI thread."""

import tempfile
import time
from pathlib import Path

lazy from PySide6.QtWidgets import QTabWidget

from tests.benchmarks.driver import emit_result, run_scenario
from tests.benchmarks.measure import Measurement, profile_subprocess
lazy from hydrogui.ui.tab_container import TAB_TITLES
lazy from tests.benchmarks.inputs import PLANT_LOG_SIZES, STATION_FILE_SIZES, write_plant_files, write_station_file

MAX_STALL_MS = 50
# Everything that `hydrogui` does before it waits for the user.
STARTUP_SCRIPT = """
import os, sys
from PySide6.QtWidgets import QApplication
from hydrogui.__main__ import main
QApplication.exec = lambda app: os._exit(0)
main()
"""


def _measure_scenario(size, scenario, *files, **environment):
    steps, peak = run_scenario(scenario, *files, **environment)
    for title, elapsed, stall in steps:
        yield Measurement(f"{title}, {size} (GUI thread stalled {stall:.0f} ms)", elapsed, "s")
    yield Measurement("  longest stall of the GUI thread", max(step[2] for step in steps), "ms", at_most=MAX_STALL_MS)
    yield Measurement("  peak memory, workers included", peak, "MB")


def run_benchmark():
    yield Measurement(
        "start to the window shown",
        min(profile_subprocess(["-c", STARTUP_SCRIPT])[1] for _run in range(5)),
        "s",
        at_most=1,
    )
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        small_file = write_station_file(directory, "516 months")
        yield from _measure_scenario(
            "kernels not yet compiled", run_first_decomposition, small_file, NUMBA_CACHE_DIR=str(directory / "numba")
        )
        for size in STATION_FILE_SIZES:
            yield from _measure_scenario(size, run_runoff_workflow, write_station_file(directory, size))
        for size in PLANT_LOG_SIZES:
            yield from _measure_scenario(size, run_dosing_workflow, *write_plant_files(directory, size))
        ((cancel_ms,),), _peak = run_scenario(cancel_comparison, small_file)
        yield Measurement("cancel to the window idle", cancel_ms, "ms", at_most=200)


def _save_and_open(driver):
    document, path = driver.window.document, driver.directory / "work.hydrogui"
    driver.run_step("save", document.save, path)
    driver.run_step("open the project", document.open, path)
    for key in TAB_TITLES:
        _show_pages(driver, key)


def _show_pages(driver, key):
    tab = driver.run_step(f"show the saved {key} tab", driver.window.tabs.select_tab, key)
    for pages in tab.findChildren(QTabWidget):
        for index in range(pages.count()):
            if pages.isVisible() and pages.isTabVisible(index) and pages.isTabEnabled(index):
                driver.run_step(f"  its {pages.tabText(index)} page", pages.setCurrentIndex, index)


def run_first_decomposition(driver, station_file):
    driver.run_step("import", driver.window.open_files, [station_file])
    driver.run_step("CEEMDAN", driver.show_tab("decompose").settings_panel.method_selector.select_value, "ceemdan")


def run_runoff_workflow(driver, station_file):
    driver.pause(3)  # the time that a user takes to choose a file
    driver.run_step("import", driver.window.open_files, [station_file])
    tab = driver.show_tab("decompose")
    driver.run_step("suggest K and α", tab.suggest_parameters)
    driver.run_step("", lambda: tab.project.tuning.set(type(tab.project.tuning.value)()))
    for method in ("emd", "ceemdan"):
        driver.run_step(method.upper(), tab.settings_panel.method_selector.select_value, method)
    tab = driver.show_tab("compare")
    driver.run_step("compare", tab.run, True)
    driver.export_tab(tab, "xlsx")
    tab = driver.show_tab("forecast")
    driver.run_step("forecast, backtest and issue", tab.issue_all_forecasts)
    driver.export_tab(tab, "docx")
    _save_and_open(driver)


def run_dosing_workflow(driver, log, plant):
    driver.pause(3)
    tab = driver.show_tab("dosing")
    driver.run_step("import", tab.open_files, [log, plant])
    driver.run_step("train", tab.run)
    driver.export_tab(tab, "docx")
    tab = driver.show_tab("what_if")
    driver.run_step("what-if for another hour", tab.readings_form.shift_time, -1)
    _save_and_open(driver)


def cancel_comparison(driver, station_file):
    driver.run_step("", driver.window.open_files, [station_file])
    tab = driver.window.tabs.select_tab("compare")
    tab.run()
    driver.pause(0.5)
    start = time.perf_counter()
    tab.job_bar.cancel_button.click()
    driver.app.processEvents()
    assert not driver.window.tabs.is_busy
    emit_result(1000 * (time.perf_counter() - start))
