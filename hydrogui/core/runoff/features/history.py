"""A station's validated flow series and its covariates, aligned by month and by day."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.runoff.cache import compute_digest
from hydrogui.core.runoff.features.daily import IssueCalendar, compute_period_means
from hydrogui.core.timeseries import MAX_MISSING_DAYS, Month, StationSeries, fill_gaps

_MAX_WEATHER_LAG_DAYS = 2


@dataclass(frozen=True, eq=False)
class DailySeries:
    name: str
    values: FloatArray  # on the days of an `IssueCalendar`


@dataclass(frozen=True, eq=False)
class Precipitation:
    """The mean of the station's gauges, each divided by its own mean."""

    gauges: tuple[str, ...]
    monthly: FloatArray  # (N,)
    daily: FloatArray | None
    record_series: StationSeries  # `monthly` from the first month of any gauge, for the normal period


@dataclass(frozen=True, eq=False)
class StationHistory:
    """Monthly arrays cover the N months from the first observation to the last month before a forecast's lead 1."""

    station: StationSeries  # NaN in gaps
    predictors: tuple[StationSeries, ...] = ()
    issue_day: int = 0  # see `IssueCalendar`
    daily_flow: FloatArray | None = None
    daily_gauges: tuple[DailySeries, ...] = ()  # each divided by its mean
    daily_temperatures: tuple[DailySeries, ...] = ()  # °C
    precipitation: Precipitation | None = None  # needed in the training period only
    outlook: StationSeries | None = None  # N + 2 months
    outlook_leads: tuple[int, ...] = ()  # the leads whose outlook may be used

    @cached_property
    def calendar(self) -> IssueCalendar:
        return IssueCalendar(self.station.start, len(self.station.values), self.issue_day)

    @property
    def next_month_lead(self) -> int:
        """The lead of the first month that has not begun."""
        return 2 if self.issue_day else 1

    @cached_property
    def gap_filled(self) -> StationSeries:
        # Filling is causal, so the appended value only keeps trailing gaps from being trimmed.
        filled = fill_gaps(replace(self.station, values=np.append(self.station.values, 0)))[0]
        return replace(filled, values=filled.values[:-1])

    @property
    def missing_months(self) -> tuple[Month, ...]:
        return tuple(self.station.months[np.isnan(self.station.values)].tolist())

    @cached_property
    def monthly_factors(self) -> FloatArray:
        """The (N,) ratios of each lead-1 month's value to its daily mean: its length for a sum, and otherwise 1."""
        edges, lengths = self.calendar.month_edges, self.calendar.month_lengths
        if self.daily_flow is not None:
            means = compute_period_means(self.daily_flow, edges[:-2], edges[1:-1])
            if np.nansum(self.station.values[np.isfinite(means)]) > 5 * np.nansum(means) > 0:
                return lengths.astype(float)
        return np.ones(len(lengths))

    @cached_property
    def elapsed_flows(self) -> FloatArray:
        """The (N,) values that lead 1 would have at the mean flow of its elapsed days; NaN if that is unknown."""
        if self.daily_flow is None or not self.issue_day:
            return np.full(len(self.station.values), np.nan)
        return self.calendar.compute_elapsed_means(self.daily_flow) * self.monthly_factors

    @cached_property
    def elapsed_fractions(self) -> FloatArray:
        """The (N,) fractions of each lead-1 month whose flow is known."""
        return np.isfinite(self.elapsed_flows) * self.calendar.elapsed_days / self.calendar.month_lengths

    @cached_property
    def elapsed_parts(self) -> FloatArray:
        """The (N,) parts of each lead-1 month's value that have already flowed."""
        return self.elapsed_fractions * np.fmax(self.elapsed_flows, 0)

    @cached_property
    def remaining_flows(self) -> FloatArray:
        """As `elapsed_flows`, for the days after the issue date. They are targets, never features."""
        assert self.daily_flow is not None
        means = self.calendar.compute_remaining_means(self.daily_flow) * self.monthly_factors
        return np.where(np.isnan(self.elapsed_flows), np.nan, means)

    @cached_property
    def availability(self) -> BoolArray:
        """The (inputs, N) mask of the inputs that are known at each issue date, in the order of the fields."""
        calendar, count = self.calendar, len(self.station.values)
        flow = np.full(calendar.month_edges[-1], np.nan) if self.daily_flow is None else self.daily_flow
        weather = (*self.daily_gauges, *self.daily_temperatures)
        outlooks = [self.outlook.values[lead : lead + count] for lead in self.outlook_leads if self.outlook]
        return np.array(
            [
                *(np.isfinite(series.values) for series in self.predictors),
                np.isfinite(self.elapsed_flows) | (not self.issue_day),
                calendar.compute_currency(flow, MAX_MISSING_DAYS),
                *(calendar.compute_currency(series.values, _MAX_WEATHER_LAG_DAYS) for series in weather),
                *np.isfinite(outlooks),
            ]
        )

    @cached_property
    def at_month_end(self) -> StationHistory:
        return replace(self, issue_day=0, outlook_leads=self.outlook_leads[:1])

    def select_inputs(self, index: int) -> StationHistory:
        """Omit the inputs that row `index` lacks. Without the flow of its elapsed days, it is a month-end issue."""
        flags = iter(self.availability[:, index].tolist())
        predictors = tuple(series for series in self.predictors if next(flags))
        if not next(flags):
            return self.at_month_end.select_inputs(index)
        if self.availability[:, index].all():
            return self
        return replace(
            self,
            predictors=predictors,
            daily_flow=self.daily_flow if next(flags) else None,
            daily_gauges=tuple(series for series in self.daily_gauges if next(flags)),
            daily_temperatures=tuple(series for series in self.daily_temperatures if next(flags)),
            outlook_leads=tuple(lead for lead in self.outlook_leads if next(flags)),
        )

    def compute_digest(self, month_count: int) -> bytes:
        """Hash all model inputs that are known at the issue date of row `month_count - 1`."""
        rain, day_count = self.precipitation, self.calendar.issue_indices[month_count - 1] + 1
        monthly = [self.station.values, *(series.values for series in self.predictors), rain.monthly if rain else None]
        weather = (*self.daily_gauges, *self.daily_temperatures)
        daily = [self.daily_flow, rain.daily if rain else None, *(series.values for series in weather)]
        return compute_digest(
            (self.station.start, self.issue_day, len(self.daily_gauges), self.outlook_leads),
            [(series.kind, series.unit) for series in self.predictors],
            self.outlook and self.outlook.values[: month_count + self.next_month_lead],
            *(values if values is None else values[:month_count] for values in monthly),
            *(values if values is None else values[:day_count] for values in daily),
        )
