"""Adds, reloads and removes the project's station files: files on disk, the sample and pasted tables."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.core.tables import ReadOptions
from hydrogui.core.tables.stations import (
    StationFile,
    add_file,
    find_name_conflicts,
    inherit_names,
    remove_file,
    select_reusable_options,
)
from hydrogui.presentation.stations import ImportAttempt, attempt_import
from hydrogui.state.preferences import add_recent_file, load_preference, save_preference
from hydrogui.state.project import Project
from hydrogui.ui.tab import Tab
from hydrogui.ui.tabs.data.edit_history import EditHistory
from hydrogui.ui.tabs.data.importing import (
    ImportPage,
    ImportQueue,
    ImportRequest,
    list_import_warnings,
    list_removal_warnings,
)
from hydrogui.ui.tabs.data.name_dialogs import NameConflictDialog
from hydrogui.ui.tabs.data.record_view import RecordView
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button, create_label, create_recent_file_links
from hydrogui.ui.widgets.feedback import EmptyState, JobProgressBar
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths
from hydrogui.ui.widgets.layout import create_column, create_frame, create_stack
from hydrogui.ui.widgets.scheduling import defer_repaint

_TABLE_PATTERNS = "*.xlsx *.xlsm *.xlsb *.xls *.ods *.et *.csv *.tsv *.txt *.dat *.data *.dly *.rdb *.xml"
_SAVED_OPTIONS_KEY = "import_shapes"  # the preference that maps layout fingerprints to import options
_MAX_SAVED_LAYOUTS = 100


class DataTab(Tab):
    undo_stack: EditHistory

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.undo_stack = EditHistory(project, self)
        self.import_runner = self.create_runner(self._on_attempt_finished)
        self._queue, self._request = ImportQueue(), ImportRequest("")  # the request that is running or under review
        self._pasted_texts: dict[str, str] = {}  # by file key, for the import settings
        self._empty_state, self.record_view = self._create_empty_state(), RecordView(project, self.undo_stack)
        self._stack = create_stack(self._empty_state, self.record_view)
        self.setLayout(create_column(self.notice, (self._stack, 1), JobProgressBar(self.import_runner), margin=MARGIN))
        self.file_panel = self.record_view.file_panel
        self.file_panel.add_requested.connect(self.prompt_files)
        self.file_panel.reload_requested.connect(self.reload_files)
        self.file_panel.import_settings_requested.connect(self.show_import_settings)
        self.file_panel.replace_requested.connect(self.prompt_replacement)
        self.file_panel.remove_requested.connect(self.remove_selected_file)
        self.record_view.status_message_posted.connect(self.status_message_posted)
        self.record_view.values_view.edit_failed.connect(self.notice.show_error)
        project.station_data.changed.connect(self.notice.clear)
        project.station_data.changed.connect(self.invalidate)
        project.selected_station.changed.connect(self.invalidate)

    def _create_empty_state(self) -> QWidget:
        footer = None
        if links := create_recent_file_links("stations", 5, self.open_files):
            footer = create_frame(create_column(create_label(_("Recent files"), "secondary"), *links, spacing=2))
        sample_tooltip = _("Four USGS gauges in the Delaware basin, by day up to the 25th of a month")
        return EmptyState(
            "waves",
            _("Open a station record"),
            _(
                "Drop Excel workbooks or CSV files here, just as they are: monthly or daily, one station or many, "
                "a date column or a year × month table. The files themselves are never changed."
            ),
            create_button(_("Open files…"), self.prompt_files, "primary", "folder-open-outline"),
            create_button(_("Paste from Excel"), self.paste, icon_name="content-paste"),
            create_button(_("Try the sample"), self.open_sample, icon_name="flask-outline", tooltip=sample_tooltip),
            footer=footer,
        )

    @cached_property
    def import_page(self) -> ImportPage:
        page = ImportPage()
        page.form.options_changed.connect(self._on_options_changed)
        page.accepted.connect(self._on_import_accepted)
        page.cancelled.connect(self.import_runner.cancel)
        page.cancelled.connect(self._show_record)
        page.cancelled.connect(self._start_next_import)
        self.import_runner.busy_changed.connect(page.set_busy)
        self._stack.addWidget(page)
        return page

    @property
    def is_importing(self) -> bool:
        return isinstance(self._stack.currentWidget(), ImportPage)

    def refresh(self) -> None:
        if not self.is_importing:
            self._show_record()

    def _show_record(self) -> None:
        if self.project.station_data.value:
            self.record_view.refresh()
        self._stack.setCurrentWidget(self.record_view if self.project.station_data.value else self._empty_state)

    def _prompt_paths(self, multiple: bool) -> list[Path]:
        filters = {_("Tables"): _TABLE_PATTERNS, _("All files"): "*"}
        return prompt_open_paths(self, _("Open a station record"), filters, multiple)

    def prompt_files(self) -> None:
        if paths := self._prompt_paths(multiple=True):
            self.open_files(paths)

    def open_files(self, paths: Sequence[Path]) -> None:
        """Add `paths` to the project. A file that it already has is reloaded, and the sample on its own is replaced."""
        files, requests = self._list_files(), []
        for path in paths:
            file = next((file for file in files if file.path and Path(file.path).resolve() == path.resolve()), None)
            requests.append(ImportRequest(Path(file.path), file.options, file.key) if file else ImportRequest(path))
        self._start_imports(requests)

    def _list_files(self) -> tuple[StationFile, ...]:
        return data.files if (data := self.project.station_data.value) else ()

    def open_sample(self) -> None:
        self.open_files([SAMPLE_STATION_FILE])

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if len(text.strip().splitlines()) > 1:
            self._start_imports([ImportRequest(text)])
        else:
            message = _("The clipboard holds no table. Copy its cells in Excel, with the dates, and paste again.")
            self.notice.show_message(message)

    def reload_files(self) -> None:
        """Read every file again with its options, keeping the corrections and names."""
        self.open_files([Path(file.path) for file in self._list_files() if file.path])

    def prompt_replacement(self) -> None:
        for path in self._prompt_paths(multiple=False):
            if any(file.path == str(path.absolute()) for file in self._list_files()):
                self.open_files([path])
            else:
                self._start_imports([ImportRequest(path, None, self.file_panel.selected_file.key)])

    def remove_selected_file(self) -> None:
        old_data, file = self.undo_stack.data, self.file_panel.selected_file
        self.undo_stack.commit(data := remove_file(old_data, file), _("Remove {file}").format(file=file.source))
        text = _("{file} was removed from the project. Undo brings it back.").format(file=file.source)
        self.status_message_posted.emit(text)
        self.notice.show_message(" ".join(list_removal_warnings(old_data, data)), "warning")

    def show_import_settings(self) -> None:
        file = self.file_panel.selected_file
        if source := Path(file.path) if file.path else self._pasted_texts.get(file.key):
            self._start_imports([ImportRequest(source, file.options, file.key, is_review=True)])
        else:
            self.notice.show_message(_("Paste the table again to see how it is read."))

    def _start_imports(self, requests: Iterable[ImportRequest]) -> None:
        self.notice.clear()
        self._queue = ImportQueue(deque(requests))
        self._start_next_import()

    def _start_next_import(self) -> None:
        texts = dict.fromkeys(self._queue.errors + self._queue.warnings)
        self.notice.show_message(" ".join(texts), "error" if self._queue.errors else "warning")
        if self._queue.requests:
            self._start_import(self._queue.requests.popleft())

    def _start_import(self, request: ImportRequest) -> None:
        self._request = request
        saved_options = None if request.options else load_preference(_SAVED_OPTIONS_KEY, {})
        self.import_runner.run(attempt_import, request.source, request.options or ReadOptions(), saved_options)

    def _find_replaced_file(self) -> StationFile | None:
        return next((file for file in self._list_files() if file.key == self._request.replaced_key), None)

    def _on_options_changed(self, options: ReadOptions) -> None:
        self._start_import(replace(self._request, options=options, is_review=True))

    def _on_attempt_finished(self, attempt: ImportAttempt) -> None:
        is_recoverable = bool(attempt.previews) or getattr(attempt.error, "option", "") == "encoding"
        if attempt.data and not self._request.is_review:
            previous = self._find_replaced_file()
            if previous and attempt.options.outliers and attempt.data.files[0].has_new_outliers(previous):
                options = replace(attempt.options, outliers=None)  # the answer was for other values
                self._start_import(replace(self._request, options=options))
            else:
                self._check_names(attempt, attempt.data.files[0])
        elif is_recoverable or (self._request.is_review and self.is_importing):
            self._show_import_page(attempt)
        else:
            self._skip_file(attempt.error)

    def _skip_file(self, error: InputError | None) -> None:
        self._queue.errors.append(str(error))
        self._start_next_import()

    def _show_import_page(self, attempt: ImportAttempt) -> None:
        self.import_page.show_attempt(attempt)
        self._stack.setCurrentWidget(self.import_page)

    def _on_import_accepted(self) -> None:
        attempt = self.import_page.attempt
        if attempt.data:
            saved_options = load_preference(_SAVED_OPTIONS_KEY, {})
            saved_options.pop(attempt.layout_fingerprint, None)
            if options := select_reusable_options(attempt.options):
                saved_options[attempt.layout_fingerprint] = options
            save_preference(_SAVED_OPTIONS_KEY, dict(list(saved_options.items())[-_MAX_SAVED_LAYOUTS:]))
            self._check_names(attempt, attempt.data.files[0])

    def _check_names(self, attempt: ImportAttempt, file: StationFile) -> None:
        """Commit `file`, after asking about each name that the project's other files use."""
        defer_repaint(self)
        self._stack.setCurrentWidget(self.record_view if self._list_files() else self._empty_state)
        data, previous, keys = (
            self.project.station_data.value,
            self._find_replaced_file(),
            [f.key for f in self._list_files()],
        )
        if not file.path:
            names = (f"{file.source} {number}" if number > 1 else file.source for number in count(1))
            file = replace(
                file, source=next(name for name in names if name not in keys or name == self._request.replaced_key)
            )
        if previous is None and keys == [str(SAMPLE_STATION_FILE)] and not self.project.forecast.value.issues:
            previous = self._list_files()[0]
        elif previous:
            file = inherit_names(file, previous)
        if data and (conflicts := find_name_conflicts(data, file, previous)):
            dialog = NameConflictDialog(data, file, previous, conflicts, self)
            dialog.resolved.connect(partial(self._commit_import, attempt))
            dialog.rejected.connect(self._start_next_import)
            dialog.open()
        else:
            self._commit_import(attempt, file, previous)

    def _commit_import(self, attempt: ImportAttempt, file: StationFile, previous: StationFile | None) -> None:
        old_data = self.project.station_data.value
        try:
            data = add_file(old_data, file, previous)
        except InputError as error:
            self._skip_file(error)
            return
        self.undo_stack.commit(data, _("Open {file}").format(file=file.source))
        if isinstance(attempt.source, str):
            self._pasted_texts[file.key] = attempt.source
        elif attempt.source != SAMPLE_STATION_FILE:
            add_recent_file("stations", attempt.source)
        status = _("Read {count} series from {file}").format(count=len(file.source_series), file=file.source)
        self.status_message_posted.emit(status)
        self._queue.warnings += list_import_warnings(attempt, file, old_data, data)
        self._start_next_import()
