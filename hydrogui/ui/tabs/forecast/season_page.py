"""The Season page: the total of the chosen months, its verification, and how successive issues changed it."""

from collections.abc import Iterator
from dataclasses import replace

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import Forecast, SeasonForecast
from hydrogui.core.timeseries import format_month_name
from hydrogui.presentation.runoff import seasons
from hydrogui.presentation.runoff.season_history import build_season_history_table
from hydrogui.state.project import Project
from hydrogui.ui.tabs.forecast.pages import ForecastPage
from hydrogui.ui.tabs.forecast.volume_field import VolumeField
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_frame, create_row, create_tab_widget
from hydrogui.ui.widgets.scheduling import IncrementalTask
from hydrogui.ui.widgets.table_view import TableView


class SeasonPage(ForecastPage):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._update_task = IncrementalTask(self)
        months = {month: format_month_name(month) for month in range(12)}
        tooltip = _("Months already observed contribute their observed values.")
        self.first_month_combo = ValueComboBox(months, tooltip).fit_to_contents()
        self.last_month_combo = ValueComboBox(months, tooltip).fit_to_contents()
        self.volume_field, self.summary_notice, self.chart_view = VolumeField(project), Notice(), ChartView()
        self.history_view, self.backtest_view = TableView(), TableView()
        tooltip = _("Write 1,000 equally likely sequences of monthly flows for each station, as a CSV file.")
        self.traces_button = create_button(
            _("Export traces…"), lambda: self.export_requested.emit(".csv"), tooltip=tooltip
        )
        self.table_view.setFixedHeight(4 * self.table_view.verticalHeader().defaultSectionSize())
        self.detail_tabs = create_tab_widget(
            (_("Backtest"), self.backtest_view), (_("Successive issues"), self.history_view)
        )
        details = create_row((self.chart_view, 4), (self.detail_tabs, 5))
        self._content = create_frame(create_column((details, 1), self.table_view))
        toolbar = create_row(
            *(create_label(_("First month")), self.first_month_combo, create_label(_("Last month"))),
            *(self.last_month_combo, self.volume_field, STRETCH, self.traces_button),
        )
        self.setLayout(create_column(toolbar, self.summary_notice, (self._content, 1000), STRETCH, margin=8))
        self.first_month_combo.value_selected.connect(self._on_month_selected)
        self.last_month_combo.value_selected.connect(self._on_month_selected)

    def _on_month_selected(self) -> None:
        store, season = self.project.forecast, (self.first_month_combo.value, self.last_month_combo.value)
        store.update(display_settings=replace(store.value.display_settings, season=season))

    def show_forecast(self, forecast: Forecast) -> None:
        settings, rule = self.project.forecast.value.display_settings, self.project.pass_rule.value
        first_month, last_month = settings.find_season(forecast)
        self.first_month_combo.set_value(first_month % 12)
        self.last_month_combo.set_value(last_month % 12)
        try:
            season = settings.summarize_season(forecast, rule)
        except InputError as error:
            self.volume_field.show_season(forecast.station, None)
            self.summary_notice.show_message(str(error), "warning")
            self._content.hide()
            return
        self._content.show()
        self.volume_field.show_season(forecast.station, season)
        summary = f"{seasons.describe_season(season)}\n{seasons.describe_season_skill(season.scores)}"
        self.summary_notice.show_message(summary, "info" if season.is_skillful else "warning")
        self._update_task.run(self._update_views(forecast, season))

    def _update_views(self, forecast: Forecast, season: SeasonForecast) -> Iterator[None]:
        settings, rule = self.project.forecast.value.display_settings, self.project.pass_rule.value
        self.table_view.show_table(seasons.build_season_table(replace(season, volume=None)))  # the notice has that
        yield
        self.chart_view.show_chart(seasons.build_exceedance_chart(season, forecast.model))
        yield
        self.backtest_view.show_table(seasons.build_season_backtest_table(season, rule))
        issues = self.project.forecast.value.issues
        self.history_view.show_table(build_season_history_table(issues, forecast, season.total, settings))
