"""What is stored when a forecast is issued. An issue is never deleted, and its forecast is never changed."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.climatology import Climatology
from hydrogui.core.timeseries import Month, StationSeries

OUTER_PERCENTS = (5, 25, 75, 95)  # the exceedance probabilities that are stored besides the deciles


@dataclass(frozen=True, eq=False)
class IssuedForecast:
    """The model's values for one station, in `unit`. The optional fields are None for an issue of format 1."""

    station: str
    model: str
    unit: str  # of the station's record at the time
    last_observed_month: Month  # the month before lead 1
    climatology_start: Month
    mean: FloatArray  # (leads,)
    deciles: FloatArray  # (leads, 9)
    exceedance_values: FloatArray | None = None  # (leads, 4) at `OUTER_PERCENTS`
    climatology: Climatology | None = None  # one row per lead: the reference for skill and pass rate
    normals: FloatArray | None = None  # (leads,) the reference for anomalies
    elapsed_flow: float = 0.0  # the part of lead 1 that had already flowed

    @property
    def leads(self) -> IntArray:
        return np.arange(1, len(self.mean) + 1)

    @property
    def months(self) -> IntArray:
        return self.last_observed_month + self.leads


@dataclass(frozen=True, eq=False)
class IssuedSeason:
    """The season's total, or its mean if the unit is unknown. It includes the months that were already observed."""

    first_month: Month
    last_month: Month
    unit: str
    mean: float
    deciles: FloatArray  # (9,)
    normal: float


@dataclass(frozen=True)
class Adjustment:
    """The forecaster's value (会商修正) for one month, in the unit of the issue."""

    month: Month
    value: float
    reason: str
    recorded_date: str  # YYYY-MM-DD


@dataclass(frozen=True)
class Withdrawal:
    reason: str
    recorded_date: str  # YYYY-MM-DD
    last_observed_month: Month  # months up to this one were known at the time, and remain in the scores


@dataclass(frozen=True, eq=False)
class ForecastIssue:
    """One station's part of an issue."""

    forecast: IssuedForecast
    issue_date: str  # YYYY-MM-DD; later data were not used
    recent_values: FloatArray  # the station's monthly values up to `last_observed_month`, which reveal a revision
    number: int  # from 1; shared by the stations that were issued together
    headline_month: Month
    recorded_date: str  # YYYY-MM-DD, by the computer's clock
    data_date: str = ""  # YYYY-MM-DD, the last day of flow that was used; empty in format 1, which used whole months
    is_retrospective: bool = False  # lead 1 had already been observed when the issue was recorded
    season: IssuedSeason | None = None
    adjustments: tuple[Adjustment, ...] = ()  # in the order made
    withdrawal: Withdrawal | None = None
    archived_series: tuple[StationSeries, ...] = ()  # excerpts of records that the project has since lost; newest first

    @property
    def station(self) -> str:
        return self.forecast.station

    def get_adjustment(self, month: Month) -> Adjustment | None:
        """Return the latest adjustment of `month`."""
        return next((adjustment for adjustment in reversed(self.adjustments) if adjustment.month == month), None)

    @property
    def adjusted_values(self) -> FloatArray:
        """(leads,) the forecaster's values; NaN for a month without an adjustment."""
        values = {adjustment.month: adjustment.value for adjustment in self.adjustments}
        return np.array([values.get(month, np.nan) for month in self.forecast.months.tolist()])

    @property
    def final_values(self) -> FloatArray:
        """(leads,) the forecaster's value where there is one, and otherwise the model's."""
        return np.where(np.isnan(self.adjusted_values), self.forecast.mean, self.adjusted_values)
