"""The button that exports a study, with the progress of its job."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hydrogui.core.i18n import _
from hydrogui.ui.tab import Tab
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.feedback import JobProgressBar
from hydrogui.ui.widgets.layout import create_column
lazy from hydrogui.workers.study_jobs import run_without_result


class StudyAction(QWidget):
    """Has its own runner, so that another export does not supersede the study."""

    def __init__(self, tab: Tab, open_dialog: Callable[[], object]) -> None:
        super().__init__()
        self._tab, self._directory = tab, Path()
        self.runner = tab.create_runner(self._on_finished)
        tooltip = _("Write the paper's figures and tables for your data, as Word, Excel and figures for print.")
        self.button = create_button(_("Export the study…"), open_dialog, icon_name="school-outline", tooltip=tooltip)
        self.open_button = create_button(_("Open the study's directory"), self._open_directory, "link")
        self.setLayout(create_column(self.button, JobProgressBar(self.runner), self.open_button, spacing=4))
        self.open_button.hide()
        self.runner.busy_changed.connect(self.button.setDisabled)

    def start_job(self, write_study: Callable[..., object], directory: Path, *arguments: object) -> None:
        self._directory = directory
        self._tab.notice.clear()
        self.open_button.hide()
        self.runner.run(run_without_result, write_study, (directory, *arguments))

    def _on_finished(self) -> None:
        self.open_button.setToolTip(str(self._directory))
        self.open_button.show()
        self._tab.status_message_posted.emit(_("Saved {file}").format(file=self._directory))

    def _open_directory(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._directory))
