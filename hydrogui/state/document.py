"""Opens, saves and autosaves the current project, and tracks unsaved changes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from hydrogui.state.autosave import Autosave
from hydrogui.state.plant_monitor import PlantMonitor
from hydrogui.state.preferences import add_recent_file
from hydrogui.state.project import Project
from hydrogui.storage.project_file import load_project, load_project_with_digest, save_project
from hydrogui.storage.project_state import ProjectState
from hydrogui.workers.runner import Runner

_AUTOSAVE_DELAY_MS = 15_000  # measured from the first edit since the last save or autosave


class Document(QObject):
    project_replaced = Signal()
    status_changed = Signal()  # `path` or `is_modified` changed
    failed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self._digest = ""  # of the version of `path` that the project is based on
        self._revision = self._saved_revision = 0
        self._result_callback: Callable[[Any], None] = lambda result: None
        self.runner, self.autosave_runner = Runner(self), Runner(self)
        self.runner.finished.connect(lambda result: self._result_callback(result))
        self.runner.failed.connect(self.failed)
        self.autosave_runner.failed.connect(self.failed)
        self.autosave_runner.finished.connect(self._delete_obsolete_autosave)
        self.monitor = PlantMonitor()  # without a parent, because its job never ends and does not make the window busy
        self._autosave = Autosave()
        self._autosave_timer = QTimer(self, singleShot=True, interval=_AUTOSAVE_DELAY_MS)
        self._autosave_timer.timeout.connect(self.autosave)
        self.replace_project(ProjectState())

    @property
    def is_modified(self) -> bool:
        return self._revision != self._saved_revision

    def replace_project(self, state: ProjectState) -> None:
        """Create a new `Project` from `state`, so that no signal connection of the old one carries over."""
        self.project = Project(state, self.monitor)
        self.project.edited.connect(self._on_edited)
        self.project_replaced.emit()

    def _on_edited(self) -> None:
        was_modified = self.is_modified
        self._revision += 1
        if not self._autosave_timer.isActive():
            self._autosave_timer.start()
        if not was_modified:
            self.status_changed.emit()

    def _set_saved(self, path: Path | None, revision: int) -> None:
        """Record that `path` contains the project at `revision`."""
        self.path, self._saved_revision = path, revision
        if path:
            add_recent_file("projects", path)
        self._delete_obsolete_autosave()
        self.status_changed.emit()

    def mark_saved(self) -> None:
        self._set_saved(self.path, self._revision)

    def reset(self) -> None:
        self._set_saved(None, self._revision)
        self.replace_project(ProjectState())

    def open(self, path: Path) -> None:
        def on_loaded(result: tuple[ProjectState, str]) -> None:
            state, self._digest = result
            self._set_saved(path, self._revision)
            self.replace_project(state)

        self._result_callback = on_loaded
        self.runner.run(load_project_with_digest, path)

    def recover(self, autosave: Autosave, on_success: Callable[[], object]) -> None:
        def on_loaded(state: ProjectState) -> None:
            self._close_autosave()
            self._autosave, self.path, self._digest = autosave, autosave.project_path, autosave.project_digest
            self._revision += 1
            self.status_changed.emit()
            self.replace_project(state)
            on_success()

        self._result_callback = on_loaded
        self.runner.run(load_project, autosave.path)

    def save(self, path: Path, on_success: Callable[[], object] = lambda: None, force: bool = False) -> None:
        """Unless `force` is set, fail with `SaveConflictError` if `path` is the project's file and has changed."""
        revision = self._revision
        is_own_file = self.path is not None and path.resolve() == self.path.resolve()

        def on_saved(digest: str) -> None:
            self._digest = digest
            self._set_saved(path, revision)
            on_success()

        self._result_callback = on_saved
        self.runner.run(save_project, path, self.project.state, self._digest if is_own_file and not force else None)

    def autosave(self) -> None:
        with suppress(OSError):  # `save_project` then fails too, and reports the cause
            self._autosave.write_origin(self.path, self._digest)
        self.autosave_runner.run(save_project, self._autosave.path, self.project.state)

    def _delete_obsolete_autosave(self) -> None:
        """Also called when an autosave finishes, because waiting for one in progress would block the GUI thread."""
        if not self.is_modified:
            self._autosave_timer.stop()
            self._autosave.delete_files()

    def _close_autosave(self) -> None:
        self._autosave_timer.stop()
        self.autosave_runner.close()
        self._autosave.delete_files()
        self._autosave.release_lock()

    def close(self) -> None:
        self.runner.close()
        self.monitor.close()
        self._close_autosave()
