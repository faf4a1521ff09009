import gc
from datetime import date

import numpy as np
import openpyxl
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from hydrogui.state.project import Project
from hydrogui.ui.main_window import MainWindow
from hydrogui.ui.theme import theme
from hydrogui.workers.runner import Runner


@pytest.fixture(autouse=True)
def _configure_like_app(qapp):
    if not theme.style_sheet:
        theme.apply("light")
    gc.disable()  # as in the app, so that no widget is destroyed outside the GUI thread
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture(autouse=True)
def _delete_saved_plants(tmp_path_factory):
    """A reused worker keeps the HYDROGUI_HOME of the test that started it, so later tests save their plants there."""
    for path in tmp_path_factory.getbasetemp().glob("home*/plants/*.toml"):
        path.unlink(missing_ok=True)


@pytest.fixture
def project():
    project = Project()
    yield project
    project.monitor.close()


@pytest.fixture
def create_tab(qtbot, project):
    """Return a function that shows one tab of `project` without a main window."""
    tabs = []

    def create(tab_class):
        tab = tab_class(project)
        tabs.append(tab)
        tab.setStyleSheet(theme.style_sheet)
        tab.resize(1340, 660)
        tab.show()
        return tab

    yield create
    for tab in tabs:
        for runner in tab.findChildren(Runner):
            runner.close()
        tab.close()
        tab.deleteLater()


@pytest.fixture
def set_dialog_answer(monkeypatch):
    """Return a function that sets the button, by name, that `QMessageBox.question` returns."""

    def set_answer(name):
        monkeypatch.setattr(QMessageBox, "question", lambda *args: QMessageBox.StandardButton[name])

    set_answer("Discard")
    return set_answer


@pytest.fixture
def dialog_warnings(monkeypatch):
    """The texts passed to `QMessageBox.warning`."""
    texts = []
    monkeypatch.setattr(QMessageBox, "warning", lambda parent, title, text: texts.append(text))
    return texts


@pytest.fixture
def window(qtbot, set_dialog_answer):
    window = MainWindow()
    window.show()
    yield window
    set_dialog_answer("Discard")
    window.document.runner.cancel()
    window.document.monitor.disconnect_source()
    window.close()
    window.deleteLater()


@pytest.fixture
def wait_until_idle(qtbot):
    """Return a function that waits until a widget has no running job."""

    def is_idle(widget):
        return not any(getattr(owner, "is_busy", False) for owner in [*widget.findChildren(Runner), widget])

    def wait(widget):
        qtbot.waitUntil(lambda: is_idle(widget), timeout=300_000)
        QApplication.processEvents()  # a tab created from the job's result may start a job when it is shown
        qtbot.waitUntil(lambda: is_idle(widget), timeout=300_000)

    return wait


@pytest.fixture
def set_dialog_paths(monkeypatch):
    """Return a function that sets the paths that file dialogs return."""

    def set_paths(*paths):
        monkeypatch.setattr("hydrogui.ui.widgets.file_dialogs._run_dialog", lambda *args: list(paths))

    return set_paths


@pytest.fixture
def workbook_path(tmp_path):
    """A workbook of two stations with 14 years from January 2000, and a third that is too short to model."""
    rng = np.random.default_rng(3)
    workbook = openpyxl.Workbook()
    workbook.active.append(["Month", "Upper (m³/s)", "Lower (m³/s)", "New (m³/s)"])
    anomaly = np.zeros(3)
    for month in range(168):
        anomaly = 0.85 * anomaly + 0.25 * rng.normal(size=3)
        flows = np.exp(3 + np.sin(month * np.pi / 6) + anomaly).round(2).tolist()
        workbook.active.append([date(2000 + month // 12, month % 12 + 1, 1), *flows[: 3 if month > 130 else 2]])
    workbook.save(tmp_path / "river.xlsx")
    return tmp_path / "river.xlsx"


@pytest.fixture
def loaded_window(window, workbook_path, wait_until_idle):
    """The main window with `workbook_path` open."""
    window.open_files([workbook_path])
    wait_until_idle(window)
    return window
