"""The Basin page: the stations that add up, and their total."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import BASIN_KEY, Forecast
from hydrogui.presentation.runoff.basin import BasinView, build_basin_view
from hydrogui.state.project import Project
from hydrogui.ui.tabs.forecast.pages import ForecastPage
from hydrogui.ui.tabs.forecast.volume_field import VolumeField
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row
from hydrogui.workers.runner import Runner

_Check = Qt.CheckState


class BasinPage(ForecastPage):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.station_list, self.volume_field = QListWidget(), VolumeField(project)
        self.station_list.setProperty("role", "compact")
        self.station_list.setFixedWidth(190)
        self.summary_notice, self.chart_view = Notice(), ChartView()
        self.run_button = create_button(_("Forecast every station"), self.all_stations_requested.emit)
        hint = create_label(_("Tick the stations to add. Omit any that lies upstream of another."), "secondary", True)
        hint.setFixedWidth(190)
        self.table_view.setFixedHeight(4 * self.table_view.verticalHeader().defaultSectionSize())
        stations = create_column(hint, (self.station_list, 1), self.run_button)
        volume_row = create_row(self.volume_field, STRETCH)
        results = create_column(self.summary_notice, volume_row, (self.chart_view, 1000), STRETCH)
        self.setLayout(create_column((create_row(stations, (results, 1)), 1), self.table_view, margin=8))
        self.runner = Runner(self)  # hundreds of stations are too slow to add in the GUI thread
        self.runner.finished.connect(self._show_view)
        self.runner.failed.connect(self.summary_notice.show_error)
        self.station_list.itemChanged.connect(self._store_stations)

    def show_forecast(self, forecast: Forecast) -> None:
        state = self.project.forecast.value
        assert state.result is not None
        names = tuple(station.name for station in self.project.stations)
        self.run_button.setVisible(not set(names) <= set(state.result.stations))
        self.runner.run(build_basin_view, state.result.forecasts, state.display_settings, self.project.pass_rule.value)

    def _show_view(self, view: BasinView) -> None:
        names = list(dict.fromkeys([*(station.name for station in self.project.stations), *view.stations]))
        with QSignalBlocker(self.station_list):
            if [self.station_list.item(row).text() for row in range(self.station_list.count())] != names:
                self.station_list.clear()
                self.station_list.addItems(names)
            for row, name in enumerate(names):
                self.station_list.item(row).setCheckState(_Check.Checked if name in view.stations else _Check.Unchecked)
        self.summary_notice.show_message(view.summary, "info" if view.chart else "warning")
        self.volume_field.show_season(BASIN_KEY, view.season)
        self.chart_view.setVisible(view.chart is not None)
        self.table_view.setVisible(view.table is not None)
        if view.chart and view.table:
            self.chart_view.show_chart(view.chart)
            self.table_view.show_table(view.table)

    def _store_stations(self) -> None:
        items = map(self.station_list.item, range(self.station_list.count()))
        stations = tuple(item.text() for item in items if item.checkState() == _Check.Checked)
        store = self.project.forecast
        store.update(display_settings=replace(store.value.display_settings, basin_stations=stations))
