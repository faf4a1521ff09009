"""The paths that the window accepts for saving and exporting."""

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from hydrogui.state.preferences import save_preference
from hydrogui.storage.project_file import load_project
from hydrogui.ui.widgets.file_dialogs import prompt_save_path


@pytest.fixture
def tab(loaded_window, wait_until_idle):
    tab = loaded_window.tabs.select_tab("decompose")
    wait_until_idle(tab)
    return tab


def test_export_rejects_source_workbook(tab, workbook_path, set_dialog_paths, dialog_warnings, wait_until_idle):
    original_bytes = workbook_path.read_bytes()
    set_dialog_paths(workbook_path)
    tab.export()
    wait_until_idle(tab)
    assert workbook_path.read_bytes() == original_bytes
    assert "one of the inputs" in dialog_warnings[0]


def test_child_of_tab_rejects_followed_log(window, set_dialog_paths, dialog_warnings, tmp_path):
    (path := tmp_path / "log.csv").touch()
    save_preference("followed/model", str(path))
    set_dialog_paths(path)
    assert prompt_save_path(QWidget(window.tabs.current_tab), "", {"CSV": "*.csv"}, "") is None
    assert "one of the inputs" in dialog_warnings[0]


def test_suffix_of_another_format_is_rejected(window, set_dialog_paths, dialog_warnings, tmp_path):
    set_dialog_paths(tmp_path / "work.hydrogui")
    assert prompt_save_path(window, "", {"CSV": "*.csv"}, "") is None
    assert "must end in" in dialog_warnings[0]


def test_name_with_dot_gets_suffix_of_selected_filter(window, monkeypatch, tmp_path):
    def enter_name(dialog):
        dialog.selectNameFilter("CSV (*.csv)")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "Fen 2027.01"))
        return True

    monkeypatch.setattr(QFileDialog, "exec", enter_name)
    assert prompt_save_path(window, "", {"Excel": "*.xlsx", "CSV": "*.csv"}, "") == tmp_path / "Fen 2027.01.csv"


def test_save_as_with_dot_asks_before_replacing(
    loaded_window, set_dialog_paths, set_dialog_answer, wait_until_idle, tmp_path
):
    (path := tmp_path / "Fen 2027.01.hydrogui").write_text("old")
    set_dialog_paths(tmp_path / "Fen 2027.01")
    set_dialog_answer("No")
    loaded_window.save_project_as()
    wait_until_idle(loaded_window)
    assert path.read_text() == "old" and loaded_window.isWindowModified()
    set_dialog_answer("Yes")
    loaded_window.save_project_as()
    wait_until_idle(loaded_window)
    assert load_project(path).station_data.source == "river.xlsx"
