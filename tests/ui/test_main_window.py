import subprocess
import sys
import weakref

import pytest
from PySide6.QtCore import QEvent, QMimeData, QObject, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from hydrogui import app
from hydrogui.state.autosave import find_orphaned_autosave
from hydrogui.storage.project_file import load_project
from hydrogui.ui import exception_hook
from hydrogui.ui.main_window import MainWindow
from hydrogui.ui.tab import Tab
from hydrogui.ui.tab_container import TAB_TITLES


def list_station_names(window):
    return [station.name for station in window.document.project.stations]


def test_dropped_file_opens(window, workbook_path, qtbot):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(workbook_path)])
    buttons_and_modifiers = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime_data, *buttons_and_modifiers))
    qtbot.waitUntil(lambda: list_station_names(window) == ["Upper", "Lower", "New"], timeout=60_000)


def test_project_opens_without_source_file(loaded_window, workbook_path, wait_until_idle, set_dialog_paths, tmp_path):
    assert loaded_window.isWindowModified()
    set_dialog_paths(tmp_path / "华县.hydrogui")
    loaded_window.save_project()
    wait_until_idle(loaded_window)
    assert not loaded_window.isWindowModified()
    workbook_path.unlink()
    loaded_window.create_project()
    assert list_station_names(loaded_window) == []
    loaded_window.open_files([tmp_path / "华县.hydrogui"])
    wait_until_idle(loaded_window)
    assert list_station_names(loaded_window) == ["Upper", "Lower", "New"]


def test_selecting_station_does_not_modify_project(loaded_window):
    loaded_window.document.mark_saved()
    loaded_window.document.project.selected_station.set("Lower")
    assert not loaded_window.isWindowModified()


def test_replaced_project_is_released(loaded_window, wait_until_idle, qtbot):
    for key in TAB_TITLES:
        loaded_window.tabs.select_tab(key)
        wait_until_idle(loaded_window)
    series = weakref.ref(loaded_window.document.project.selected_series)
    loaded_window.create_project()
    qtbot.waitUntil(lambda: series() is None)
    assert list_station_names(loaded_window) == []


def test_window_repaints_after_tab_or_project_change(loaded_window, qtbot):
    class PaintSpy(QObject):
        painted = False

        def eventFilter(self, watched, event):
            self.painted |= event.type() == QEvent.Type.Paint
            return False

    def wait_until_painted():
        spy = PaintSpy()
        loaded_window.tabs.current_tab.installEventFilter(spy)
        qtbot.waitUntil(lambda: spy.painted)

    for key in (*TAB_TITLES, "data"):
        loaded_window.update()  # a request dropped while updates are disabled must be posted new_window
        loaded_window.tabs.select_tab(key)
        wait_until_painted()
    loaded_window.create_project()
    wait_until_painted()


def test_corrupt_project_file_keeps_current_project(loaded_window, wait_until_idle, tmp_path):
    (tmp_path / "bad.hydrogui").write_bytes(b"PK\x03\x04 and no more")
    loaded_window.open_files([tmp_path / "bad.hydrogui"])
    wait_until_idle(loaded_window)
    assert "damaged" in loaded_window.notice.text()
    assert list_station_names(loaded_window)
    assert loaded_window.isWindowModified()


def test_close_prompts_and_waits_for_successful_save(
    loaded_window, set_dialog_answer, wait_until_idle, set_dialog_paths, tmp_path, qtbot
):
    set_dialog_answer("Cancel")
    assert not loaded_window.close()
    set_dialog_answer("Save")
    set_dialog_paths(tmp_path / "missing" / "work.hydrogui")
    loaded_window.close()
    wait_until_idle(loaded_window)
    assert loaded_window.isVisible()
    assert "could not be written" in loaded_window.notice.text()
    set_dialog_paths(tmp_path / "work.hydrogui")
    loaded_window.close()
    qtbot.waitUntil(lambda: not loaded_window.isVisible(), timeout=60_000)
    assert load_project(tmp_path / "work.hydrogui").station_data.source == "river.xlsx"


def test_save_commits_pending_edit_and_blocks_input(loaded_window, wait_until_idle, set_dialog_paths, tmp_path, qtbot):
    field = loaded_window.tabs.select_tab("forecast").display_form.threshold_field
    with qtbot.waitActive(loaded_window):
        loaded_window.activateWindow()
    field.setFocus()
    QTest.keyClick(loaded_window.windowHandle(), "7")
    set_dialog_paths(tmp_path / "work.hydrogui")
    loaded_window.save_project()
    QTest.keyClick(loaded_window.windowHandle(), "8")
    wait_until_idle(loaded_window)
    assert load_project(tmp_path / "work.hydrogui").forecast.display_settings.thresholds == {"Upper": 7}
    QTest.keyClick(loaded_window.windowHandle(), "9")
    assert field.text() == "79"


