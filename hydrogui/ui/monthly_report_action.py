"""The button and dialog that export a plant's monthly report, on the Dosing and Monitor tabs."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from hydrogui.core.i18n import LANGUAGES, _, get_language
from hydrogui.core.timeseries import Month, format_month, to_month
from hydrogui.ui.tab import Tab
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_label
from hydrogui.ui.widgets.dose_dialog import EntryDialog
from hydrogui.ui.widgets.file_dialogs import prompt_save_path
from hydrogui.ui.widgets.layout import create_column, create_form
lazy from hydrogui.workers.report_jobs import ReportInputs, export_monthly_report

_STORED_MONTHS = 36  # offered for a sample store, whose start is unknown here


class MonthlyReportDialog(EntryDialog):
    def __init__(self, parent: QWidget, inputs: ReportInputs, months: range) -> None:
        self.month_box = ValueComboBox({month: format_month(month) for month in reversed(months)})
        self.language_box = ValueComboBox(LANGUAGES)
        now = inputs.now or datetime.now()
        self.month_box.set_value(min(months[-1], to_month(now.year, now.month) - 1))
        self.language_box.set_value(get_language())
        text = _("Pass rates from the raw readings, exceedances, and coagulant use against earlier months.")
        text += " " + (_("The model's advice, alarms and predictions are reviewed too.") if inputs.model else "")
        form = create_form((_("Month"), self.month_box), (_("Language"), self.language_box))
        super().__init__(parent, _("Monthly report"), _("Save…"), create_label(text, "secondary", wrap=True), form)

    def read_entry(self) -> tuple[Month, str]:
        return self.month_box.value, self.language_box.value


class MonthlyReportAction(QWidget):
    """`get_inputs` returns None, after showing why, if there is nothing to report on."""

    def __init__(
        self, tab: Tab, get_inputs: Callable[[], ReportInputs | None], on_retrain: Callable[[], object] | None
    ) -> None:
        super().__init__()
        self._tab, self._get_inputs, self.on_retrain, self._path = tab, get_inputs, on_retrain, Path()
        self.runner = tab.create_runner(self._on_report_written)
        self.setLayout(create_column(create_button(_("Monthly report…"), self.open_dialog)))

    def open_dialog(self) -> MonthlyReportDialog | None:
        if (inputs := self._get_inputs()) is None:
            return None
        dialog = MonthlyReportDialog(self._tab, inputs, self._list_months(inputs))
        dialog.submitted.connect(lambda _entry: self._start_export(dialog, inputs))
        dialog.open()
        return dialog

    def _list_months(self, inputs: ReportInputs) -> range:
        if inputs.now is None and (log := self._tab.project.dosing.value.log):
            first, last = (to_month(time.year, time.month) for time in log.times[[0, -1]].tolist())
            return range(first, last + 1)
        now = inputs.now or datetime.now()
        return range((last := to_month(now.year, now.month)) - _STORED_MONTHS, last + 1)

    def _start_export(self, dialog: MonthlyReportDialog, inputs: ReportInputs) -> None:
        month, language = dialog.read_entry()
        filters = {_("Word document"): "*.docx", _("Excel workbook"): "*.xlsx", _("CSV data"): "*.csv"}
        if path := prompt_save_path(self._tab, _("Save as"), filters, f"{_('Monthly report')} {format_month(month)}"):
            dialog.accept()
            self._path = path
            self._tab.notice.clear()
            self.runner.run(export_monthly_report, path, inputs, month, language)

    def _on_report_written(self, has_degraded: bool) -> None:
        self._tab.status_message_posted.emit(_("Saved {file}").format(file=self._path))
        if has_degraded and self.on_retrain is None:
            message = _("The model's predictions no longer hold. Ask the engineer to retrain it.")
            self._tab.notice.show_message(message, "warning")
        elif has_degraded and self.on_retrain:
            question = _("The model's predictions no longer hold. Go to retraining? The present model is kept.")
            if QMessageBox.question(self._tab, "hydrogui", question) == QMessageBox.StandardButton.Yes:
                self.on_retrain()
