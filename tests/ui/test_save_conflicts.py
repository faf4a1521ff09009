from dataclasses import replace

import pytest
from PySide6.QtWidgets import QMessageBox

from hydrogui.storage.project_file import load_project, save_project
from hydrogui.ui.main_window import MainWindow


@pytest.fixture
def path(loaded_window, wait_until_idle, tmp_path):
    """The file that `loaded_window` has saved."""
    loaded_window.document.save(tmp_path / "work.hydrogui")
    wait_until_idle(loaded_window)
    return tmp_path / "work.hydrogui"


def save_other_version(path):
    save_project(path, replace(load_project(path), selected_station="other version"))


def has_other_version(path):
    return load_project(path).selected_station == "other version"


def click_dialog_button(window, text):
    next(button for button in window.findChild(QMessageBox).buttons() if button.text() == text).click()


@pytest.mark.parametrize("answer", ["Save a copy…", "Replace the file", "Cancel"])
def test_conflicting_save_asks(loaded_window, path, wait_until_idle, set_dialog_paths, answer):
    save_other_version(path)
    successes = []
    loaded_window.save_project(lambda: successes.append(True))
    wait_until_idle(loaded_window)
    assert has_other_version(path) and not successes
    set_dialog_paths(copy_path := path.with_stem("copy"))
    click_dialog_button(loaded_window, answer)
    wait_until_idle(loaded_window)
    assert has_other_version(path) == (answer != "Replace the file")
    assert copy_path.exists() == (loaded_window.document.path == copy_path) == (answer == "Save a copy…")
    assert bool(successes) == (answer != "Cancel")


def test_own_saves_do_not_conflict(loaded_window, path, wait_until_idle):
    save_other_version(path)
    for action in (lambda: loaded_window.open_files([path]), loaded_window.save_project, loaded_window.save_project):
        action()
        wait_until_idle(loaded_window)
    assert loaded_window.findChild(QMessageBox) is None


@pytest.mark.parametrize("is_saved_later", [False, True])
def test_recovered_autosave_conflicts_only_with_later_save(loaded_window, path, wait_until_idle, is_saved_later):
    loaded_window.document.project.edited.emit()
    loaded_window.document.autosave()
    wait_until_idle(loaded_window)
    loaded_window.document._autosave.release_lock()  # simulates a crash
    if is_saved_later:
        save_other_version(path)
    new_window = MainWindow()
    new_window.show()
    for action in (new_window.recover_autosave, new_window.save_project):
        action()
        wait_until_idle(new_window)
    assert has_other_version(path) == new_window.isWindowModified() == is_saved_later
    if is_saved_later:
        click_dialog_button(new_window, "Cancel")
    new_window.close()
