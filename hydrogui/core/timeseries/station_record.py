"""Monthly station data: the output of the readers and the input of the runoff models."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries.months import Month

SeriesKind = Literal["flow", "precipitation", "temperature", "snow", "other"]  # all but flow are predictors
# How values aggregate over time: rates and states average, totals add up, and running totals are differenced first.
QuantityType = Literal["rate", "total", "state", "running_total"]
SourcePeriod = Literal["day", "dekad", "month"]  # the span that one value of a file covers


@dataclass(frozen=True, eq=False)
class DailyValues:
    first_day: int  # days since 1970-01-01
    values: FloatArray  # one per day; NaN where missing


@dataclass(frozen=True, eq=False)
class StationSeries:
    name: str
    start: Month
    values: FloatArray  # one per month; NaN where missing
    unit: str = ""  # spelled as in `units.UNITS` where convertible; empty if the file states none
    kind: SeriesKind = "flow"
    daily: DailyValues | None = None  # the source of `values`; it extends past `end` if a month is in progress
    aliases: tuple[str, ...] = ()  # other names in the file: the full header, station number or sheet name
    delay_months: int = 0  # a month's value is known this many months after that month ends, as for a centered mean

    @property
    def end(self) -> Month:
        """The last month, inclusive."""
        return self.start + len(self.values) - 1

    @property
    def months(self) -> IntArray:
        return np.arange(self.start, self.end + 1)

    def get_value(self, month: Month) -> float:
        """Return the value of `month`, or NaN outside the record."""
        return float(self.values[month - self.start]) if self.start <= month <= self.end else np.nan


@dataclass(frozen=True, eq=False)
class StationRecord:
    """Every series of one file. Names are unique; series may span different months."""

    source: str
    series: tuple[StationSeries, ...]

    @property
    def stations(self) -> tuple[StationSeries, ...]:
        return tuple(series for series in self.series if series.kind == "flow")

    def __getitem__(self, name: str) -> StationSeries:
        return {series.name: series for series in self.series}[name]
