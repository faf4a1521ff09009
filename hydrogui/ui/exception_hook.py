"""Logs unhandled exceptions and reports them in a dialog, without closing the project."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import Qt, QThread
from PySide6.QtWidgets import QApplication, QMessageBox

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.i18n import _
from hydrogui.core.version import __version__

_DIALOG_NAME = "exceptionDialog"
_logger = logging.getLogger("hydrogui")
_open_dialogs: list[QMessageBox] = []  # keeps a parentless dialog from being garbage-collected


def get_log_path() -> Path:
    return ensure_user_directory() / "hydrogui.log"


def install_exception_hook() -> None:
    handler = RotatingFileHandler(get_log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter(f"%(asctime)s hydrogui {__version__} %(message)s"))
    _logger.addHandler(handler)
    sys.excepthook = _handle_exception


def report_exception(error: BaseException) -> None:
    sys.excepthook(type(error), error, error.__traceback__)


def _handle_exception(error_type: type[BaseException], error: BaseException, traceback: object) -> None:
    _logger.error("unexpected error", exc_info=error)
    # A recurring exception, such as one in a paint event, must not stack dialogs.
    if not QThread.isMainThread() or _DIALOG_NAME in (widget.objectName() for widget in QApplication.topLevelWidgets()):
        return
    text = _("The operation failed with an internal error. The project is still open. The traceback is in {file}.")
    dialog = QMessageBox(QMessageBox.Icon.Warning, "hydrogui", "", parent=QApplication.activeWindow())
    dialog.setObjectName(_DIALOG_NAME)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    dialog.setText(text.format(file=get_log_path()))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
    _open_dialogs[:] = [dialog]
