"""The page of the project's issued forecasts and their verification."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Forecast
from hydrogui.core.runoff.issues import ForecastIssue, select_issues
from hydrogui.core.timeseries import Month
from hydrogui.state.project import Project
from hydrogui.ui.tabs.forecast.issue_dialogs import AdjustmentDialog, WithdrawalDialog
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.file_dialogs import prompt_save_path
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row
from hydrogui.ui.widgets.table_view import TableView
from hydrogui.workers.runner import Runner
from hydrogui.workers.verification_jobs import (
    VerificationContent,
    VerificationRequest,
    build_verification_content,
    export_verification,
)

_STATION_COLUMN, _NUMBER_COLUMN, _MONTH_COLUMN = 0, 1, 4  # of the tables of issues and values
_REMARKS_COLUMN = 9  # of the table of issues


class IssuedPage(QWidget):
    """Lists every issue of the project, including those of stations that it no longer has."""

    status_message_posted = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._export_message = project, ""
        self._chart_view: ChartView | None = None
        views = {
            "issues": _("Issues"),
            "values": _("Issued values"),
            "station": _("Scores by station"),
            "lead": _("Scores by lead"),
            "year": _("Scores by year"),
            "reliability": _("Reliability"),
            "adjustments": _("Scores of adjustments"),
        }
        self.view_combo = ValueComboBox(views, _("What to show.")).fit_to_contents()
        self.station_combo = ValueComboBox(tooltip=_("The stations shown and exported."))
        self.station_combo.setMinimumContentsLength(18)
        self.summary_notice, self.error_notice, self.table_view = Notice(), Notice(), TableView()
        self.table_view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self._note_label = create_label(role="secondary", wrap=True)
        tooltip = _("Store the forecaster's value for a month of the selected issue, with the reason.")
        self.adjust_button = create_button(_("Adjust…"), self.open_adjustment_dialog, tooltip=tooltip)
        tooltip = _("Mark the selected issue as withdrawn, with the reason.")
        self.withdraw_button = create_button(_("Withdraw…"), self.open_withdrawal_dialog, tooltip=tooltip)
        tooltip = _("Write the verification report for Word or Excel, or every issued value as CSV.")
        self.export_button = create_button(_("Verification report…"), self.export_report, tooltip=tooltip)
        buttons = self.adjust_button, self.withdraw_button, self.export_button
        toolbar = create_row(self.view_combo, self.station_combo, STRETCH, *buttons)
        self._content_row = create_row((self.table_view, 3))
        notices = self.error_notice, self.summary_notice
        self.setLayout(create_column(toolbar, *notices, (self._content_row, 1), self._note_label, margin=8))
        self.runner, self.export_runner = Runner(self), Runner(self)
        self.runner.finished.connect(self._show_content)
        self.export_runner.finished.connect(lambda: self.status_message_posted.emit(self._export_message))
        for runner in (self.runner, self.export_runner):
            runner.failed.connect(self.error_notice.show_error)
        self.view_combo.value_selected.connect(self.refresh)
        self.station_combo.value_selected.connect(self.refresh)
        self.table_view.selectionModel().selectionChanged.connect(self._update_controls)

    def show_forecast(self, forecast: Forecast | None) -> None:
        self.refresh()

    def refresh(self) -> None:
        stations = {issue.station: issue.station for issue in self._project.forecast.value.issues}
        self.station_combo.set_options({"": _("All stations")} | stations)
        self.error_notice.clear()
        self.runner.run(build_verification_content, self._build_request(), self.view_combo.value)
        self._update_controls()

    def _build_request(self) -> VerificationRequest:
        station = self.station_combo.value
        return VerificationRequest.from_project(self._project.state, (station,) if station else ())

    def _show_content(self, content: VerificationContent) -> None:
        tone = "warning" if content.caveats else "info"
        self.summary_notice.show_message(" ".join([content.summary, *content.caveats]), tone)
        self.table_view.show_table(content.table)
        if content.chart and self._chart_view is None:
            self._chart_view = ChartView()
            self._content_row.addWidget(self._chart_view, 2)
        if self._chart_view:
            self._chart_view.setVisible(content.chart is not None)
            if content.chart:
                self._chart_view.show_chart(content.chart)
        self._update_controls()

    def _update_controls(self) -> None:
        table, rows = self.table_view.table, [] if self.runner.is_busy else self.table_view.get_selected_rows()
        is_listing, note = self.view_combo.value in ("issues", "values"), table.note
        if self.view_combo.value == "issues":
            note = str(table.rows[rows[0]][_REMARKS_COLUMN]) if rows else _("Select an issue to adjust or withdraw it.")
        self._note_label.setText(note)
        for button in (self.adjust_button, self.withdraw_button):
            button.setVisible(is_listing)
            button.setEnabled(len(rows) == 1)
        self.export_button.setEnabled(bool(self._project.forecast.value.issues))

    def _get_selection(self) -> tuple[ForecastIssue, Month]:
        row: Any = self.table_view.table.rows[self.table_view.get_selected_rows()[0]]
        (issue,) = select_issues(self._project.forecast.value.issues, row[_NUMBER_COLUMN], [row[_STATION_COLUMN]])
        return issue, row[_MONTH_COLUMN]

    def open_adjustment_dialog(self) -> None:
        AdjustmentDialog(self, self._project, *self._get_selection()).open()

    def open_withdrawal_dialog(self) -> None:
        WithdrawalDialog(self, self._project, self._get_selection()[0]).open()

    def export_report(self) -> None:
        filters = {_("Word document"): "*.docx", _("Excel workbook"): "*.xlsx", _("CSV table"): "*.csv"}
        if path := prompt_save_path(self, _("Save as"), filters, _("Verification report")):
            self._export_message = _("Saved {file}").format(file=path)
            self.export_runner.run(export_verification, path, self._build_request())
