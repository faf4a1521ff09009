"""Drives the real window, in a process that has loaded none of the other benchmarks' libraries."""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path

lazy from PySide6.QtCore import QEventLoop, Qt, QTimer

from tests.benchmarks.measure import profile_subprocess
lazy from hydrogui.app import create_application, start_gui_thread_gc
lazy from hydrogui.self_test import wait_until_idle
lazy from hydrogui.ui.main_window import MainWindow
lazy from hydrogui.ui.widgets import file_dialogs


def run_scenario(scenario, *files, **environment):
    """Run `scenario(driver, *files)` in a new process; return its emitted results and its peak MB."""
    output, _elapsed, peak = profile_subprocess(
        ["-m", __name__, scenario.__module__, scenario.__name__, *files], **environment
    )
    return [json.loads(line) for line in output.splitlines() if line.startswith("[")], peak


def emit_result(*values):
    print(json.dumps(values))


class WindowDriver:
    def __init__(self):
        self.app, self.window = create_application(), MainWindow()
        self.window.show()
        self.app.processEvents()
        start_gui_thread_gc(self.window)
        self.window.warm_up()
        self.directory, self._dialog_result = Path(os.environ["HYDROGUI_HOME"]), None
        file_dialogs._run_dialog = lambda *arguments: [self._dialog_result]
        self._last_tick = self._max_stall = 0
        self._heartbeat_timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer, timeout=self._on_tick)
        self._heartbeat_timer.start()

    def _on_tick(self):
        now = time.perf_counter()
        self._max_stall, self._last_tick = max(self._max_stall, now - self._last_tick), now

    def pause(self, seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def run_step(self, title, action, *arguments):
        """Run `action` until the window is idle. With a title, emit it, the seconds and the longest stall in ms."""
        self._last_tick, self._max_stall = (start := time.perf_counter()), 0
        result = action(*arguments)
        wait_until_idle(self.window)
        elapsed = time.perf_counter() - start
        self.pause(0.2)  # include stalls in the painting that follows
        if title:
            emit_result(title, elapsed, 1000 * self._max_stall)
        return result

    def show_tab(self, key):
        return self.run_step(f"show the {key} tab", self.window.tabs.select_tab, key)

    def export_tab(self, tab, suffix):
        self._dialog_result = self.directory / f"out.{suffix}"
        self.run_step(f"export to .{suffix}", tab.export)

    def drag_slider(self, tab, slider, positions):
        """Return the latency in ms of each move of a slider on the Decompose tab."""
        loop, durations = QEventLoop(), []

        def quit_after_repaint():
            # Queued behind the repaint that the result requested.
            QTimer.singleShot(0, loop.quit)

        tab.runner.finished.connect(quit_after_repaint)
        slider.setSliderDown(True)
        for position in positions:
            start = time.perf_counter()
            slider.setValue(position)
            loop.exec()
            durations.append(1000 * (time.perf_counter() - start))
        slider.setSliderDown(False)
        tab.runner.finished.disconnect(quit_after_repaint)
        return durations

    def close(self):
        self.window.close_without_prompt()
        self.app.processEvents()


if __name__ == "__main__":
    module, name, *files = sys.argv[1:]
    driver = WindowDriver()
    getattr(import_module(module), name)(driver, *map(Path, files))
    driver.close()
