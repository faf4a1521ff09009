"""Latency of the What-if tab on the sample: redrawing for a slider move, and advising for another hour."""

import os
import statistics
import time

lazy from PySide6.QtCore import QEventLoop
lazy from PySide6.QtWidgets import QApplication

from tests.benchmarks.measure import Measurement
lazy from hydrogui.app import create_application
lazy from hydrogui.core.dosing.settings import TrainingSettings
lazy from hydrogui.core.dosing.simulator import simulate_sample
lazy from hydrogui.core.dosing.training import train_model
lazy from hydrogui.state.project import Project
lazy from hydrogui.storage.dosing_state import DosingState
lazy from hydrogui.ui.tabs.what_if import WhatIfTab
lazy from hydrogui.ui.theme import theme


def run_benchmark():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, project, (log, plant) = QApplication.instance() or create_application(), Project(), simulate_sample()
    project.dosing.set(DosingState(log, plant).with_model(train_model(log, plant, TrainingSettings(epochs=2))))
    tab = WhatIfTab(project)
    tab.setStyleSheet(theme.style_sheet)
    tab.resize(1366, 640)

    def measure_milliseconds(action, *arguments):
        """Time `action` until its result is painted."""
        start = time.perf_counter()
        action(*arguments)
        while tab.advice_runner.is_busy:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for _iteration in range(3):  # a chart is laid out in one event loop iteration and painted in the next
            app.processEvents()
        return 1000 * (time.perf_counter() - start)

    measure_milliseconds(tab.show)
    advice_times = [measure_milliseconds(tab.readings_form.shift_time, -1) for _step in range(20)]
    move_times = [
        measure_milliseconds(tab.dose_explorer.slider.setValue, position)
        for position in range(tab.dose_explorer.slider.maximum())
    ]
    tab.advice_runner.close()
    tab.close()
    yield Measurement("Three curves redrawn for a slider move, median", statistics.median(move_times), "ms", at_most=30)
    yield Measurement("  95th percentile", statistics.quantiles(move_times, n=20)[-1], "ms", at_most=30)
    yield Measurement("New advice and curves for another hour, median", statistics.median(advice_times), "ms")
