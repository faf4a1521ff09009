"""The page that lists the shift log's entries."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent

from hydrogui.core.dosing import ShiftEntry
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import build_shift_table
from hydrogui.state.preferences import get_shift_log_path, save_preference
from hydrogui.storage.shift_log import validate_shift_log_location
from hydrogui.ui.tabs.what_if.table_pages import TablePage
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths, prompt_save_path
from hydrogui.workers.dosing_jobs import load_recent_shift_entries
from hydrogui.workers.runner import Runner


class ShiftLogPage(TablePage):
    def __init__(self, on_export: Callable[[], object]) -> None:
        open_button = create_button(_("Open another…"), lambda: self._prompt_for_file(is_new=False), "link")
        new_button = create_button(_("Start a new one…"), lambda: self._prompt_for_file(is_new=True), "link")
        super().__init__("", open_button, new_button, create_button(_("Export to Excel…"), on_export))
        self._read_runner = Runner(self)
        self._read_runner.finished.connect(self._show_entries)
        self._location_runner = Runner(self)  # warns before a dose has to be recorded
        self._location_runner.failed.connect(self.error_notice.show_error)
        self._read_runner.finished.connect(lambda: self._location_runner.run(validate_shift_log_location, self.path))
        self._read_runner.failed.connect(self.error_notice.show_error)

    @property
    def path(self) -> Path:
        return get_shift_log_path()

    def _prompt_for_file(self, is_new: bool) -> None:
        filters = {_("Shift log"): "*.sqlite"}
        if is_new:
            path = prompt_save_path(self, _("Start a shift log"), filters, _("Shift log"))
        else:
            path = next(iter(prompt_open_paths(self, _("Open a shift log"), filters)), None)
        if path:
            try:
                validate_shift_log_location(path)
            except InputError as error:
                self.error_notice.show_error(error)
                return
            save_preference("shift log", str(path))
            self.reload_entries()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.reload_entries()

    def reload_entries(self) -> None:
        self._show_entries(())
        self._read_runner.run(load_recent_shift_entries, self.path)

    def _show_entries(self, entries: tuple[ShiftEntry, ...]) -> None:
        self.error_notice.clear()
        self.hint_label.setText(_("Kept in {file}").format(file=self.path))
        self.table_view.show_table(build_shift_table(entries))
