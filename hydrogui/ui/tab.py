"""The base class of all tabs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent, QUndoStack
from PySide6.QtWidgets import QWidget

from hydrogui.core.i18n import _
from hydrogui.presentation.content import Report
from hydrogui.presentation.export import build_and_write_report
from hydrogui.state.preferences import list_followed_files
from hydrogui.state.project import Project
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.file_dialogs import prompt_save_path
from hydrogui.workers.runner import Runner


class Tab(QWidget):
    """Created on first use, and recreated when the project is replaced or the language changes.

    The menu bar calls the optional members `prompt_files`, `open_sample`, `paste`, `export`, `run` and `undo_stack`.
    The main window closes every `Runner` that is a descendant of a tab.
    """

    navigation_requested = Signal(str)  # a tab key, such as "compare"
    status_message_posted = Signal(str)

    undo_stack: QUndoStack | None = None

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.notice = Notice()  # shows the errors of the tab's runners; the subclass adds it to its layout
        self._needs_refresh = True
        self._export_path = Path()
        self._pending_export: tuple[Path, Callable[[Path], None]] | None = None
        self.export_runner = self.create_runner(self._on_export_finished)

    def create_runner(self, on_finished: Callable[..., object]) -> Runner:
        runner = Runner(self)
        runner.finished.connect(on_finished)
        runner.failed.connect(self.notice.show_error)
        return runner

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open files that were dropped on the window or passed on the command line."""
        raise NotImplementedError

    def hide_engineer_controls(self) -> None:
        """Called in an operator's window, which has no other tabs to navigate to."""

    def refresh(self) -> None:
        """Update the widgets from the project. Called before the tab is first shown, and by `invalidate`."""

    def invalidate(self) -> None:
        """Refresh now if visible, otherwise when next shown. Connect the stores that the tab displays to this slot."""
        self._needs_refresh = not self.isVisible()
        if not self._needs_refresh:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._needs_refresh:
            self._needs_refresh = False
            self.refresh()

    def list_source_paths(self) -> list[Path]:
        """Return the files that no export may replace."""
        return [*self.project.list_source_paths(), *list_followed_files()]

    def export_report(self, name: str, build: Callable[..., Report], *args: object, allow_docx: bool = False) -> None:
        """Prompt for an .xlsx (or .docx) path, then write the report `build(*args)` in a worker."""
        filters = {_("Word bulletin"): "*.docx"} if allow_docx else {}
        self.export_file(name, filters | {_("Excel workbook"): "*.xlsx"}, build_and_write_report, build, args)

    def export_file(self, name: str, filters: dict[str, str], write: Callable[..., object], *args: object) -> None:
        """Prompt for a path, then call `write(path, *args)` in a worker."""
        if path := prompt_save_path(self, _("Save as"), filters, name):
            self.start_export(path, write, *args)

    def start_export(self, path: Path, write: Callable[..., object], *args: object) -> None:
        self._export_path = path
        self.export_runner.run(write, path, *args)

    def recompute_if_stale(self) -> bool:
        """Return whether the result is stale or about to be replaced. If so, a job is running that replaces it."""
        return False

    def export_current_result(self, name: str, filters: dict[str, str], export: Callable[[Path], None]) -> None:
        """Prompt for a path, and call `export(path)` once the result is current. Requires `connect_result_runner`."""
        if path := prompt_save_path(self, _("Save as"), filters, name):
            self._pending_export = path, export
            self._resume_export()

    def connect_result_runner(self, runner: Runner) -> None:
        """Make a pending export wait for the jobs of `runner`."""
        runner.finished.connect(self._resume_export)
        runner.failed.connect(self.cancel_export)
        runner.cancelled.connect(self.cancel_export)

    def _resume_export(self) -> None:
        if self._pending_export is None:
            return
        path, export = self._pending_export
        if self.recompute_if_stale():
            message = _("The results are being recomputed, and will then be written to {file}.")
            self.status_message_posted.emit(message.format(file=path))
        else:
            export(path)
            self._pending_export = None

    def cancel_export(self) -> None:
        if self._pending_export:
            message = _("{file} was not written, because the results could not be recomputed.")
            text, self._pending_export = message.format(file=self._pending_export[0]), None
            self.notice.show_message(f"{text} {self.notice.text()}".strip(), "error")

    def _on_export_finished(self) -> None:
        self.status_message_posted.emit(_("Saved {file}").format(file=self._export_path))
