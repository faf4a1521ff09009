"""The open project: one `Store` per field of `ProjectState`."""

from dataclasses import fields
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from hydrogui.core.runoff import ModelSetup
from hydrogui.core.timeseries import StationRecord, StationSeries
from hydrogui.state.plant_monitor import PlantMonitor
from hydrogui.state.store import Store
from hydrogui.storage.project_state import ProjectState
from hydrogui.storage.source_paths import list_source_paths


class Project(QObject):
    edited = Signal()

    def __init__(self, state: ProjectState | None = None, monitor: PlantMonitor | None = None) -> None:
        super().__init__()
        self.monitor = monitor or PlantMonitor(self)
        state = state or ProjectState()
        self.station_data = Store(state.station_data, self)
        self.selected_station = Store(state.selected_station, self)
        self.tuning = Store(state.tuning, self)
        self.setup = Store(state.setup, self)
        self.pass_rule = Store(state.pass_rule, self)
        self.comparison = Store(state.comparison, self)
        self.forecast = Store(state.forecast, self)
        self.dosing = Store(state.dosing, self)
        for store in self.findChildren(Store):
            if store is not self.selected_station:  # selecting a station does not count as an edit
                store.changed.connect(self.edited)
        self.dosing.changed.connect(self._synchronize_monitor)
        self._synchronize_monitor()

    def _synchronize_monitor(self) -> None:
        self.monitor.synchronize_model(self.dosing.value)

    @property
    def state(self) -> ProjectState:
        return ProjectState(**{field.name: getattr(self, field.name).value for field in fields(ProjectState)})

    def set_state(self, state: ProjectState) -> None:
        """Change several stores before any of them signals, so that no slot sees them inconsistent."""
        values = {getattr(self, field.name): getattr(state, field.name) for field in fields(ProjectState)}
        changed_stores = [store for store, value in values.items() if store.value is not value]
        for store in changed_stores:
            store.value = values[store]
        for store in changed_stores:
            store.changed.emit()

    @property
    def record(self) -> StationRecord | None:
        """The station record with the user's corrections applied."""
        return self.station_data.value.record if self.station_data.value else None

    def list_source_paths(self) -> list[Path]:
        """Return the files that the project was read from."""
        return list_source_paths(self.state)

    @property
    def stations(self) -> tuple[StationSeries, ...]:
        return self.record.stations if self.record else ()

    @property
    def effective_setup(self) -> ModelSetup:
        return self.state.effective_setup

    @property
    def selected_series(self) -> StationSeries | None:
        """The series of `selected_station`, falling back to the first station."""
        stations, name = self.stations, self.selected_station.value
        return next((series for series in stations if series.name == name), next(iter(stations), None))
