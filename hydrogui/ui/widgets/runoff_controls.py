"""The station and lead time selectors of the runoff tabs."""

from collections.abc import Iterable

from hydrogui.core.i18n import _
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import ValueComboBox
from hydrogui.ui.widgets.table_view import TableView


class StationComboBox(ValueComboBox):
    def __init__(self, project: Project) -> None:
        super().__init__(tooltip=_("The station shown on every tab."))
        self._project = project
        self.value_selected.connect(project.selected_station.set)
        project.station_data.changed.connect(self._update_options)
        project.selected_station.changed.connect(self._update_selection)
        self._update_options()

    def _update_options(self) -> None:
        self.set_options({station.name: station.name for station in self._project.stations})
        self._update_selection()

    def _update_selection(self) -> None:
        if series := self._project.selected_series:
            self.set_value(series.name)


class LeadComboBox(ValueComboBox):
    def __init__(self) -> None:
        super().__init__(tooltip=_("The lead time of the forecasts shown, in months."))
        self.fit_to_contents()

    def set_leads(self, leads: Iterable[int]) -> None:
        self.set_options({lead: _("Lead {lead}").format(lead=lead) for lead in leads})


def select_station_on_double_click(view: TableView, project: Project) -> None:
    """Make a double click in `view` select the station named in the first column of that row."""
    selected_station = project.selected_station
    view.doubleClicked.connect(lambda: selected_station.set(str(view.table.rows[view.get_selected_rows()[0]][0])))
