"""Runs, issues and exports runoff forecasts."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from PySide6.QtWidgets import QLayout

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Forecast, ForecastBatch, ForecastSettings, forecast_stations
from hydrogui.core.runoff.issues import ForecastIssue, append_issues, create_issues, find_issue
from hydrogui.presentation.bulletin import BulletinSources, write_bulletin
from hydrogui.presentation.export import build_and_write_report
from hydrogui.presentation.issues import describe_superseded_adjustments
from hydrogui.presentation.runoff import build_forecast_report, write_forecasts, write_traces
from hydrogui.state.project import Project
from hydrogui.ui.results_tab import ResultsTab
from hydrogui.ui.tabs.forecast.forms import DisplaySettingsForm, ForecastSettingsForm
from hydrogui.ui.tabs.forecast.issue_form import IssueForm
from hydrogui.ui.tabs.forecast.normal_form import NormalPeriodForm
from hydrogui.ui.tabs.forecast.results_view import ForecastResultsView
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.feedback import EmptyState
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row, create_side_panel
from hydrogui.ui.widgets.model_forms import ModelSetupForm, PassRuleForm


class ForecastTab(ResultsTab):
    def __init__(self, project: Project) -> None:
        super().__init__(project, project.forecast, "forecasts", self._create_results_view)
        self._issue_on_finish = False
        self.issue_runner = self.create_runner(self._store_issues)
        self.settings_form, self.setup_form = ForecastSettingsForm(project), ModelSetupForm(project)
        self.display_form, heading = DisplaySettingsForm(project), create_label(_("Show"), "heading")
        self.normal_form = NormalPeriodForm(project)
        self.issue_form = IssueForm(project)
        forms = (
            self.settings_form,
            self.issue_form,
            self.setup_form,
            heading,
            self.display_form,
            self.normal_form,
            PassRuleForm(project),
        )
        panel = create_side_panel(*forms, STRETCH, footer=self._create_footer())
        title = _("What will the river do next?")
        text = _("Forecast up to 12 months, with prediction intervals, exceedance probabilities and seasonal totals.")
        start_button = create_button(_("Forecast"), self.run, "primary", "play")
        self.build_layout(panel, EmptyState("chart-bell-curve-cumulative", title, text, start_button))

    def _create_results_view(self, project: Project) -> ForecastResultsView:
        view = ForecastResultsView(project)
        view.export_requested.connect(self._export_as)
        view.all_stations_requested.connect(lambda: self.run(all_stations=True))
        view.status_message_posted.connect(self.status_message_posted)
        return view

    def _create_footer(self) -> QLayout:
        self.run_button = create_button(_("Forecast"), self.run, "primary", "play", _("Forecast this station (F5)."))
        tooltip = _("Keep this forecast as issued, to be scored later.")
        self.issue_button = create_button(_("Issue"), self.issue_forecast, tooltip=tooltip)
        tooltip = _("Forecast every station for the same issue date, and keep the forecasts as issued.")
        self.issue_all_button = create_button(_("Issue for every station"), self.issue_all_forecasts, tooltip=tooltip)
        tooltip = _("Write a Word bulletin, an Excel workbook or a CSV table.")
        self.export_button = create_button(_("Export…"), self.export, tooltip=tooltip)
        button_row = create_row(self.issue_button, self.export_button)
        return create_column(self.job_bar, self.run_button, button_row, self.issue_all_button, spacing=6)

    @property
    def selected_forecast(self) -> Forecast | None:
        return next(iter(self.filter_by_selected_station(self.result.forecasts)), None) if self.result else None

    def build_settings(self, stations: tuple[str, ...] = ()) -> ForecastSettings:
        """Every station of the project shares the issue date, whichever of them are forecast."""
        settings: ForecastSettings = super().build_settings(stations)
        settings = replace(settings, basin=tuple(series.name for series in self.project.stations))
        return settings.with_normal_years(self.store.value.display_settings.normal_years, self.project.record)

    def run_stations(self, stations: tuple[str, ...]) -> None:
        self._issue_on_finish = False
        self.start_job(forecast_stations, stations)

    def issue_all_forecasts(self) -> None:
        self.run(all_stations=True)
        self._issue_on_finish = True

    def store_result(self, result: ForecastBatch) -> None:
        super().store_result(result)
        if self._issue_on_finish:
            self._start_issue(result.forecasts)

    def issue_forecast(self) -> None:
        if self.selected_forecast and self.is_result_current:
            self._start_issue((self.selected_forecast,))

    def _start_issue(self, forecasts: tuple[Forecast, ...]) -> None:
        state = self.store.value
        new_forecasts = [forecast for forecast in forecasts if find_issue(state.issues, forecast) is None]
        self.issue_runner.run(create_issues, new_forecasts, self.project.record, state.display_settings, date.today())

    def _store_issues(self, new_issues: list[ForecastIssue]) -> None:
        if new_issues:
            self.notice.show_message(describe_superseded_adjustments(self.store.value.issues, new_issues), "warning")
            self.store.update(issues=append_issues(self.store.value.issues, new_issues))
            template = _("Issue {number} is stored (stations: {count}). Save the project to keep it.")
            message = template.format(number=self.store.value.issues[-1].number, count=len(new_issues))
        else:
            message = _("These forecasts have already been issued, so no new issue was stored.")
        self.status_message_posted.emit(message)

    def show_state(self) -> None:
        forecast, issues = self.selected_forecast, self.store.value.issues
        has_issues = bool(issues)
        self.issue_form.refresh()
        self.setup_form.tuning_label.setVisible("vmd-lssvm" in self.store.value.settings.models)
        self.display_form.refresh()
        self.update_visibility(has_results=forecast is not None or has_issues)
        self.stale_notice.setVisible(forecast is not None and bool(self.stale_notice.text()))
        self.export_button.setEnabled(self.result is not None)
        self.issue_button.setEnabled(
            forecast is not None and self.is_result_current and not find_issue(issues, forecast)
        )
        self.issue_all_button.setEnabled(len(self.project.stations) > 1)
        if forecast or has_issues:
            self.results_view.show_forecast(forecast)

    def export(self) -> None:
        filters = {_("Word bulletin"): "*.docx", _("Excel workbook"): "*.xlsx", _("CSV table"): "*.csv"}
        self.export_result(_("Runoff forecast"), filters, self._write_export)

    def _export_as(self, suffix: str) -> None:
        if suffix == ".csv":
            self.export_result(_("Runoff traces"), {_("Traces"): "*.csv"}, self._write_traces, allow_excel=False)
        else:
            filters = {_("Word bulletin"): f"*{suffix}"}
            self.export_result(_("Runoff forecast"), filters, self._write_export, allow_excel=False)

    def _write_traces(self, path: Path) -> None:
        self.start_export(path, write_traces, self.result.forecasts, self.store.value.display_settings)

    def _write_export(self, path: Path) -> None:
        state, result, record = self.store.value, self.result, self.project.record
        assert record is not None
        settings = state.display_settings, self.project.pass_rule.value, state.issues
        match path.suffix.lower():
            case ".csv":
                self.start_export(path, write_forecasts, result.forecasts, state.display_settings)
            case ".docx":
                sources = BulletinSources(result, record, *settings, state.bulletin.for_issue(result.issue_date))
                self.start_export(path, write_bulletin, sources)
            case _:
                self.start_export(path, build_and_write_report, build_forecast_report, (result, *settings))
