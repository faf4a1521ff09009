"""The main window: connects the document, the tabs and the menu bar, and routes opened files."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMessageBox, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.resources import RESOURCES_DIRECTORY
from hydrogui.state.autosave import find_orphaned_autosave
from hydrogui.state.document import Document
from hydrogui.state.preferences import load_preference, save_preference
from hydrogui.storage.model_file import MODEL_SUFFIX
from hydrogui.storage.project_file import PROJECT_SUFFIX, SaveConflictError
from hydrogui.storage.trial_file import TRIAL_SUFFIX
from hydrogui.ui.alarm_annunciator import AlarmAnnunciator
from hydrogui.ui.conflict_dialog import show_conflict_dialog
from hydrogui.ui.exception_hook import report_exception
from hydrogui.ui.input_blocker import InputBlocker
from hydrogui.ui.language import apply_language
from hydrogui.ui.menu_bar import MenuBar
from hydrogui.ui.tab_container import OPERATOR_TABS, TabContainer
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.controls import commit_pending_edit, create_button
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths, prompt_save_path
from hydrogui.ui.widgets.layout import create_column, create_frame
from hydrogui.ui.widgets.scheduling import IncrementalTask, defer_repaint
from hydrogui.workers.runner import Runner
from hydrogui.workers.warm_up import compile_kernels

_Button = QMessageBox.StandardButton
_MAXIMIZE_BELOW_SCREEN_HEIGHT = 800  # pixels
_TAB_BY_SUFFIX = {".toml": "dosing", MODEL_SUFFIX: "what_if", TRIAL_SUFFIX: "dosing"}


class MainWindow(QMainWindow):
    tabs: TabContainer

    def __init__(self, is_operator: bool = False) -> None:
        super().__init__()
        self._is_operator = is_operator
        self.setWindowIcon(QIcon(str(RESOURCES_DIRECTORY / "icons" / "hydrogui.svg")))
        self.setAcceptDrops(True)
        self.resize(1340, 720)
        is_restored = self.restoreGeometry(QByteArray.fromHex(load_preference("geometry", "").encode()))
        if not is_restored and self.screen().availableSize().height() < _MAXIMIZE_BELOW_SCREEN_HEIGHT:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.statusBar().setSizeGripEnabled(False)
        self._is_close_confirmed = False
        self._on_save_success: Callable[[], object] = lambda: None  # of the last save, which a conflict resumes
        self._warm_up_runner = Runner(self)
        self._input_blocker = InputBlocker(self)
        self.document = Document(self)
        self.document.project_replaced.connect(self._on_project_replaced)
        self.document.status_changed.connect(self._update_title)
        self.document.failed.connect(self._on_document_failed)
        self.document.runner.busy_changed.connect(self._on_document_busy_changed)
        self._orphaned_autosave = find_orphaned_autosave()
        self._central_layout = create_column()
        self.setCentralWidget(create_frame(self._central_layout))
        self._build_content("monitor" if is_operator else "data")
        self.document.monitor.source_changed.connect(self._update_title)
        self.document.monitor.crashed.connect(self._on_monitor_crashed)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        self.setStyleSheet(theme.style_sheet)

    def _build_content(self, initial_tab: str) -> None:
        self.tabs = TabContainer(self.document.project, initial_tab, self._is_operator)
        self.annunciator = AlarmAnnunciator(self.document.monitor, lambda: self.tabs.select_tab("monitor"))
        self.tabs.current_changed.connect(self._update_alarm_banner)
        self.tabs.status_message_posted.connect(self._show_status_message)
        self.notice = Notice(create_button(_("Dismiss"), lambda: self.notice.clear()))
        recover_button = create_button(_("Recover"), self.recover_autosave, "primary")
        self.recovery_notice = Notice(recover_button, create_button(_("Discard"), self.discard_autosave))
        notices = (self.annunciator, self.recovery_notice, self.notice)
        self._content = create_frame(create_column(*notices, (self.tabs, 1), spacing=0))
        self._central_layout.addWidget(self._content)
        self.menu_bar = MenuBar(self)
        self.setMenuBar(self.menu_bar)
        self._update_title()
        self._update_recovery_notice()
        self._update_alarm_banner()

    def _update_alarm_banner(self) -> None:
        self.annunciator.suppress_banner(self.tabs.current_key == "monitor")

    def _on_monitor_crashed(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            report_exception(error)

    def _on_project_replaced(self) -> None:
        IncrementalTask(self._content, interval_ms=8).run(self._replace_content(self._content, self.tabs))

    def _replace_content(self, old_content: QWidget, old_tabs: TabContainer) -> Iterator[None]:
        self.setUpdatesEnabled(False)  # the old content stays on screen until the new content is ready
        old_tabs.stop_jobs()
        old_content.hide()
        self._build_content(old_tabs.current_key)
        self._content.hide()
        yield
        self._content.ensurePolished()
        yield
        self._content.show()
        defer_repaint(self)
        yield
        yield from old_tabs.delete_tabs()
        old_content.deleteLater()

    @property
    def is_busy(self) -> bool:
        """Whether a job is running or the content is being replaced."""
        return self.tabs.is_busy or self.document.runner.is_busy or self._content.isHidden()

    def warm_up(self) -> None:
        """Load the kernels and the remaining tabs in the idle time after start-up."""
        self._warm_up_runner.run(compile_kernels)
        QTimer.singleShot(50, self, partial(import_module, "numpy.ma"))  # otherwise imported by the first np.median
        self.tabs.preload_tabs()
        self.document.project_replaced.connect(lambda: self.tabs.preload_tabs())

    def _show_status_message(self, message: str) -> None:
        self.statusBar().showMessage(message, 10_000)

    def _on_document_busy_changed(self, is_busy: bool) -> None:
        """Block input, because an edit made while a project is being saved and closed, or opened, would be lost."""
        self._input_blocker.set_blocked(is_busy)
        self.menu_bar.setEnabled(not is_busy)

    def _update_title(self) -> None:
        model = self.document.monitor.model
        default_name = ((model and model.plant.name) or _("Water plant")) if self._is_operator else _("Untitled")
        self.setWindowTitle(f"{self.document.path.stem if self.document.path else default_name}[*] – hydrogui")
        self.setWindowModified(self.document.is_modified)

    def open_files(self, paths: list[Path]) -> None:
        """Open a project, or pass the files to the tab for their suffix or else to the current workflow's input tab."""
        paths_by_suffix = {path.suffix.lower(): path for path in paths}
        if PROJECT_SUFFIX in paths_by_suffix:
            self._confirm_close_project(lambda: self.document.open(paths_by_suffix[PROJECT_SUFFIX]))
        elif paths and self.tabs.current_key in OPERATOR_TABS:
            self.tabs.current_tab.open_files(paths)
        elif paths:
            default_key = self.tabs.input_tab_key
            key = next((key for suffix, key in _TAB_BY_SUFFIX.items() if suffix in paths_by_suffix), default_key)
            self.tabs.select_tab(key).open_files(paths)

    def open_for_operator(self, paths: list[Path]) -> None:
        """Open a model and its optional source and trial, without marking the project as modified."""
        self.document.project.edited.connect(self.document.mark_saved, Qt.ConnectionType.SingleShotConnection)
        self.open_files(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()) and not self.document.runner.is_busy:
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self.open_files(paths))  # a modal dialog here would block the drag source

    def create_project(self) -> None:
        self._confirm_close_project(self.document.reset)

    def prompt_open_project(self) -> None:
        if paths := prompt_open_paths(self, _("Open a project"), {_("hydrogui project"): f"*{PROJECT_SUFFIX}"}):
            self._confirm_close_project(lambda: self.document.open(paths[0]))

    def save_project(self, on_success: Callable[[], object] = lambda: None) -> None:
        self._save_to(self.document.path or self._prompt_project_path(), on_success)

    def save_project_as(self) -> None:
        self._save_to(self._prompt_project_path(), lambda: None)

    def _prompt_project_path(self, is_copy: bool = False) -> Path | None:
        record = self.document.project.record
        name = (self.document.path or Path(record.source if record else _("Untitled"))).stem
        name = _("{name} copy").format(name=name) if is_copy else name
        return prompt_save_path(self, _("Save the project"), {_("hydrogui project"): f"*{PROJECT_SUFFIX}"}, name)

    def _save_to(self, path: Path | None, on_success: Callable[[], object], force: bool = False) -> None:
        def on_saved() -> None:
            self.notice.clear()
            self._show_status_message(_("Saved {file}").format(file=path))
            on_success()

        if path:
            commit_pending_edit(self)
            self._on_save_success = on_success
            self.document.save(path, on_saved, force)

    def _on_document_failed(self, error: Exception) -> None:
        if isinstance(error, SaveConflictError):
            show_conflict_dialog(
                self,
                str(error),
                save_copy=lambda: self._save_to(self._prompt_project_path(is_copy=True), self._on_save_success),
                replace_file=lambda: self._save_to(self.document.path, self._on_save_success, force=True),
            )
        else:
            self.notice.show_error(error)

    def _confirm_close_project(self, on_confirmed: Callable[[], object]) -> None:
        """Call `on_confirmed` once the user has saved or discarded any unsaved changes and running jobs."""
        commit_pending_edit(self)
        answer, buttons = _Button.Discard, _Button.Discard | _Button.Cancel
        warning = _("A job is still running, and its result will be lost.") if self.tabs.is_busy else ""
        if self.document.is_modified:
            question = " ".join([warning, _("Save the changes to this project first?")]).strip()
            answer = QMessageBox.question(self, "hydrogui", question, buttons | _Button.Save, _Button.Save)
        elif warning:
            answer = QMessageBox.question(self, "hydrogui", warning, buttons, _Button.Cancel)
        if answer == _Button.Save:
            self.save_project(on_confirmed)
        elif answer == _Button.Discard:
            on_confirmed()

    def _update_recovery_notice(self) -> None:
        if self._orphaned_autosave:
            saved_at = datetime.fromtimestamp(self._orphaned_autosave.path.stat().st_mtime)
            text = _("hydrogui did not close normally. An autosave from {time} contains your unsaved changes.")
            self.recovery_notice.show_message(text.format(time=f"{saved_at:%Y-%m-%d %H:%M}"), "warning")
        else:
            self.recovery_notice.clear()

    def recover_autosave(self) -> None:
        if autosave := self._orphaned_autosave:
            self._confirm_close_project(lambda: self.document.recover(autosave, self._offer_next_autosave))

    def discard_autosave(self) -> None:
        if self._orphaned_autosave:
            self._orphaned_autosave.delete_files()
            self._orphaned_autosave.release_lock()
        self._offer_next_autosave()

    def _offer_next_autosave(self) -> None:
        self._orphaned_autosave = find_orphaned_autosave()
        self._update_recovery_notice()

    def set_theme(self, mode: str) -> None:
        save_preference("theme", mode)
        theme.apply(mode)

    def set_language(self, code: str) -> None:
        save_preference("language", code)
        commit_pending_edit(self)
        if self.tabs.is_busy:
            message = _("A job is running. Choose the language again when it has ended, or restart hydrogui.")
            self.notice.show_message(message)
        else:
            apply_language(code)
            self.document.replace_project(self.document.project.state)

    def close_without_prompt(self) -> None:
        self._is_close_confirmed = True
        QTimer.singleShot(0, self, self.close)

    def _confirm_stop_monitoring(self) -> bool:
        if self.document.monitor.source_path is None:
            return True
        return QMessageBox.question(self, "hydrogui", _("Quit? The plant will no longer be monitored.")) == _Button.Yes

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_close_confirmed and not self.document.runner.is_busy and self._confirm_stop_monitoring():
            self._confirm_close_project(self.close_without_prompt)
        event.setAccepted(self._is_close_confirmed)
        if self._is_close_confirmed:
            save_preference("geometry", bytes(self.saveGeometry().data()).hex())
            self.tabs.stop_jobs()
            self._warm_up_runner.close()
            self.document.close()
            if self._orphaned_autosave:
                self._orphaned_autosave.release_lock()
