"""The dialog for a project file that has changed on disk."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from hydrogui.core.i18n import _


def show_conflict_dialog(
    parent: QWidget, message: str, save_copy: Callable[[], object], replace_file: Callable[[], object]
) -> None:
    dialog = QMessageBox(QMessageBox.Icon.Warning, "hydrogui", message, QMessageBox.StandardButton.Cancel, parent)
    dialog.setInformativeText(_("Save a copy to keep both versions. Replacing the file discards the other changes."))
    copy_button = dialog.addButton(_("Save a copy…"), QMessageBox.ButtonRole.AcceptRole)
    replace_button = dialog.addButton(_("Replace the file"), QMessageBox.ButtonRole.DestructiveRole)
    dialog.setDefaultButton(copy_button)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    copy_button.clicked.connect(lambda: save_copy())
    replace_button.clicked.connect(lambda: replace_file())
    dialog.open()