def test_save_commits_cell_editor_and_keeps_table_focus(loaded_window, wait_until_idle, tmp_path, qtbot):
    values_view = loaded_window.tabs.current_tab.record_view.values_view
    with qtbot.waitActive(loaded_window):
        loaded_window.activateWindow()
    loaded_window.document.path = tmp_path / "work.hydrogui"
    values_view.edit_value(loaded_window.document.project.selected_series.start, False)
    QTest.keyClick(loaded_window.windowHandle(), "7")
    loaded_window.save_project()
    wait_until_idle(loaded_window)
    assert load_project(tmp_path / "work.hydrogui").station_data.record["Upper"].values[0] == 7
    assert not loaded_window.isWindowModified()
    assert values_view.table_view.hasFocus()


def test_new_project_prompts_before_cancelling_job(loaded_window, set_dialog_answer, wait_until_idle):
    tab = loaded_window.tabs.select_tab("compare")
    loaded_window.document.mark_saved()
    tab.run()
    set_dialog_answer("Cancel")
    loaded_window.create_project()
    wait_until_idle(loaded_window)
    assert tab.result.stations == ("Upper",)


def test_preloaded_tabs_show_data_opened_later(window, workbook_path, wait_until_idle, qtbot):
    window.tabs.preload_tabs()
    qtbot.waitUntil(lambda: len(window.findChildren(Tab)) == len(TAB_TITLES), timeout=60_000)
    assert window.tabs.current_key == "data"
    assert not window.isWindowModified()
    window.open_files([workbook_path])
    wait_until_idle(window)
    tab = window.tabs.select_tab("decompose")
    wait_until_idle(window)
    assert tab.result.prepared.series.name == "Upper"


def test_autosave_is_recoverable_only_after_crash(loaded_window, wait_until_idle):
    loaded_window.document.autosave()
    wait_until_idle(loaded_window)
    assert find_orphaned_autosave() is None
    loaded_window.document._autosave.release_lock()  # simulates a crash
    new_window = MainWindow()
    new_window.show()
    assert new_window.recovery_notice.isVisible()
    new_window.recover_autosave()
    wait_until_idle(new_window)
    assert list_station_names(new_window) == ["Upper", "Lower", "New"]
    assert new_window.isWindowModified()
    assert not new_window.recovery_notice.isVisible()
    new_window.close()
    assert find_orphaned_autosave() is None


@pytest.mark.parametrize("code", ["en", "zh_CN"])
def test_language_change_keeps_project_and_fits_small_screen(loaded_window, wait_until_idle, code):
    loaded_window.set_language(code)
    for key in TAB_TITLES:
        loaded_window.tabs.select_tab(key)
        wait_until_idle(loaded_window)
    assert loaded_window.minimumSizeHint().width() <= 1366
    assert loaded_window.minimumSizeHint().height() <= 690
    assert list_station_names(loaded_window)
    assert loaded_window.isWindowModified()
    assert loaded_window.menu_bar.actions_by_name["data"].text() == {"en": "Data", "zh_CN": "数据"}[code]
    loaded_window.set_language("en")


def test_menu_actions_depend_on_current_tab(loaded_window):
    def list_enabled_actions():
        return {name for name in ("run", "paste", "undo") if loaded_window.menu_bar.actions_by_name[name].isEnabled()}

    assert list_enabled_actions() == {"paste", "undo"}
    loaded_window.menu_bar.actions_by_name["compare"].trigger()
    assert list_enabled_actions() == {"run"}


def test_repeated_exception_is_logged_with_one_dialog(window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    exception_hook.install_exception_hook()
    for _repeat in range(2):
        exception_hook.report_exception(ZeroDivisionError("in a slot"))
    (dialog,) = [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMessageBox)]
    dialog.close()
    assert "ZeroDivisionError: in a slot" in exception_hook.get_log_path().read_text(encoding="utf-8")


def test_missing_display_is_reported(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert app.main([]) == 2
    assert "no display" in capsys.readouterr().err


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_gui_process_imports_no_heavy_library():
    """The self-test opens, runs, saves and reloads every tab, so this also covers lazy imports resolved on use."""
    heavy_libraries = {"numba", "torch", "scipy", "pandas", "pyarrow", "openpyxl", "docx", "chardet"}
    code = "import sys; from hydrogui import self_test; status = self_test.main(); print(*sys.modules); exit(status)"
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True)
    assert heavy_libraries.intersection(process.stdout.split()) == set()
