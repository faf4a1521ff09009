"""Resample between sub-daily, daily, dekadal and monthly steps. Days count from 1970-01-01; NaN marks a gap.

Additive values are amounts per step, such as volumes, and are summed. Other values are rates or states.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries.durations import SECONDS_PER_DAY
from hydrogui.core.timeseries.months import Month, convert_days_to_months, count_days, to_first_days
from hydrogui.core.timeseries.station_record import DailyValues, StationSeries

MAX_MISSING_DAYS = 5  # per month
_MIN_COARSE_STEPS = 6  # fewer long steps in a daily record are gaps


def has_submonthly_steps(days: IntArray) -> bool:
    """Whether most nonzero steps of the ascending `days` are under 20 days."""
    steps = np.diff(days)
    return bool(np.count_nonzero((steps > 0) & (steps < 20)) > np.count_nonzero(steps >= 20))


def aggregate_to_daily(
    days: IntArray, seconds: IntArray, values: FloatArray, is_additive: bool
) -> tuple[IntArray, FloatArray, IntArray]:
    """Return the unique days, their totals or means, and the index in `values` of each day's first reading.

    With a regular interval, totals are scaled to a full day, and a day with under half of its readings is NaN.
    Irregular readings cluster around floods, so their mean weights each by the time that is nearest to it.
    """
    indices = np.flatnonzero(~np.isnan(values))
    indices = indices[np.lexsort((seconds[indices], days[indices]))]
    days, seconds, values = days[indices], seconds[indices], values[indices]
    starts = np.flatnonzero(np.diff(days, prepend=days[0] - 1))
    counts, intervals = np.diff(starts, append=len(days)), np.diff(days * SECONDS_PER_DAY + seconds)
    interval = np.median(intervals) if len(intervals) else SECONDS_PER_DAY
    if interval > 0 and np.count_nonzero(intervals == interval) > 0.95 * len(intervals):
        expected_count = SECONDS_PER_DAY / interval
        daily = np.add.reduceat(values, starts) * ((max(expected_count, 1) if is_additive else 1) / counts)
        daily[counts < expected_count / 2] = np.nan
    elif is_additive:
        daily = np.add.reduceat(values, starts)
    else:
        midpoints, is_same_day = (seconds[1:] + seconds[:-1]) / 2, np.diff(days) == 0
        ends = np.append(np.where(is_same_day, midpoints, SECONDS_PER_DAY), SECONDS_PER_DAY)
        weights = ends - np.insert(np.where(is_same_day, midpoints, 0), 0, 0)
        daily = np.add.reduceat(values * weights, starts) / SECONDS_PER_DAY
    return days[starts], daily, indices[starts]


def has_coarse_steps(days: IntArray) -> bool:
    """Whether a daily record may contain dekadal (旬) or monthly values."""
    return bool(np.count_nonzero(np.diff(days) >= 8) >= _MIN_COARSE_STEPS)


def disaggregate_to_daily(
    days: IntArray, values: FloatArray, is_additive: bool
) -> tuple[IntArray, FloatArray, IntArray]:
    """Distribute dekadal values, or the monthly values with which many daily records begin, evenly over their days.

    Return the days, their values, and the index in `values` of each day's source.
    """
    months = convert_days_to_months(days)
    offsets, month_lengths = days - to_first_days(months), count_days(months)
    is_month_end = offsets == month_lengths - 1
    if np.isin(offsets, (0, 10, 20)).all() or (np.isin(offsets, (9, 19)) | is_month_end).all():
        dekads = np.minimum(offsets // 10, 2)
        starts, lengths = days - offsets + 10 * dekads, np.where(dekads == 2, month_lengths - 20, 10)
    else:
        is_monthly = (np.diff(months, prepend=0) != 0) & (np.diff(months, append=0) != 0)
        is_monthly &= (offsets == 0) | is_month_end
        is_monthly &= is_monthly.sum() >= _MIN_COARSE_STEPS
        starts, lengths = np.where(is_monthly, days - offsets, days), np.where(is_monthly, month_lengths, 1)
    indices = np.repeat(np.arange(len(days)), lengths)
    daily_days = (starts - np.cumsum(lengths) + lengths)[indices] + np.arange(len(indices))
    return daily_days, (values / lengths if is_additive else values)[indices], indices


def aggregate_to_monthly(daily: DailyValues, is_additive: bool) -> tuple[Month, FloatArray, DailyValues]:
    """Return the first month, the monthly means or totals, and `daily` padded to complete months.

    A total is the mean times the month's length. A month with over `MAX_MISSING_DAYS` missing days is NaN.
    """
    start, end = convert_days_to_months([daily.first_day, daily.first_day + len(daily.values) - 1]).tolist()
    daily, edges = _pad_to_months(daily, start, end), _compute_month_edges(start, end)
    lengths, is_missing = np.diff(edges), np.isnan(daily.values)
    counts = lengths - np.diff(np.searchsorted(np.flatnonzero(is_missing), edges))
    totals = np.add.reduceat(np.where(is_missing, 0, daily.values) if is_missing.any() else daily.values, edges[:-1])
    divisors = np.where(lengths - counts > MAX_MISSING_DAYS, np.nan, counts / lengths if is_additive else counts)
    return start, totals / divisors, daily


@lru_cache(maxsize=16)
def _compute_month_edges(start: Month, end: Month) -> IntArray:
    """Return the offsets in days, from the beginning of `start`, of the months `start` to `end + 1`."""
    return to_first_days(np.arange(start, end + 2)) - to_first_days(start)


def _pad_to_months(daily: DailyValues, start: Month, end: Month) -> DailyValues:
    """Extend `daily` with NaN to span the months `start` to `end`. The array is shared if it already does."""
    first_day, stop_day = to_first_days([start, end + 1]).tolist()
    padding = (daily.first_day - first_day, stop_day - daily.first_day - len(daily.values))
    return DailyValues(first_day, np.pad(daily.values, padding, constant_values=np.nan)) if any(padding) else daily


def find_last_day(daily: DailyValues) -> int:
    """Return the last day that has a value; the day before `first_day` if none has."""
    return daily.first_day + int(np.flatnonzero(~np.isnan(daily.values)).max(initial=-1))


def trim_to_observed_months(series: StationSeries) -> StationSeries:
    """Drop leading and trailing NaN months. An all-NaN series is returned unchanged.

    The daily values keep every trailing month that has any, such as a month in progress.
    """
    if not len(observed := np.flatnonzero(~np.isnan(series.values))):
        return series
    first, stop, daily = int(observed[0]), int(observed[-1]) + 1, series.daily
    if daily:
        last_month = int(convert_days_to_months(find_last_day(daily)))
        edges = _compute_month_edges(series.start, max(series.start + stop - 1, last_month))
        daily = DailyValues(daily.first_day + int(edges[first]), daily.values[edges[first] : edges[-1]])
    return replace(series, start=series.start + first, values=series.values[first:stop], daily=daily)


def set_monthly_values(series: StationSeries, values_by_month: dict[Month, float]) -> StationSeries:
    """Return `series` with these months replaced or added. Their daily values, now inconsistent, become NaN."""
    months = list(values_by_month)
    start, end, daily = min(series.start, *months), max(series.end, *months), series.daily
    if daily:
        end = max(end, int(convert_days_to_months(daily.first_day + len(daily.values) - 1)))
    values = np.pad(series.values, (series.start - start, end - series.end), constant_values=np.nan)
    values[np.array(months) - start] = list(values_by_month.values())
    if daily:
        is_replaced = np.repeat(np.isin(np.arange(start, end + 1), months), np.diff(_compute_month_edges(start, end)))
        daily = _pad_to_months(daily, start, end)
        daily = replace(daily, values=np.where(is_replaced, np.nan, daily.values))
    return trim_to_observed_months(replace(series, start=start, values=values, daily=daily))
