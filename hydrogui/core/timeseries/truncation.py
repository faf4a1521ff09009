"""A record as it was known at the end of a day. Days count from 1970-01-01."""

from dataclasses import replace

import numpy as np

from hydrogui.core.timeseries.months import convert_days_to_months, to_first_days
from hydrogui.core.timeseries.resampling import find_last_day
from hydrogui.core.timeseries.station_record import StationRecord, StationSeries


def find_data_end(series: StationSeries) -> int:
    """Return the last day that `series` covers: its last daily value, unless a later month has a monthly value."""
    last_month = series.start + int(np.flatnonzero(np.isfinite(series.values)).max(initial=-1))
    month_start, month_stop = to_first_days([last_month, last_month + 1]).tolist()
    if series.daily and (last_day := find_last_day(series.daily)) >= month_start:
        return last_day
    return month_stop - 1


def truncate_series(series: StationSeries, last_day: int | None = None) -> StationSeries:
    """Remove the days after `last_day` and the months that end after it. The default removes a month in progress."""
    last_day = find_data_end(series) if last_day is None else last_day
    if daily := series.daily:
        daily = replace(daily, values=daily.values[: max(last_day + 1 - daily.first_day, 0)])
    values = series.values[: max(int(convert_days_to_months(last_day + 1)) - series.start, 0)]
    return replace(series, values=values, daily=daily if daily and len(daily.values) else None)


def truncate_record(record: StationRecord, last_day: int) -> StationRecord:
    return replace(record, series=tuple(truncate_series(series, last_day) for series in record.series))


def shift_delayed_series(record: StationRecord) -> StationRecord:
    """Date each value in the month at whose end it is known."""
    shifted = (
        replace(s, start=s.start + s.delay_months, daily=None, delay_months=0) if s.delay_months else s
        for s in record.series
    )
    return replace(record, series=tuple(shifted))
