"""`hydrogui self-test`: a smoke test of every feature, run through the main window on Qt's offscreen platform."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
lazy from PySide6.QtCore import QEventLoop, QLoggingCategory, QTimer

from hydrogui import cli
from hydrogui.app import create_application, start_gui_thread_gc
from hydrogui.cli.terminal import print_line
from hydrogui.core.i18n import N_, _
lazy from hydrogui.core.dosing import simulate_sample
lazy from hydrogui.core.dosing.live_plant import LivePlant
lazy from hydrogui.core.sources import LiveFeed, SqlSettings, check_source, ensure_client_certificate, load_drivers
lazy from hydrogui.storage.plant_file import write_plant
lazy from hydrogui.ui.main_window import MainWindow
lazy from hydrogui.workers.runner import Runner

_STEP_TIMEOUT_SECONDS = 600  # a step may include compiling the kernels on a slow machine


def _check_result(condition: object) -> None:
    if not condition:
        raise AssertionError(_("The result is missing or wrong."))


def wait_until_idle(window: MainWindow) -> None:
    """Run the event loop until `window` has no running job. Raises the error of a job that fails."""
    loop, errors, deadline = QEventLoop(), list[Exception](), time.monotonic() + _STEP_TIMEOUT_SECONDS
    runners = window.findChildren(Runner)
    for runner in runners:
        runner.failed.connect(errors.append)

    def poll_window() -> None:
        if time.monotonic() > deadline:
            errors.append(TimeoutError(_("The step timed out after {count} s.").format(count=_STEP_TIMEOUT_SECONDS)))
        if errors or not window.is_busy:
            loop.quit()

    timer = QTimer(loop, interval=10)
    timer.timeout.connect(poll_window)
    timer.start()
    loop.exec()
    timer.stop()
    for runner in set(runners).intersection(window.findChildren(Runner)):
        runner.failed.disconnect(errors.append)
    if errors:
        raise errors[0]


def _run_commands(directory: Path) -> None:
    """Cover what the GUI steps do not: text files, the reference engine, model files and both report formats."""
    rows = (f"{1990 + i // 12}年{i % 12 + 1}月,{30 + 20 * np.sin(i / 1.91) + i % 7:.1f}" for i in range(144))
    river, log, plant, model = (str(directory / name) for name in ("河流.csv", "log.csv", "plant.toml", "plant.hgdose"))
    Path(river).write_text("\n".join(["月份,平均流量", *rows]), encoding="gbk")
    write_plant(Path(plant), simulate_sample()[1])
    for *arguments, output in (
        ("decompose", river, "--engine", "reference", "modes.xlsx"),
        ("decompose", river, "--engine", "reference", "--method", "emd", "modes.csv"),
        ("forecast", river, "--models", "lssvm", "bulletin.docx"),
        ("verify", str(directory / "self-test.hydrogui"), "verification.xlsx"),
        ("study", river, "--trials", "2", "--no-sensitivity", "--figure-width", "85", "study"),
        ("dosing", "convert", log),
        ("dosing", "train", log, "--plant", plant, "--epochs", "1", model),
        ("dosing", "advise", model, log, "advice.csv"),
    ):
        with redirect_stdout(StringIO()):
            _check_result(cli.main([*arguments, "-o", str(directory / output)]) == 0)
        _check_result((directory / ("study/study.docx" if output == "study" else output)).stat().st_size)


def _read_live_sources(directory: Path) -> None:
    """Serve and read the simulated plant on loopback, and load what secure connections and historians need."""
    for protocol in ("opcua", "modbus"):
        with LivePlant(protocol, history_hours=1) as server:
            layout, store_path = server.plant.to_log_layout(), directory / f"{protocol}.sqlite"
            with LiveFeed(server.settings, layout, store_path=store_path) as feed:
                _check_result(feed.poll(server.get_time()).is_connected and len(feed.build_log()))
    settings = SqlSettings(url=f"sqlite:///{store_path.as_posix()}", table="samples", time="time", timezone="UTC")
    _check_result(check_source(replace(settings, tags={"value": "value"})).readings)
    _check_result(load_drivers() and ensure_client_certificate())


def _run_steps(window: MainWindow, directory: Path) -> Iterator[str]:
    """Yield the name of each step after it passes."""
    project = window.document.project

    def show_tab(key: str, command: str = "") -> Any:
        tab = window.tabs.select_tab(key)
        if command:
            getattr(tab, command)()
        wait_until_idle(window)
        window.grab()  # exercises the paint code
        return tab

    show_tab("data", "open_sample")
    _check_result(len(project.stations) == 4)
    yield N_("Open the sample")
    for method in ("emd", "ceemdan", "vmd"):
        project.tuning.update(settings=replace(project.tuning.value.settings, method=method))
        result, series = show_tab("decompose").result.decomposition, project.selected_series
        _check_result(result.settings.method == method)
        _check_result(series and np.allclose(result.modes.sum(axis=0) + result.residual, series.values))
    yield N_("Decompose by VMD, EMD and CEEMDAN")
    _check_result(len(show_tab("compare", "run").results_view.scores_view.table.rows) == 6)
    yield N_("Compare the models")
    deciles = show_tab("forecast", "run").selected_forecast.deciles
    _check_result(deciles.shape == (12, 9) and (np.diff(deciles, prepend=0) >= 0).all())
    show_tab("forecast", "issue_forecast")
    _check_result(project.forecast.value.issues)
    yield N_("Forecast twelve months")
    show_tab("dosing", "open_sample")
    project.dosing.update(settings=replace(project.dosing.value.settings, epochs=2))
    show_tab("dosing", "run")
    _check_result(project.dosing.value.active_model)
    yield N_("Train a dosing model")
    dose = show_tab("what_if").dose_explorer.dose
    _check_result(dose > 0)
    yield N_("Ask what-if")
    window.document.save(directory / "self-test.hydrogui")
    wait_until_idle(window)
    window.document.open(directory / "self-test.hydrogui")
    wait_until_idle(window)
    _check_result(window.document.project is not project and show_tab("what_if").dose_explorer.dose == dose)
    _check_result(np.array_equal(show_tab("forecast").selected_forecast.deciles, deciles))
    yield N_("Save and reopen the project")
    window.tabs.current_tab.export_runner.run(_run_commands, directory)
    wait_until_idle(window)
    yield N_("Run the commands and write reports")
    window.tabs.current_tab.export_runner.run(_read_live_sources, directory)
    wait_until_idle(window)
    yield N_("Live sources")


def main() -> int:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["HYDROGUI_HOME"] = home
        app = create_application()
        QLoggingCategory.setFilterRules("default.warning=false")  # the offscreen platform warns on every resize
        errors: list[BaseException] = []
        sys.excepthook = lambda error_type, error, traceback: errors.append(error)
        window = MainWindow()
        start_gui_thread_gc(app)
        window.show()
        try:
            for step in _run_steps(window, Path(home)):
                if errors:
                    break
                print_line(_("Passed: {step}").format(step=_(step)), sys.stdout)
        except Exception as error:
            errors.append(error)
        window.close_without_prompt()
        app.processEvents()
    if errors:
        sys.__excepthook__(type(errors[0]), errors[0], errors[0].__traceback__)
    print_line(_("The self-test failed.") if errors else _("The self-test passed."), sys.stdout)
    return 1 if errors else 0
