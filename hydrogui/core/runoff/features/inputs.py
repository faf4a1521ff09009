"""Selection, validation and alignment of one station's inputs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.climatology import compute_column_means
from hydrogui.core.runoff.features.daily import IssueCalendar, align_to_months
from hydrogui.core.runoff.features.history import DailySeries, Precipitation, StationHistory
from hydrogui.core.runoff.features.normalizer import MIN_TRAINING_VALUES, compute_initial_mean, convert_to_celsius
from hydrogui.core.runoff.features.suggestion import select_related_series
from hydrogui.core.runoff.settings import MIN_OBSERVED_MONTHS, ModelSetup
from hydrogui.core.timeseries import (
    Month,
    StationRecord,
    StationSeries,
    convert_days_to_months,
    format_month,
    shift_delayed_series,
    trim_missing_ends,
    truncate_series,
)


def select_model_flows(station: StationSeries, setup: ModelSetup) -> StationSeries:
    """Return the complete months that the models may use. Raises InputError if `station` cannot be modeled."""
    station = truncate_series(station)
    values = np.where(np.isfinite(station.values), station.values, np.nan)
    _validate_station(replace(station, values=values), setup.training_start)
    if setup.training_start is not None:
        values[station.months < setup.training_start] = np.nan
    return trim_missing_ends(replace(station, values=values, daily=None))


def suggest_predictors(record: StationRecord, station: str, setup: ModelSetup) -> tuple[str, ...]:
    """Return the predictors that `setup.suggests_predictors` would add for `station`."""
    flows, record = select_model_flows(record[station], setup), shift_delayed_series(record)
    return tuple(series.name for series in select_related_series(flows, _list_candidates(record, station, setup)))


def _list_candidates(record: StationRecord, station: str, setup: ModelSetup) -> list[StationSeries]:
    excluded = {station, *setup.outlook_names}
    return [series for series in record.series if series.name not in excluded]


def build_history(
    station: StationSeries,
    record: StationRecord,
    setup: ModelSetup,
    *,
    issue_day: int = 0,
    last_month: Month | None = None,
    test_start: Month | None = None,
    needs_precipitation: bool = False,
) -> StationHistory:
    """Collect the inputs of `station` up to `last_month`, by default its last complete month.

    Automatic choices use the months before `test_start`. `needs_precipitation` is for a typed outlook.
    """
    flows, record = select_model_flows(station, setup), shift_delayed_series(record)
    months = np.arange(flows.start, (last_month or flows.end) + 1)
    calendar = IssueCalendar(flows.start, len(months), issue_day)
    candidates = _list_candidates(record, station.name, setup)
    predictors = [record[name] for name in setup.get_predictors(station.name)]
    has_own_list = station.name in setup.station_predictors
    if setup.suggests_predictors and not has_own_list:
        predictors = list(dict.fromkeys([*predictors, *select_related_series(flows, candidates, test_start)]))
    outlook_name, gauges = setup.get_outlook(station.name), [s for s in predictors if s.kind == "precipitation"]
    state_gauges = gauges
    if not gauges:
        # Daily precipitation needs no opt-in. With several stations, a gauge may belong to another catchment.
        gauges = [s for s in candidates if s.kind == "precipitation"]
        if not (needs_precipitation or outlook_name):
            gauges = [] if has_own_list else [gauge for gauge in gauges if calendar.align(gauge.daily) is not None]
        if gauges and any(series.kind == "flow" for series in candidates):
            gauges = select_related_series(flows, gauges, test_start)
        state_gauges = [] if has_own_list else gauges
    daily_flow, daily_gauges = calendar.align(station.daily), _align_gauges(state_gauges, calendar)
    temperatures = _align_temperatures(predictors, calendar)
    weather = [series.values for series in (*daily_gauges, *temperatures)]
    issue_day = 0 if daily_flow is None else min(map(calendar.round_issue_day, [daily_flow, *weather]))
    outlook = _align_outlook(record[outlook_name], months) if outlook_name else None
    if outlook_name and not gauges:  # the flow's response is then learned from the outlooks themselves
        archive = record[outlook_name]
        gauges = [_align_outlook(archive, np.arange(min(archive.start, months[0]), months[-1] + 1))]
    precipitation = _combine_gauges(gauges, months, calendar)
    return StationHistory(
        station=_align_series(flows, months),
        predictors=tuple(_align_series(series, months) for series in predictors),
        issue_day=issue_day,
        daily_flow=daily_flow,
        daily_gauges=daily_gauges,
        daily_temperatures=temperatures,
        precipitation=precipitation,
        outlook=outlook,
        outlook_leads=() if outlook is None else (1, 2) if issue_day else (1,),
    )


def _validate_station(station: StationSeries, training_start: Month | None) -> None:
    flows, minimum = station.values[np.isfinite(station.values)], MIN_OBSERVED_MONTHS
    if len(flows) < minimum:
        message = _(
            "{station} has {count} months of values. The models need about ten years: at least {minimum} months."
        )
        raise InputError(message.format(station=station.name, count=len(flows), minimum=minimum))
    if training_start is not None:
        count, month = np.isfinite(station.values[station.months >= training_start]).sum(), format_month(training_start)
        if count < minimum:
            message = _("{station} has {count} months of values from {month}. Training needs at least {minimum}.")
            raise InputError(message.format(station=station.name, count=count, month=month, minimum=minimum))
    if np.ptp(flows) == 0:
        message = _("{station} is {value:g} in every month, so there is nothing to model. Check the column chosen.")
        raise InputError(message.format(station=station.name, value=flows[0]))
    if (flows < 0).mean() > 0.25:
        message = _("{station} is negative in over a quarter of its months, so it cannot be forecast as a flow.")
        raise InputError(message.format(station=station.name))


def _align_series(series: StationSeries, months: IntArray) -> StationSeries:
    return replace(series, start=int(months[0]), values=align_to_months(series, months), daily=None)


def _align_outlook(series: StationSeries, months: IntArray) -> StationSeries:
    """Cover two more months. In a daily file, any of a month's days may hold its outlook."""
    months = np.arange(months[0], months[-1] + 3)
    if (daily := series.daily) and len(days := np.flatnonzero(np.isfinite(daily.values))):
        day_months = convert_days_to_months(daily.first_day + days)
        first_days = np.flatnonzero(np.diff(day_months, prepend=-1))
        values = np.full(day_months[-1] + 1 - day_months[0], np.nan)
        values[day_months[first_days] - day_months[0]] = daily.values[days[first_days]]
        series = replace(series, start=int(day_months[0]), values=values)
    return _align_series(series, months)


