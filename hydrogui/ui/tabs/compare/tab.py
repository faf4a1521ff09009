"""Runs the model comparison and shows its backtests as they finish."""

from pathlib import Path

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Backtest, Comparison
from hydrogui.core.runoff.evaluation import compare_models
from hydrogui.presentation.export import build_and_write_report
from hydrogui.presentation.runoff import build_comparison_report
from hydrogui.state.project import Project
from hydrogui.ui.results_tab import ResultsTab
from hydrogui.ui.study import StudyAction
from hydrogui.ui.tabs.compare.results_view import ComparisonResultsView
from hydrogui.ui.tabs.compare.settings_form import ComparisonSettingsForm
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.feedback import EmptyState
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_row, create_side_panel
from hydrogui.ui.widgets.model_forms import ModelSetupForm, PassRuleForm
from hydrogui.ui.widgets.runoff_controls import StationComboBox
from hydrogui.ui.widgets.scheduling import defer_repaint
lazy from hydrogui.ui.tabs.compare.study_dialog import RunoffStudyDialog
lazy from hydrogui.workers.study_jobs import write_runoff_study


class CompareTab(ResultsTab):
    def __init__(self, project: Project) -> None:
        super().__init__(project, project.comparison, "backtests", ComparisonResultsView)
        self._partial_results: list[Backtest] = []
        self.runner.result_published.connect(self._on_result_published)
        station_form = create_form((_("Station"), StationComboBox(project)))
        self.settings_form = ComparisonSettingsForm(project.comparison, project.tuning)
        self.setup_form = ModelSetupForm(project)
        forms = station_form, self.settings_form, self.setup_form, PassRuleForm(project)
        tooltip = _("Backtest the models at this station (F5).")
        self.run_button = create_button(_("Compare"), self.run, "primary", "play", tooltip)
        tooltip = _("Backtest the models at every station.")
        self.run_all_button = create_button(_("All stations"), lambda: self.run(all_stations=True), tooltip=tooltip)
        tooltip = _("Write the tables and charts to an Excel workbook.")
        self.export_button = create_button(_("Export…"), self.export, tooltip=tooltip)
        self.study_action = StudyAction(self, self.open_study_dialog)
        buttons = create_row(self.run_all_button, self.export_button)
        footer = create_column(self.job_bar, self.run_button, buttons, self.study_action)
        text = _(
            "Each model forecasts the last years of the record month by month from past data only, "
            "and is scored against the observations and against climatology."
        )
        start_button = create_button(_("Compare"), self.run, "primary", "play")
        placeholder = EmptyState("chart-multiple", _("How well would each model have forecast?"), text, start_button)
        self.build_layout(create_side_panel(*forms, STRETCH, footer=footer), placeholder)

    def run_stations(self, stations: tuple[str, ...]) -> None:
        self._partial_results = []
        self.start_job(compare_models, stations)

    def _on_result_published(self, result: object) -> None:
        if isinstance(result, Backtest):
            self._partial_results.append(result)
            if self.filter_by_selected_station([result]):
                defer_repaint(self)
                self.invalidate()

    def store_result(self, result: Comparison) -> None:
        self._partial_results = []
        super().store_result(result)

    def show_state(self) -> None:
        result, rule = self.result, self.project.pass_rule.value
        if backtests := self.filter_by_selected_station(self._partial_results if self.runner.is_busy else ()):
            self.results_view.show_backtests(backtests, backtests, self.project.effective_setup, rule)
        elif result and (backtests := self.filter_by_selected_station(result.backtests)):
            self.results_view.show_backtests(backtests, result.backtests, result.settings.setup, rule)
        self.update_visibility(has_results=bool(backtests))
        self.run_all_button.setEnabled(len(self.project.stations) > 1)
        self.export_button.setEnabled(result is not None)

    def export(self) -> None:
        self.export_result(_("Model comparison"), {}, self._write_report)

    def _write_report(self, path: Path) -> None:
        arguments = self.result, self.project.pass_rule.value
        self.start_export(path, build_and_write_report, build_comparison_report, arguments)

    def open_study_dialog(self) -> RunoffStudyDialog:
        dialog = RunoffStudyDialog(self)
        dialog.accepted.connect(lambda: self._start_study(dialog))
        dialog.open()
        return dialog

    def _start_study(self, dialog: RunoffStudyDialog) -> None:
        dialog.store_settings()
        settings = self.build_settings(dialog.stations), self.store.value.study, dialog.figure_settings
        self.study_action.start_job(write_runoff_study, dialog.directory, self.project.record, *settings)
