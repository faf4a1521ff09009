"""The dialog that edits, tests and saves a live source. All its I/O runs in a worker process."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources import SourceSettings, SqlSettings, validate_tags
from hydrogui.ui.source_form.connection_forms import ConnectionForm
from hydrogui.ui.source_form.mapping_table import MappingTable
from hydrogui.ui.source_form.tag_browser import TagBrowser
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import SegmentedControl, commit_pending_edit, create_button, create_label
from hydrogui.ui.widgets.feedback import JobProgressBar, Notice
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths, prompt_save_path
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row
from hydrogui.workers.runner import Runner
lazy from hydrogui.core.sources import SourceCheck, UntrustedCertificateError, check_source, trust_certificate
lazy from hydrogui.core.timeseries import Quality
lazy from hydrogui.workers.source_jobs import BrowseResult, browse_tags, load_source, save_source

_MAX_LISTED_WARNINGS = 3


class SourceDialog(QDialog):
    """Once it is accepted, `path` is the saved SOURCE.toml and `settings` are its contents."""

    def __init__(self, parent: QWidget, plant: Plant, path: Path | None = None) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.settings: SourceSettings | None = None
        self._layout, self._pages = plant.to_log_layout(), dict[str, tuple[ConnectionForm, MappingTable]]()
        self._on_finished: Callable[..., object] = self._show_settings
        self._repeat_request: Callable[[], object] = self.test_connection
        self._unconfirmed = ("", "")  # an endpoint and its certificate's fingerprint
        self.runner = Runner(self)
        self.runner.finished.connect(self._handle_result)
        self.runner.failed.connect(self._handle_error)
        self.finished.connect(self.runner.close)
        self._build_widgets()
        self._show_kind()
        if path:
            self._start_job(self._show_settings, load_source, path)

    def _build_widgets(self) -> None:
        self.setWindowTitle(_("Live source"))
        self.resize(1180, 660)
        kinds = {"opcua": "OPC UA", "modbus": "Modbus TCP", "sql": _("SQL historian"), "file": _("Log file")}
        self.kind_selector, self.browser = SegmentedControl(kinds), TagBrowser()
        self.kind_selector.value_selected.connect(self._show_kind)
        self.browser.branch_requested.connect(self.browse_tags)
        self.browser.tag_activated.connect(self._assign_tag)
        self.trust_button = create_button(_("Trust this certificate"), self._trust_certificate)
        self.notice, self._form_slot, self._table_slot = Notice(self.trust_button), create_column(), create_column()
        assurance = create_label(_("hydrogui only reads from the plant. It never writes to it."), "secondary")
        browse_button = create_button(_("Browse tags"), self.browse_tags, icon_name="file-tree")
        assign_button = create_button(_("Use for the selected row"), self.browser.activate_current_item)
        hint = create_label(_("Select a row, then double-click its tag on the left, or type it."), "secondary")
        test_button = create_button(_("Test connection"), self.test_connection, icon_name="lan-connect")
        tags = create_row(
            (create_column(create_row(browse_button, STRETCH, assign_button), self.browser), 2),
            (create_column(create_row(hint, STRETCH, test_button), self._table_slot), 3),
            spacing=MARGIN,
        )
        open_button, save_button = (
            create_button(_("Open…"), self.open_file),
            create_button(_("Save"), self.save, "primary"),
        )
        cancel_button = create_button(_("Cancel"), self.reject)
        buttons = create_row(open_button, (JobProgressBar(self.runner), 1), STRETCH, save_button, cancel_button)
        header = create_row(self.kind_selector, STRETCH, assurance)
        self.setLayout(
            create_column(header, self._form_slot, (tags, 1), self.notice, buttons, margin=MARGIN, spacing=MARGIN)
        )
        test_button.setDefault(True)

    @property
    def form(self) -> ConnectionForm:
        return self._pages[self.kind_selector.value][0]

    @property
    def table(self) -> MappingTable:
        return self._pages[self.kind_selector.value][1]

    def _show_kind(self) -> None:
        if (kind := self.kind_selector.value) not in self._pages:
            self._pages[kind] = (ConnectionForm(kind), MappingTable(self._layout.columns, kind == "modbus"))
            self.form.selection_changed.connect(self.browse_tags)
            self._form_slot.addWidget(self.form)
            self._table_slot.addWidget(self.table)
        for page_kind, widgets in self._pages.items():
            for widget in widgets:
                widget.setVisible(page_kind == kind)
        self.runner.cancel()
        self.browser.clear()
        self._show_message("")

    def _show_message(self, text: str, tone: str = "info") -> None:
        self.trust_button.hide()
        self.notice.show_message(text, tone)

    def _assign_tag(self, tag: str) -> None:
        self.table.assign_tag(tag)

    def _start_job(
        self, on_finished: Callable[..., object], function: Callable[..., object], *arguments: object
    ) -> None:
        self._on_finished = on_finished
        self._show_message("")
        self.runner.run(function, *arguments)

    def _handle_result(self, result: object) -> None:
        self._on_finished(result)

    def _handle_error(self, error: Exception) -> None:
        if isinstance(error, UntrustedCertificateError):
            self._unconfirmed = (error.endpoint, error.fingerprint)
            advice = _("Trust it only if the server's own settings show the same thumbprint or fingerprint.")
            self.notice.show_message(f"{error.summary} {advice}", "warning")
            self.trust_button.show()
        else:
            self.trust_button.hide()
            self.notice.show_error(error)

    def _trust_certificate(self) -> None:
        self._start_job(lambda _result: self._repeat_request(), trust_certificate, *self._unconfirmed)

    def _read_settings(self, includes_tags: bool = True) -> SourceSettings | None:
        """Return None, after showing the error, if a field is invalid."""
        commit_pending_edit(self)
        try:
            return self.form.read_settings(self.table.read_tags() if includes_tags else {})
        except InputError as error:
            self._handle_error(error)
            return None

    def browse_tags(self, parent: str = "") -> None:
        if settings := self._read_settings(includes_tags=False):
            self._repeat_request = partial(self.browse_tags, parent)
            self._start_job(
                self._show_entries, browse_tags, settings, parent, self._layout, self.form.password_field.text()
            )

    def _show_entries(self, result: BrowseResult) -> None:
        self.browser.show_entries(result.parent, result.entries)
        self.table.match_entries(result.entries)
        if self.form.kind == "sql":
            self.form.set_database_names(result.tables, result.columns)
            self._show_message("" if result.entries else _("Connected. Choose the table and its columns."))

    def test_connection(self) -> None:
        if not (settings := self._read_settings()):
            return
        if not settings.tags and settings.kind != "file":
            self.browse_tags()
            return
        self._repeat_request = self.test_connection
        self.table.show_check(None)
        self._start_job(self._show_check, check_source, settings, self._layout, self.form.password_field.text())

    def _show_check(self, check: SourceCheck) -> None:
        self.table.show_check(check)
        samples = list(map(check.readings.get, self._layout.columns))
        count = sum(sample is not None and sample.quality != Quality.BAD for sample in samples)
        summary = _("Connected. Columns with a reading: {count} of {total}. Compare them with the plant's displays.")
        warnings = [f"{name}: {text}" for name, text in check.warnings.items()][:_MAX_LISTED_WARNINGS]
        text = "\n".join((summary.format(count=count, total=len(samples)), *warnings))
        self._show_message(text, "warning" if warnings or count < len(samples) else "good")

    def open_file(self) -> None:
        for path in prompt_open_paths(self, _("Open a live source"), {_("Live source"): "*.toml"}):
            self._start_job(self._show_settings, load_source, path)

    def _show_settings(self, result: tuple[Path, SourceSettings]) -> None:
        self.path, settings = result
        self.kind_selector.set_value(settings.kind)
        self._show_kind()
        self.form.set_settings(settings)
        self.table.set_tags(settings.tags)

    def save(self) -> None:
        """Save to the file that was opened, or else ask for a path."""
        if not (settings := self._read_settings()):
            return
        try:
            validate_tags(settings, self._layout.columns)
            if isinstance(settings, SqlSettings) and not (settings.table and settings.time):
                raise InputError(_("Choose the table and its time column."))
        except InputError as error:
            self._handle_error(error)
            return
        if path := self.path or prompt_save_path(
            self, _("Save the live source"), {_("Live source"): "*.toml"}, "source"
        ):
            self._start_job(self._accept_settings, save_source, path, settings, self.form.password_field.text())

    def _accept_settings(self, result: tuple[Path, SourceSettings]) -> None:
        self.path, self.settings = result
        self.form.password_field.clear()
        self.accept()
