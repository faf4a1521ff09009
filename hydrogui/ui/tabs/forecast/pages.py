"""The pages of the forecast results view. Only the current page is updated."""

from collections.abc import Iterator
from functools import cached_property

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.runoff import Forecast
from hydrogui.presentation.content import Table
from hydrogui.presentation.runoff import backtest_charts, forecasts, labels, skill
from hydrogui.state.project import Project
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import create_column, create_frame, create_row, create_splitter
from hydrogui.ui.widgets.runoff_controls import LeadComboBox, select_station_on_double_click
from hydrogui.ui.widgets.scheduling import IncrementalTask
from hydrogui.ui.widgets.table_view import TableView
from hydrogui.workers.runner import Runner


class ForecastPage(QWidget):
    export_requested = Signal(str)  # the suffix of the file to export
    all_stations_requested = Signal()  # forecast every station

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project

    # Created on first use, so that a page without them leaves no widget that has no parent.
    @cached_property
    def table_view(self) -> TableView:
        return TableView()

    @cached_property
    def note_label(self) -> QLabel:
        return create_label(role="secondary", wrap=True)

    def show_forecast(self, forecast: Forecast) -> None:
        """Raises `InputError` if `forecast` cannot be shown with the current display settings."""
        raise NotImplementedError

    def show_table(self, table: Table) -> None:
        self.table_view.show_table(table)
        self.note_label.setText(table.note)


class MonthsPage(ForecastPage):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.chart_view = ChartView()
        splitter = create_splitter("forecast", (self.chart_view, 5), (self.table_view, 4))
        self.setLayout(create_column((splitter, 1), self.note_label, margin=4))

    def show_forecast(self, forecast: Forecast) -> None:
        settings = self.project.forecast.value.display_settings
        converted, threshold = settings.convert_forecast(forecast), settings.thresholds.get(forecast.station)
        self.chart_view.show_chart(forecasts.build_fan_chart(converted, threshold))
        table = forecasts.build_monthly_table(converted, threshold)
        if threshold is not None:  # the last column may be out of view
            table = table.select_columns([0, 1, -1, *range(2, len(table.columns) - 1)])
        self.show_table(table)


class VerificationPage(ForecastPage):
    _forecast: Forecast  # set before `lead_combo` has any option

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._update_task = IncrementalTask(self, interval_ms=15)  # allows a repaint between steps
        self._headline_lead = 1  # `lead_combo` is reset when it changes
        self.lead_combo, self.months_view = LeadComboBox(), TableView()
        self.lead_chart, self.month_chart, self.reliability_chart = ChartView(), ChartView(), ChartView()
        charts = create_frame(create_row((self.lead_chart, 4), (self.month_chart, 4), (self.reliability_chart, 3)))
        tables = create_frame(create_row(self.table_view, self.months_view, spacing=8))
        splitter = create_splitter("trust", (charts, 1), (tables, 1))  # "trust" is the existing preference key
        self.setLayout(create_column((splitter, 1), create_row((self.note_label, 1), self.lead_combo), margin=4))
        self.lead_combo.value_selected.connect(lambda: self.show_forecast(self._forecast))

    def show_forecast(self, forecast: Forecast) -> None:
        self._forecast = forecast
        self._update_task.run(self._update_views(forecast))

    def _update_views(self, forecast: Forecast) -> Iterator[None]:
        backtest, rule = forecast.backtest, self.project.pass_rule.value
        if backtest is None:
            raise InputError(skill.describe_backtest_skill(None))
        yield
        self.lead_combo.set_leads(forecast.leads.tolist())
        if forecast.headline_lead != self._headline_lead:
            self._headline_lead = forecast.headline_lead
            self.lead_combo.set_value(forecast.headline_lead)
        self.lead_chart.show_chart(backtest_charts.build_skill_by_lead_chart([backtest]))
        self.month_chart.show_chart(backtest_charts.build_skill_by_month_chart(backtest, self.lead_combo.value))
        self.reliability_chart.show_chart(backtest_charts.build_reliability_chart(backtest, self.lead_combo.value))
        yield
        self.table_view.show_table(skill.build_backtest_by_lead_table(backtest, rule))
        self.months_view.show_table(skill.build_backtest_by_month_table(backtest, rule, self.lead_combo.value))
        notes = labels.describe_model_inputs(forecast.provenance, self.project.effective_setup)
        notes += labels.describe_unused_predictors(self.project.effective_setup, [forecast])
        self.note_label.setText(" ".join([labels.describe_pass_rule(rule), *notes]))


class StationsPage(ForecastPage):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.error_notice = Notice()
        self.setLayout(create_column(self.error_notice, (self.table_view, 1), self.note_label, margin=4))
        self.runner = Runner(self)  # a table of hundreds of stations is too slow to build in the GUI thread
        self.runner.finished.connect(self.show_table)
        self.runner.failed.connect(self.error_notice.show_error)
        select_station_on_double_click(self.table_view, project)

    def show_forecast(self, forecast: Forecast) -> None:
        state = self.project.forecast.value
        self.error_notice.clear()
        all_forecasts = state.result.forecasts if state.result else ()
        self.runner.run(forecasts.build_headline_table, all_forecasts, state.display_settings)
