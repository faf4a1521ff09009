"""The saved state of a project. Every dataclass reachable from `ProjectState` is part of the file format."""

from dataclasses import dataclass, field, replace

from hydrogui.core.decomposition import DecompositionTuning
from hydrogui.core.runoff import (
    Comparison,
    ComparisonSettings,
    DisplaySettings,
    ForecastBatch,
    ForecastSettings,
    ModelSetup,
)
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.issues import ForecastIssue, archive_observations
from hydrogui.core.runoff.products import BulletinSettings
from hydrogui.core.runoff.study import StudySettings
from hydrogui.core.tables.stations import StationData
from hydrogui.core.timeseries import StationRecord
from hydrogui.storage.dosing_state import DosingState


@dataclass(frozen=True, eq=False)
class ComparisonState:
    settings: ComparisonSettings = field(default_factory=ComparisonSettings)  # without stations or setup
    result: Comparison | None = None
    record_checksum: int = 0  # of the record that `result` was computed from
    study: StudySettings = field(default_factory=StudySettings)


@dataclass(frozen=True, eq=False)
class ForecastState:
    settings: ForecastSettings = field(default_factory=lambda: ForecastSettings(include_backtest=True))
    result: ForecastBatch | None = None
    record_checksum: int = 0  # of the record that `result` was computed from
    display_settings: DisplaySettings = field(default_factory=DisplaySettings)
    issues: tuple[ForecastIssue, ...] = ()  # oldest first; never shortened
    bulletin: BulletinSettings = field(default_factory=BulletinSettings)


@dataclass(frozen=True, eq=False)
class ProjectState:
    station_data: StationData | None = None
    selected_station: str = ""
    tuning: DecompositionTuning = field(default_factory=DecompositionTuning)
    setup: ModelSetup = field(default_factory=ModelSetup)  # its own tuning is overridden by `tuning`
    pass_rule: PassRule = field(default_factory=PassRule)
    comparison: ComparisonState = field(default_factory=ComparisonState)
    forecast: ForecastState = field(default_factory=ForecastState)
    dosing: DosingState = field(default_factory=DosingState)

    @property
    def record(self) -> StationRecord | None:
        return self.station_data.record if self.station_data else None

    def with_station_data(self, data: StationData | None) -> ProjectState:
        """Replace the data. If the files change, the issues keep the observations that `data` no longer has."""
        issues, old_files = self.forecast.issues, self.station_data.files if self.station_data else ()
        if issues and (data is None or data.files is not old_files):
            issues = archive_observations(issues, self.record, data.record if data else None)
        forecast = self.forecast if issues == self.forecast.issues else replace(self.forecast, issues=issues)
        return replace(self, station_data=data, forecast=forecast)

    @property
    def effective_setup(self) -> ModelSetup:
        """`setup` with `tuning`, ignoring Decompose's method and view and any input missing from the record."""
        names = {series.name for series in self.station_data.record.series} if self.station_data else set()
        return replace(
            self.setup,
            tuning=replace(self.tuning, settings=replace(self.tuning.settings, method="vmd"), view="raw"),
            predictors=tuple(name for name in self.setup.predictors if name in names),
            station_predictors={
                station: tuple(name for name in predictors if name in names)
                for station, predictors in self.setup.station_predictors.items()
            },
            outlook=self.setup.outlook if self.setup.outlook in names else "",
            station_outlooks={
                station: name if name in names else "" for station, name in self.setup.station_outlooks.items()
            },
        )
