"""The results of comparisons and forecasts."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.decomposition import DecompositionSettings
from hydrogui.core.runoff.climatology import Climatology
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.runoff.settings import ComparisonSettings, EvaluationProtocol, ForecastSettings
from hydrogui.core.timeseries import Month, StationSeries, to_date, to_first_days

ScenarioName = Literal["dry", "normal", "wet"]


@dataclass(frozen=True)
class ModelProvenance:
    """The data and settings that a model used. For a backtest, the training period is that of the first issue date."""

    training_start: Month
    regime_change: Month | None = None  # detected automatically; earlier months were excluded
    decomposition: DecompositionSettings | None = None  # with the K and α used
    predictors: tuple[str, ...] = ()  # each needs three years of values, and a value at the issue date
    uses_month_end: bool = False  # whether daily values from the end of each month were features
    filled_months: tuple[Month, ...] = ()
    is_recent_regime: bool = False  # too recent to train on: the forecast is from its flows alone
    issue_day: int = 0  # the number of days of lead 1 that were known
    gauges: tuple[str, ...] = ()  # the precipitation series used, which need not be among `predictors`
    outlook: str = ""  # the outlook archive, if it was used
    outlook_correlation: float = 0.0  # of the archive with observed precipitation, as learned from the training period
    typed_outlook: TypedOutlook | None = None  # never set for a backtest


@dataclass(frozen=True)
class ModeGroup:
    """A row of the paper's Table 2."""

    is_main: bool  # True for the modes with the main spectral peaks; False for the other modes and the residual
    mode_numbers: tuple[int, ...]  # 1-based, in order of increasing frequency
    training_nse: float
    test_nse: float
    weight: float  # the group's fraction of the variance of the test forecast


@dataclass(frozen=True)
class ComponentFit:
    """The hyperparameters chosen for one component of a hindcast. All are 0 for a constant component."""

    lag_count: int
    sigma: float
    gamma: float


@dataclass(frozen=True, eq=False)
class ForecastPairs:
    """Forecast-observation pairs in the flow unit, ordered by issue date and then lead."""

    months: IntArray  # (rows,) target months
    leads: IntArray
    observed: FloatArray  # NaN in a gap, which is never scored
    forecast: FloatArray
    deciles: FloatArray  # (rows, 9); NaN for a hindcast
    climatology: Climatology  # one row per pair: the reference for skill and pass rate

    def select_lead(self, lead: int) -> ForecastPairs:
        return self.select_rows(self.leads == lead)

    def select_rows(self, mask: BoolArray) -> ForecastPairs:
        rows = {name: getattr(self, name)[mask] for name in ("months", "leads", "observed", "forecast", "deciles")}
        return replace(self, **rows, climatology=self.climatology.select_rows(mask))


@dataclass(frozen=True, eq=False)
class Backtest:
    """One model at one station under one protocol."""

    station: str
    unit: str
    model: str
    protocol: EvaluationProtocol
    provenance: ModelProvenance
    training: ForecastPairs  # lead 1: fitted values under the published protocol, otherwise leave-one-out
    test: ForecastPairs  # every lead
    mode_groups: tuple[ModeGroup, ...] = ()  # for decomposition models under the published protocol
    component_fits: tuple[ComponentFit, ...] = ()  # of a hindcast: the modes, then the residual


@dataclass(frozen=True)
class StationFailure:
    station: str
    message: str


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: ComparisonSettings
    source: str
    backtests: tuple[Backtest, ...]  # by station, then protocol, then model
    failures: tuple[StationFailure, ...] = ()

    @property
    def stations(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(backtest.station for backtest in self.backtests))


@dataclass(frozen=True)
class IssueTiming:
    """The dates of a basin's issue, and how current one station's data are."""

    issue_date: date
    target_month: Month  # the basin's headline month
    data_date: date  # the last day of flow that the station's forecast used
    late_days: int = 0  # from `data_date` to the issue date, or to the last month end for a monthly record


@dataclass(frozen=True, eq=False)
class Scenario:
    """The forecast given the precipitation of `month`, the first month that has not begun."""

    name: ScenarioName
    month: Month
    precipitation_percent: float  # of the calendar month's normal
    mean: FloatArray  # (leads,) in the flow unit
    deciles: FloatArray  # (leads, 9)


@dataclass(frozen=True, eq=False)
class Forecast:
    """One model's forecast for one station. Arrays are in the flow unit; NaN in a never-observed calendar month."""

    model: str
    provenance: ModelProvenance
    reference_series: StationSeries  # the current regime, which ends with the month before lead 1
    mean: FloatArray  # (leads,) the point forecast
    deciles: FloatArray  # (leads, 9)
    traces: FloatArray  # (traces, leads) equally likely joint samples
    backtest: Backtest | None = None  # None unless requested and the record is long enough
    stored_timing: IssueTiming | None = None  # None in projects of format 1; read `timing`
    elapsed_flow: float = 0.0  # the part of lead 1's value that has already flowed, and so its lower bound
    scenarios: tuple[Scenario, ...] = ()  # empty without observed precipitation
    record_series: StationSeries | None = None  # `reference_series` with the months that training excluded
    normal_years: tuple[int, int] | None = None  # set by `DisplaySettings.convert_forecast`

    @property
    def timing(self) -> IssueTiming:
        month_end = to_date(int(to_first_days(self.last_observed_month + 1)) - 1)
        return self.stored_timing or IssueTiming(month_end, self.last_observed_month + 1, month_end)

    @property
    def is_late(self) -> bool:
        """One day is tolerated, because a day's value is seldom available on that day."""
        return self.timing.late_days > 1

    @property
    def has_target_month(self) -> bool:
        """False if the station's data end more than `MAX_LEAD` months before the basin's target month."""
        return self.timing.target_month in self.months

    @property
    def headline_lead(self) -> int:
        """The lead of the basin's target month; 1 unless `has_target_month`."""
        return self.timing.target_month - self.last_observed_month if self.has_target_month else 1

    def scale_values(self, factors: FloatArray) -> Forecast:
        """Multiply every forecast value by the (leads,) `factors`. The reference series and backtest are unchanged."""
        scenarios = tuple(
            replace(scenario, mean=scenario.mean * factors, deciles=scenario.deciles * factors[:, None])
            for scenario in self.scenarios
        )
        return replace(
            self,
            mean=self.mean * factors,
            deciles=self.deciles * factors[:, None],
            traces=self.traces * factors,
            elapsed_flow=float(self.elapsed_flow * factors[0]),
            scenarios=scenarios,
        )

    @property
    def station(self) -> str:
        return self.reference_series.name

    @property
    def unit(self) -> str:
        return self.reference_series.unit

    @property
    def last_observed_month(self) -> Month:
        return self.reference_series.end

    @property
    def leads(self) -> IntArray:
        return np.arange(1, len(self.mean) + 1)

    @property
    def months(self) -> IntArray:
        return self.last_observed_month + self.leads

    @property
    def observations(self) -> StationSeries:
        """The station's whole monthly record up to the last complete month."""
        return self.record_series or self.reference_series


@dataclass(frozen=True, eq=False)
class ForecastBatch:
    settings: ForecastSettings
    source: str
    forecasts: tuple[Forecast, ...]  # by station, then model
    failures: tuple[StationFailure, ...] = ()

    @property
    def stations(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(forecast.station for forecast in self.forecasts))

    @property
    def issue_date(self) -> date:
        return max(forecast.timing.issue_date for forecast in self.forecasts)