def _scale_precipitation(values: FloatArray, count: int) -> FloatArray:
    values = np.maximum(values, 0)
    return values / (compute_initial_mean(values, count) or 1.0)


def _align_gauges(gauges: Sequence[StationSeries], calendar: IssueCalendar) -> tuple[DailySeries, ...]:
    aligned = ((gauge.name, calendar.align(gauge.daily)) for gauge in gauges)
    return tuple(
        DailySeries(name, _scale_precipitation(values, 28 * MIN_TRAINING_VALUES))
        for name, values in aligned
        if values is not None
    )


def _align_temperatures(predictors: Sequence[StationSeries], calendar: IssueCalendar) -> tuple[DailySeries, ...]:
    aligned = ((series, calendar.align(series.daily)) for series in predictors if series.kind == "temperature")
    return tuple(
        DailySeries(series.name, convert_to_celsius(values, series.unit, compute_initial_mean(values, 730)))
        for series, values in aligned
        if values is not None
    )


def _combine_gauges(gauges: Sequence[StationSeries], months: IntArray, calendar: IssueCalendar) -> Precipitation | None:
    if not gauges:
        return None
    first_month = min(int(months[0]), *(gauge.start for gauge in gauges))
    monthly, totals = _average_gauges(gauges, months), _average_gauges(gauges, np.arange(first_month, months[-1] + 1))
    scale = np.nansum(monthly) / (np.nansum(totals[-len(months) :]) or 1.0)
    daily = [series.values for series in _align_gauges(gauges, calendar)]
    names, record_series = tuple(gauge.name for gauge in gauges), StationSeries("", first_month, scale * totals)
    return Precipitation(names, monthly, compute_column_means(daily) if daily else None, record_series)


def _average_gauges(gauges: Sequence[StationSeries], months: IntArray) -> FloatArray:
    return compute_column_means([_scale_precipitation(align_to_months(g, months), MIN_TRAINING_VALUES) for g in gauges])
